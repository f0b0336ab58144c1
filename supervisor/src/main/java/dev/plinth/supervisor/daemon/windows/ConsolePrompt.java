package dev.plinth.supervisor.daemon.windows;

import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.daemon.windows.Channel.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** A prompt on a client's console. */
final class ConsolePrompt implements PersonTerminal.Dialogue {
  private final PipeConnection client;
  private final boolean singleKeys;
  private final int size;
  private final StringBuilder line = new StringBuilder();
  private ByteBuffer typed = ByteBuffer.allocate(0);

  ConsolePrompt(PipeConnection client, boolean singleKeys) throws IOException {
    this.client = client;
    this.singleKeys = singleKeys;
    size = client.call(Kind.BEGIN_DIALOGUE, 0).number();
  }

  @Override
  public int columns() {
    return size & 0xFFFF;
  }

  @Override
  public int rows() {
    return size >>> 16;
  }

  @Override
  public void write(String text) throws IOException {
    client.call(Kind.SHOW, 0, StandardCharsets.UTF_8.encode(text.replace("\n", "\r\n")));
  }

  @Override
  public int read(Duration wait) throws IOException {
    if (!typed.hasRemaining()) {
      char key = (char) client.call(Kind.READ_KEY, (int) wait.toMillis()).number();
      if (key != 0) {
        typed = StandardCharsets.UTF_8.encode(singleKeys ? String.valueOf(key) : edit(key));
      }
    }
    return typed.hasRemaining() ? Byte.toUnsignedInt(typed.get()) : NOTHING_YET;
  }

  /**
   * Echoes a key, and returns the line if the key ends it. A console's own editing cannot be given
   * up.
   */
  private String edit(char key) throws IOException {
    if (key == '\r' || key == '\n') {
      write("\n");
      String whole = line + "\n";
      line.setLength(0);
      return whole;
    }
    if (key == '\b' && !line.isEmpty()) {
      line.setLength(line.length() - 1);
      write("\b \b");
    } else if (key >= ' ') {
      line.append(key);
      write(String.valueOf(key));
    }
    return "";
  }

  /** Nothing to restore: keys are read as events, in whatever mode the console is. */
  @Override
  public void close() {}
}
