package dev.plinth.profiles;

/**
 * Something that a running command tried and Plinth refused. Never an ordinary error of the OS.
 *
 * @param resource the path, address or command line
 * @param rule a stable name, such as {@code floor.vcs}
 * @param reason why, as a clause for people
 * @param remedy what to do instead, as a sentence
 */
public record Denial(Kind kind, String resource, String rule, String reason, String remedy) {
  /** What the command tried. */
  public enum Kind {
    WRITE,
    DELETE,
    READ,
    EXEC,
    NETWORK,
    SOCKET,
    SIGNAL,
    GIT
  }
}
