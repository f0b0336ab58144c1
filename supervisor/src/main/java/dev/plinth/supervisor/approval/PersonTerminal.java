package dev.plinth.supervisor.approval;

import java.io.IOException;
import java.time.Duration;

/** The controlling terminal of a client. No command can read it or write to it directly. */
public interface PersonTerminal {
  /** The same for every client on this terminal, so that they take turns. */
  String id();

  /**
   * Takes the terminal for a prompt. Until the dialogue is closed, no key reaches a command and no
   * command's output is relayed to it. What was typed before is discarded.
   *
   * @param singleKeys deliver each key at once and unechoed, Ctrl-C as byte 3; otherwise the
   *     terminal echoes and edits a line as usual
   * @throws IOException if it cannot be had, as for a client in the background
   */
  Dialogue begin(boolean singleKeys) throws IOException;

  /** Sole use of the terminal. Closing it restores the terminal's settings. */
  interface Dialogue extends AutoCloseable {
    int END = -1;
    int NOTHING_YET = -2;

    /** The width, or 0 if it is unknown. */
    int columns();

    /** The height, or 0 if it is unknown. */
    int rows();

    /** Shows text, in which a line ends with a line feed alone. */
    void write(String text) throws IOException;

    /** The next byte typed, {@link #NOTHING_YET} after the wait, or {@link #END} on hang-up. */
    int read(Duration wait) throws IOException;

    @Override
    void close();
  }
}
