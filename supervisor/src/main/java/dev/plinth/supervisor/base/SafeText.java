package dev.plinth.supervisor.base;

import dev.plinth.profiles.OsText;

/** Makes untrusted text safe to show: it cannot move the cursor, reorder text or forge a line. */
public final class SafeText {
  private SafeText() {}

  /** The text on one line, with control, bidi and invisible characters and raw bytes spelt out. */
  public static String line(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    text.codePoints().forEach(point -> shown.append(spell(point)));
    return shown.toString();
  }

  private static String spell(int point) {
    if (OsText.isEscapedByte(point)) {
      return String.format("\\x%02x", point & 0xFF);
    }
    return switch (Character.getType(point)) {
      case Character.CONTROL ->
          switch (point) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> String.format("\\x%02x", point);
          };
      case Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          String.format("\\u{%x}", point);
      default -> Character.toString(point);
    };
  }
}
