package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.SafeText;
import java.util.HexFormat;

/**
 * A policy being written in Seatbelt's language. All outside text enters through {@link #quote}.
 */
final class Sbpl {
  /** Seatbelt's reader takes no longer string. */
  static final int MAX_STRING_BYTES = 1023;

  private final StringBuilder text = new StringBuilder("(version 1)\n");
  private final String tag;

  /** The tag ends the log message of each refusal. */
  Sbpl(String tag) {
    this.tag = tag;
    text.append("(deny default (with message ").append(quote(tag)).append("))\n");
  }

  /** Adds fixed text. */
  void append(String rules) {
    text.append(rules);
  }

  /** It takes one filter, never a list, since a rule with an empty list matches everything. */
  void allow(String operations, String filter) {
    text.append("(allow " + operations + " " + filter + ")\n");
  }

  void deny(String operations, String filter) {
    text.append("(deny " + operations + " " + filter + " (with message " + quote(tag) + "))\n");
  }

  String text() {
    return text.toString();
  }

  static String literal(String path) {
    return "(literal " + quote(path) + ")";
  }

  static String subpath(String path) {
    return "(subpath " + quote(path) + ")";
  }

  static String regex(String pattern) {
    return "(regex " + quote(pattern) + ")";
  }

  static String both(String filter, String other) {
    return "(require-all " + filter + " " + other + ")";
  }

  /** A string with the same bytes, on one line, with nothing that a terminal would act on. */
  static String quote(String value) {
    if (OsText.encode(value).length > MAX_STRING_BYTES) {
      throw tooLong(value);
    }
    StringBuilder quoted = new StringBuilder("\"");
    for (int point : value.codePoints().toArray()) {
      String character = Character.toString(point);
      if (point == '"' || point == '\\') {
        quoted.append('\\').append(character);
      } else if (SafeText.line(character).equals(character) && !Character.isISOControl(point)) {
        quoted.append(character);
      } else {
        quoted.append(HexFormat.of().withPrefix("\\x").formatHex(OsText.encode(character)));
      }
    }
    return quoted.append('"').toString();
  }

  static PlinthException tooLong(String value) {
    return new PlinthException(
        "a path or name is too long for a macOS policy, whose strings end at %d bytes: %.80s... Use a shorter one."
            .formatted(MAX_STRING_BYTES, SafeText.line(value)));
  }
}
