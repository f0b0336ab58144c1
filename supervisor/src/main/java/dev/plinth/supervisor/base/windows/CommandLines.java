package dev.plinth.supervisor.base.windows;

import java.util.ArrayList;
import java.util.List;

/** Between a list of arguments and the one string that a Windows process gets. Pure functions. */
public final class CommandLines {
  /** The longest command line that CreateProcess takes. */
  public static final int MAX_LENGTH = 32_766;

  /** The longest line that cmd reads. */
  public static final int MAX_CMD_LENGTH = 8_191;

  private CommandLines() {}

  /** The line from which a C runtime reads back exactly these arguments. */
  public static String join(List<String> argv) {
    List<String> words = new ArrayList<>();
    for (String argument : argv) {
      boolean plain =
          !argument.isEmpty()
              && argument.chars().noneMatch(c -> c <= ' ' || "\"*?".indexOf(c) >= 0);
      words.add(plain ? argument : quote(argument, "\\\""));
    }
    return String.join(" ", words);
  }

  /**
   * The text with which cmd runs a batch file and acts on nothing in its arguments but {@code
   * %NAME%}, for which it has no escape.
   *
   * @throws IllegalArgumentException if an argument holds a line break, where cmd would cut it
   */
  public static String forBatchFile(String file, List<String> arguments) {
    StringBuilder line = new StringBuilder("\"" + file + "\"");
    for (String argument : arguments) {
      if (argument.contains("\n") || argument.contains("\r")) {
        throw new IllegalArgumentException(
            "a batch file cannot take an argument with a line break");
      }
      // A doubled quote leaves cmd inside the quotation, which a backslash would not.
      line.append(' ')
          .append(argument.matches("[\\w#$*+\\-./:?@\\\\]+") ? argument : quote(argument, "\"\""));
    }
    return line.toString();
  }

  /** The arguments that Microsoft's C runtime reads from a line that holds no program name. */
  public static List<String> split(String line) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean begun = false;
    boolean quoted = false;
    int backslashes = 0;
    for (int at = 0; at < line.length(); at++) {
      char c = line.charAt(at);
      if (c == '"') {
        word.setLength(word.length() - (backslashes + 1) / 2);
        if (backslashes % 2 == 1) {
          word.append(c);
        } else if (quoted && line.startsWith("\"", at + 1)) {
          word.append(line.charAt(++at));
        } else {
          quoted = !quoted;
        }
        begun = true;
      } else if (quoted || (c != ' ' && c != '\t')) {
        word.append(c);
        begun = true;
      } else if (begun) {
        words.add(word.toString());
        word.setLength(0);
        begun = false;
      }
      backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    if (begun) {
      words.add(word.toString());
    }
    return words;
  }

  private static String quote(String argument, String escapedQuote) {
    StringBuilder quoted = new StringBuilder("\"");
    int backslashes = 0;
    for (int at = 0; at < argument.length(); at++) {
      char c = argument.charAt(at);
      if (c == '"') {
        quoted.append("\\".repeat(backslashes)).append(escapedQuote);
      } else {
        quoted.append(c);
      }
      backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    return quoted.append("\\".repeat(backslashes)).append('"').toString();
  }
}
