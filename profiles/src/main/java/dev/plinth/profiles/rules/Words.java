package dev.plinth.profiles.rules;

import dev.plinth.profiles.PlinthException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Splits a command into words, and quotes words for a shell or for display. */
public final class Words {
  private static final String PLAIN_PUNCTUATION = "_-+=/.,:@%^";

  private Words() {}

  /**
   * Splits at white space outside single and double quotes. Nothing is expanded, and a backslash is
   * an ordinary character, as Windows paths in a profile need.
   */
  public static List<String> split(String text) {
    return split(text, false);
  }

  /** As {@link #split}, and a backslash outside single quotes escapes the next character. */
  public static List<String> splitEscaped(String text) {
    return split(text, true);
  }

  private static List<String> split(String text, boolean escapes) {
    List<String> words = new ArrayList<>();
    StringBuilder word = null;
    char quote = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (quote == 0 && Character.isWhitespace(c)) {
        if (word != null) {
          words.add(word.toString());
        }
        word = null;
        continue;
      }
      word = word == null ? new StringBuilder() : word;
      if (escapes && c == '\\' && quote != '\'' && i + 1 < text.length()) {
        word.append(text.charAt(++i));
      } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
        quote = quote == 0 ? c : 0;
      } else {
        word.append(c);
      }
    }
    if (quote != 0) {
      throw new PlinthException("a quote is left open in " + text + ". Close it.");
    }
    if (word != null) {
      words.add(word.toString());
    }
    return words;
  }

  /** The word as a POSIX shell would need it written. */
  public static String quote(String word) {
    boolean plain = !word.isEmpty();
    for (int i = 0; plain && i < word.length(); i++) {
      char c = word.charAt(i);
      plain = Character.isLetterOrDigit(c) || PLAIN_PUNCTUATION.indexOf(c) >= 0;
    }
    return plain ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /** Always in quotes. Backslashes go outside them too, since fish reads them as escapes inside. */
  public static String quoteForAnyShell(String text) {
    return "'" + text.replaceAll("['\\\\]", "'\\\\$0'") + "'";
  }

  public static String join(List<String> words) {
    List<String> quoted = new ArrayList<>();
    for (String word : words) {
      quoted.add(quote(word));
    }
    return String.join(" ", quoted);
  }

  /** A program's name without its folder, letter case or Windows extension. */
  public static String programName(String word) {
    String name = word.substring(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
    name = name.toLowerCase(Locale.ROOT);
    boolean extended = name.endsWith(".exe") || name.endsWith(".cmd") || name.endsWith(".bat");
    return extended ? name.substring(0, name.length() - 4) : name;
  }
}
