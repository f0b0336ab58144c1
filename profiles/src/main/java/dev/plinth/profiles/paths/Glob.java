package dev.plinth.profiles.paths;

import java.util.List;

/** Matches text against a pattern in time bounded by the product of their lengths. */
public final class Glob {
  private Glob() {}

  /** Whether {@link #matchesName} would read anything in the text as a wildcard. */
  public static boolean hasWildcard(String text) {
    return text.indexOf('*') >= 0 || text.indexOf('?') >= 0;
  }

  /** In the pattern, {@code *} stands for any run of characters. */
  public static boolean matches(String pattern, String text) {
    return matches(pattern, text, false);
  }

  /** As {@link #matches}, and {@code ?} stands for one character. */
  public static boolean matchesName(String pattern, String name) {
    return matches(pattern, name, true);
  }

  private static boolean matches(String pattern, String text, boolean marks) {
    int next = 0;
    int star = -1;
    int resume = 0;
    for (int at = 0; at < text.length(); ) {
      int wanted = next < pattern.length() ? pattern.charAt(next) : -1;
      if (wanted == '*') {
        star = next++;
        resume = at;
      } else if (wanted == text.charAt(at) || (marks && wanted == '?')) {
        next++;
        at++;
      } else if (star >= 0) {
        next = star + 1;
        at = ++resume;
      } else {
        return false;
      }
    }
    while (next < pattern.length() && pattern.charAt(next) == '*') {
      next++;
    }
    return next == pattern.length();
  }

  /** Matches name by name, where a {@code **} stands for any number of names. */
  public static boolean matchesPath(List<String> pattern, List<String> names) {
    boolean[] reached = new boolean[names.size() + 1];
    reached[0] = true;
    for (String part : pattern) {
      boolean[] next = new boolean[reached.length];
      for (int i = 0; i < next.length; i++) {
        next[i] =
            part.equals("**")
                ? reached[i] || (i > 0 && next[i - 1])
                : i > 0 && reached[i - 1] && matchesName(part, names.get(i - 1));
      }
      reached = next;
    }
    return reached[names.size()];
  }
}
