package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.PlinthException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Starlark file of calls and assignments whose values are strings, lists, names and sums of
 * those. Anything else throws: it could make a rule that cannot be seen without running the file.
 */
final class StarlarkCalls {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_LENGTH = 10_000;
  private static final Pattern SPACE = Pattern.compile("(?:[\\s;]++|#[^\\n]*+|\\\\\\r?\\n)*+");
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*+");
  private static final Pattern KEYWORD = Pattern.compile("([A-Za-z_]\\w*+)\\s*+=");
  private static final Pattern STRING =
      Pattern.compile("(?s)(r?)(\"\"\"|'''|\"|')((?:\\\\.|(?!\\2)[^\\\\])*+)\\2");

  private final String source;
  private final String text;
  private final Map<String, Object> variables = new HashMap<>();
  private int at;

  StarlarkCalls(String source, String text) {
    this.source = source;
    this.text = text;
  }

  /** The arguments of each call of the function, by keyword or else by position. */
  List<Map<String, Object>> of(String function) {
    List<Map<String, Object>> calls = new ArrayList<>();
    for (skipSpace(); at < text.length(); skipSpace()) {
      if (take(STRING) != null) {
        continue;
      }
      Matcher name = take(NAME);
      if (name != null && take('=')) {
        variables.put(name.group(), sum(0));
      } else if (name != null && take('(')) {
        Map<String, Object> arguments = arguments();
        if (name.group().equals(function)) {
          calls.add(arguments);
        }
      } else {
        throw unreadable();
      }
    }
    return calls;
  }

  private Map<String, Object> arguments() {
    Map<String, Object> arguments = new HashMap<>();
    while (!take(')')) {
      Matcher keyword = take(KEYWORD);
      arguments.put(keyword == null ? String.valueOf(arguments.size()) : keyword.group(1), sum(0));
      endElement(')');
    }
    return arguments;
  }

  private Object sum(int depth) {
    Object sum = value(depth);
    while (take('+')) {
      Object more = value(depth);
      if (sum instanceof List<?> a && more instanceof List<?> b && a.size() < MAX_LENGTH) {
        sum = Stream.concat(a.stream(), b.stream()).toList();
      } else if (sum instanceof String a && more instanceof String b && a.length() < MAX_LENGTH) {
        sum = a + b;
      } else {
        throw unreadable();
      }
    }
    return sum;
  }

  private Object value(int depth) {
    Matcher string = take(STRING);
    if (string != null) {
      try {
        return string.group(1).isEmpty() ? string.group(3).translateEscapes() : string.group(3);
      } catch (IllegalArgumentException e) {
        throw unreadable();
      }
    }
    if (depth < MAX_DEPTH && take('[')) {
      List<Object> list = new ArrayList<>();
      while (!take(']')) {
        list.add(sum(depth + 1));
        endElement(']');
      }
      return list;
    }
    Matcher name = take(NAME);
    Object known = name == null ? null : variables.get(name.group());
    if (known == null) {
      throw unreadable();
    }
    return known;
  }

  private void endElement(char closer) {
    if (!take(',') && !text.startsWith(String.valueOf(closer), at)) {
      throw unreadable();
    }
  }

  private boolean take(char mark) {
    skipSpace();
    boolean found = at < text.length() && text.charAt(at) == mark;
    at += found ? 1 : 0;
    return found;
  }

  private @Nullable Matcher take(Pattern token) {
    skipSpace();
    return advance(token);
  }

  private void skipSpace() {
    advance(SPACE);
  }

  private @Nullable Matcher advance(Pattern token) {
    Matcher matcher = token.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher;
  }

  private PlinthException unreadable() {
    long line = 1 + text.substring(0, at).chars().filter(c -> c == '\n').count();
    return AgentSettingsFiles.unusable(
        source, "line " + line + " is not a call or assignment with plain strings and lists");
  }
}
