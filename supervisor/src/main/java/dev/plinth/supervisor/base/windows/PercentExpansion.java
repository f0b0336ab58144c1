package dev.plinth.supervisor.base.windows;

import java.util.regex.Pattern;

/**
 * cmd's first pass, which replaces {@code %NAME%} in the whole line before it looks at anything.
 */
public final class PercentExpansion {
  /** Stands for a percent sign whose expansion is unknown. */
  public static final char UNKNOWN = '\0';

  private static final Pattern COMPUTED =
      Pattern.compile(
          "(?i)DATE|TIME|RANDOM|ERRORLEVEL|CMD\\w+|HIGHESTNUMANODENUMBER|PROMPT|COMSPEC|PATHEXT|CD|PLINTH_\\w+|__\\w+|=.*|.*:(~|.*=).*");

  private PercentExpansion() {}

  public static String expand(String line, WindowsVariables variables, String directory) {
    StringBuilder expanded = new StringBuilder();
    int at = 0;
    for (int open = line.indexOf('%'); open >= 0; open = line.indexOf('%', at)) {
      int close = line.indexOf('%', open + 1);
      if (close < 0) {
        break;
      }
      String name = line.substring(open + 1, close);
      String value =
          name.equalsIgnoreCase("CD") && variables.get(name) == null
              ? directory
              : variables.publicValue(name);
      expanded.append(line, at, open);
      at = close + 1;
      if (value != null && !value.contains("%")) {
        expanded.append(value);
      } else if (COMPUTED.matcher(name).matches()
          || variables.get(name.replaceFirst(":.*", "")) != null) {
        expanded.append(UNKNOWN).append(name).append(UNKNOWN);
      } else {
        // An unset name stays, and its closing sign may open the next one.
        expanded.append('%').append(name);
        at = close;
      }
    }
    return expanded.append(line, at, line.length()).toString();
  }
}
