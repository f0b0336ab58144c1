package dev.plinth.profiles.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads the entries of one git config file. Starting git would cost more than a whole command. */
final class GitConfig {
  /** The section and name are in lower case; a subsection is left out. */
  record Entry(String section, String name, String value) {}

  private final String text;
  private int at;

  private GitConfig(String text) {
    this.text = text.replace("\r\n", "\n");
  }

  static List<Entry> parse(String text) {
    return new GitConfig(text).entries();
  }

  private List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    String section = "";
    while (at < text.length()) {
      char next = text.charAt(at);
      if (next == '[') {
        at++;
        section = word();
        readUntil(']');
      } else if (Character.isLetter(next)) {
        String name = word();
        String rest = readUntil('\n');
        entries.add(new Entry(section, name, rest));
      } else if (next == '#' || next == ';') {
        skipComment();
      } else {
        at++;
      }
    }
    return entries;
  }

  private String word() {
    int start = at;
    while (at < text.length()
        && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '-')) {
      at++;
    }
    String word = text.substring(start, at).toLowerCase(Locale.ROOT);
    while (at < text.length() && " \t=".indexOf(text.charAt(at)) >= 0) {
      if (text.charAt(at++) == '=') {
        break;
      }
    }
    return word;
  }

  /** Reads up to an unquoted {@code end}, undoing quotes and escapes and trimming bare space. */
  private String readUntil(char end) {
    StringBuilder value = new StringBuilder();
    int kept = 0;
    boolean quoted = false;
    while (at < text.length()) {
      char next = text.charAt(at++);
      if (next == '\n' || (!quoted && next == end)) {
        break;
      } else if (!quoted && (next == '#' || next == ';')) {
        skipComment();
      } else if (!quoted && (next == ' ' || next == '\t')) {
        value.append(value.isEmpty() ? "" : next);
      } else {
        if (next == '"') {
          quoted = !quoted;
        } else {
          value.append(next == '\\' && at < text.length() ? unescape(text.charAt(at++)) : next);
        }
        kept = value.length();
      }
    }
    return value.substring(0, kept);
  }

  private static String unescape(char escaped) {
    return switch (escaped) {
      case '\n' -> "";
      case 'n' -> "\n";
      case 't' -> "\t";
      case 'b' -> "\b";
      default -> String.valueOf(escaped);
    };
  }

  private void skipComment() {
    int end = text.indexOf('\n', at);
    at = end < 0 ? text.length() : end;
  }
}
