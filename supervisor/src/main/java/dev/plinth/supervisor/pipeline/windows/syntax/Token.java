package dev.plinth.supervisor.pipeline.windows.syntax;

/**
 * A word of a command.
 *
 * @param text its value, or its source if the value is not known
 */
public record Token(String text, Kind kind) {
  /** What the shell makes of a word. */
  public enum Kind {
    LITERAL,
    /** A PowerShell parameter, with a plain dash. It ends in a colon if its value was attached. */
    PARAMETER,
    /** A further member of the PowerShell list that the word before began. */
    LISTED,
    /** Its value is only known when it runs. */
    UNKNOWN
  }

  public static Token literal(String text) {
    return new Token(text, Kind.LITERAL);
  }

  public boolean known() {
    return kind != Kind.UNKNOWN;
  }
}
