package dev.plinth.supervisor.base;

import java.util.Map;

/** Whether output is coloured. */
public enum Palette {
  PLAIN,
  ANSI;

  /** A way to set text off. */
  public enum Ink {
    BOLD("1"),
    DIM("2"),
    RED("31"),
    GREEN("32"),
    YELLOW("33"),
    BLUE("34"),
    MAGENTA("35"),
    CYAN("36");

    private final String code;

    Ink(String code) {
      this.code = code;
    }
  }

  /** Colour for a terminal, unless the caller's NO_COLOR or TERM says otherwise. */
  public static Palette of(boolean terminal, Map<String, String> environment) {
    boolean refused =
        !environment.getOrDefault("NO_COLOR", "").isEmpty()
            || "dumb".equals(environment.get("TERM"));
    return terminal && !refused ? ANSI : PLAIN;
  }

  /** Colours text that is already safe to show. */
  public String paint(Ink ink, String text) {
    return this == PLAIN || text.isEmpty() ? text : "\033[" + ink.code + "m" + text + "\033[0m";
  }
}
