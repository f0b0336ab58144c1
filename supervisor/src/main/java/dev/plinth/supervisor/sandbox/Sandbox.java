package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.files.FileRules;
import java.util.Optional;

/** One session's temp, loopback and processes. Safe for concurrent use. */
public interface Sandbox extends AutoCloseable {
  /**
   * Starts a command, contained before its first instruction.
   *
   * @throws dev.plinth.profiles.PlinthException if containment could not be set up; nothing ran
   */
  Running start(Launch launch);

  /** A new pseudo-terminal that this session's commands can use. The caller closes both ends. */
  Pty openTerminal();

  /** What commands get as {@code TMPDIR}; empty if they keep the caller's. */
  default Optional<String> tempDirectory() {
    return Optional.empty();
  }

  /** Whether this path of the host's is the session's temp, or would be once it is made. */
  default boolean holdsHostTemp(String path) {
    return false;
  }

  /** Takes into the session's temp what was made outside containment, at a path that it held. */
  default void adoptHostTemp(String path) {}

  /** Gets ready for a command with these rules. It only saves that command's time. */
  default void expect(FileRules files) {}

  /** Whether 127.0.0.1 is the same for commands as for the host. */
  boolean sharesHostNetwork();

  /** A new unbound TCP socket in the commands' network. The caller closes the descriptor. */
  int newTcpSocket(boolean ipv6);

  /** False once the session's keeper is gone; nothing can start here any more. */
  boolean isAlive();

  /** Ends every process of the session, waits for that, and removes its temp. */
  @Override
  void close();

  /** The descriptors of a pseudo-terminal. */
  record Pty(int master, int slave) {}
}
