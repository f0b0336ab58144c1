package dev.plinth.profiles.paths;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One git config file, read as git reads it. Starting git would cost more than a whole command.
 *
 * @param entries also those after a bad line, which count again once that is corrected
 * @param wellFormed false if git would refuse the file
 */
public record GitConfig(List<Entry> entries, boolean wellFormed) {
  /** A key, with its first and last part in lower case. A key without a value is "true". */
  public record Entry(String key, String value) {
    public static Entry of(String text, String separator) {
      String[] parts = text.split(separator, 2);
      return new Entry(normalised(parts[0]), parts.length == 2 ? parts[1] : "true");
    }

    public boolean isTrue() {
      return !value.matches("(?i)|false|no|off|\\s*[-+]?(0x)?0+[kmg]?");
    }

    public boolean isInclude() {
      return key.matches("(?s)include(if\\..*)?\\.path");
    }
  }

  public static GitConfig parse(String text) {
    return new Parser(text).parse();
  }

  /** The key with its section and name in lower case. A subsection keeps its case. */
  public static String normalised(String key) {
    int first = Math.max(0, key.indexOf('.'));
    int last = Math.max(0, key.lastIndexOf('.'));
    return key.substring(0, first).toLowerCase(Locale.ROOT)
        + key.substring(first, last)
        + key.substring(last).toLowerCase(Locale.ROOT);
  }

  private static final class Parser {
    private final String text;
    private final List<Entry> entries = new ArrayList<>();
    private String section = "";
    private boolean wellFormed = true;
    private int at;

    Parser(String text) {
      this.text = text.replace("\r\n", "\n");
      at = text.startsWith("\uFEFF") ? 1 : 0;
    }

    GitConfig parse() {
      while (at < text.length()) {
        char first = peek();
        if (first == '\n' || isSpace(first)) {
          at++;
        } else if (first == '#' || first == ';') {
          skipLine();
        } else if (!(first == '[' ? header() : isLetter(first) && entry())) {
          wellFormed = false;
          skipLine();
        }
      }
      return new GitConfig(List.copyOf(entries), wellFormed);
    }

    private boolean header() {
      at++;
      StringBuilder name = new StringBuilder(word("-."));
      if (isSpace(peek())) {
        skip(" \t\r");
        if (!take('"')) {
          return false;
        }
        name.append('.');
        while (!take('"')) {
          take('\\');
          if (peek() == '\n') {
            return false;
          }
          name.append(text.charAt(at++));
        }
      }
      section = name + ".";
      return !name.isEmpty() && take(']');
    }

    private boolean entry() {
      String key = section + word("-");
      skip(" \t");
      String value = peek() == '\n' ? "true" : take('=') ? value() : null;
      if (value != null) {
        entries.add(new Entry(untilNul(key), untilNul(value)));
      }
      return value != null;
    }

    /** Undoes quotes and escapes, and trims bare space. Null if it is malformed. */
    private @Nullable String value() {
      StringBuilder value = new StringBuilder();
      int kept = 0;
      boolean quoted = false;
      while (peek() != '\n') {
        char next = text.charAt(at++);
        if (!quoted && (next == '#' || next == ';')) {
          skipLine();
        } else if (!quoted && isSpace(next)) {
          value.append(value.isEmpty() ? "" : next);
        } else {
          if (next == '"') {
            quoted = !quoted;
          } else if (next != '\\') {
            value.append(next);
          } else {
            int escape = "\nntb\\\"".indexOf(peek());
            if (escape < 0) {
              return null;
            }
            value.append(List.of("", "\n", "\t", "\b", "\\", "\"").get(escape));
            at++;
          }
          kept = value.length();
        }
      }
      return quoted ? null : value.substring(0, kept);
    }

    private String word(String punctuation) {
      int start = at;
      while (isLetter(peek())
          || (peek() >= '0' && peek() <= '9')
          || punctuation.indexOf(peek()) >= 0) {
        at++;
      }
      return text.substring(start, at).toLowerCase(Locale.ROOT);
    }

    /** The end of the text counts as the end of a line. */
    private char peek() {
      return at < text.length() ? text.charAt(at) : '\n';
    }

    private boolean take(char wanted) {
      boolean found = peek() == wanted;
      at += found ? 1 : 0;
      return found;
    }

    private void skip(String characters) {
      while (characters.indexOf(peek()) >= 0) {
        at++;
      }
    }

    private void skipLine() {
      while (peek() != '\n') {
        at++;
      }
    }

    private static String untilNul(String text) {
      return text.split("\0", 2)[0];
    }

    private static boolean isSpace(char c) {
      return c == ' ' || c == '\t' || c == '\r';
    }

    private static boolean isLetter(char c) {
      return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    }
  }
}
