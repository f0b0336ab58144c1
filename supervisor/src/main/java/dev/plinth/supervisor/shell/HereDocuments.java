package dev.plinth.supervisor.shell;

import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps from the parser a script that would abort the process. Its scanner saves every open
 * here-document in 1,024 bytes, miscounts them, and fails a native assertion when they overflow.
 */
final class HereDocuments {
  /** Half the room, since the scanner may save one twice while it recovers from an error. */
  private static final int ROOM = 512;

  private static final int BYTES_BESIDE_DELIMITER = 8;

  private HereDocuments() {}

  /** Returns the script, or one of the same length that is safe to parse. */
  static String bounded(String script) {
    if (size(script) <= ROOM) {
      return script;
    }
    // Most of them are then no here-documents at all, but shifts or streams in quoted source code.
    Set<String> lines = script.lines().map(String::strip).collect(Collectors.toSet());
    StringBuilder thinned = new StringBuilder(script);
    for (int at = script.indexOf("<<"); at >= 0; at = script.indexOf("<<", at + 1)) {
      String delimiter = delimiter(script, at + 2).strip();
      String bare = delimiter.replace("'", "").replace("\"", "").replace("\\", "");
      if (bare.isEmpty() || !lines.contains(bare)) {
        thinned.setCharAt(at + 1, ' ');
      }
    }
    if (size(thinned.toString()) > ROOM) {
      throw new TooComplexException("it has too many here-documents, or too long a delimiter");
    }
    return thinned.toString();
  }

  private static int size(String script) {
    int size = 0;
    for (int at = script.indexOf("<<");
        at >= 0 && size <= ROOM;
        at = script.indexOf("<<", at + 1)) {
      size += BYTES_BESIDE_DELIMITER + delimiter(script, at + 2).length();
    }
    return size;
  }

  /** What the scanner would take for the delimiter, with the blanks before it. */
  private static String delimiter(String script, int from) {
    int start = script.startsWith("-", from) ? from + 1 : from;
    int end = Math.min(script.length(), start + ROOM);
    int at = start;
    while (at < end && Character.isWhitespace(script.charAt(at))) {
      at++;
    }
    char quote = at < end && "'\"".indexOf(script.charAt(at)) >= 0 ? script.charAt(at++) : ' ';
    while (at < end) {
      char c = script.charAt(at);
      if (c == quote || c == '\n' || (quote == ' ' && c == '\t')) {
        break;
      }
      at += c == '\\' ? 2 : 1;
    }
    return script.substring(start, Math.min(at, end));
  }
}
