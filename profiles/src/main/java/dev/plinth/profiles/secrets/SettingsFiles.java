package dev.plinth.profiles.secrets;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the tokens out of a tool's settings and leaves every other byte as it was. */
public final class SettingsFiles {
  private static final Pattern LINE = Pattern.compile("[^\\n]*+\\n?");

  /** The name may be commented out, quoted, or follow a registry's address as npm writes it. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "[\\s#;!\\uFEFF]*+[\"']?(?://[^\\s=\"']*:(?=[_a-zA-Z]))?([\\w.@-]++)[\"']?(?:[ \\t]*+[=:]|[ \\t])[ \\t]*+(.*?)\\s*+",
          Pattern.DOTALL);

  private static final Pattern INLINE_PAIR =
      Pattern.compile("([\\w-]++)( *+= *+)(\"[^\"]++\"|'[^']++')");
  private static final Pattern REFERENCE =
      Pattern.compile("[\"']?\\$\\{(?:env\\.)?(\\w+)[^}]*\\}[\"']?");
  private static final Pattern ELEMENT =
      Pattern.compile(
          "<([\\w.-]++)>(\\s*+<!\\[CDATA\\[.*?\\]\\]>\\s*+|[^<]++)</\\1>", Pattern.DOTALL);
  private static final Pattern HEADERS = Pattern.compile("(?s)<httpHeaders>.*?</httpHeaders>");
  private static final Pattern ATTRIBUTE = Pattern.compile("<add\\s++key=\"([^\"]*+)\"[^>]*+>");

  private SettingsFiles() {}

  /**
   * The text without its secrets, or empty if it holds none.
   *
   * @param withheld the variables that commands will not have. A line that refers to one goes too,
   *     since pnpm and Yarn give up on a whole file over a variable that is not set.
   */
  public static Optional<String> withoutSecrets(String text, Predicate<String> withheld) {
    if (text.indexOf('\0') >= 0) {
      // UTF-16 or not text at all, so nothing in it can be vouched for.
      return Optional.of("");
    }
    boolean xml = text.replace('\uFEFF', ' ').stripLeading().startsWith("<");
    String clean = Secrets.withoutUrlCredentials(xml ? cleanXml(text) : cleanLines(text, withheld));
    return clean.equals(text) ? Optional.empty() : Optional.of(clean);
  }

  private static String cleanXml(String text) {
    String clean =
        ELEMENT
            .matcher(HEADERS.matcher(text).replaceAll(""))
            .replaceAll(
                element -> {
                  String value = element.group(2).strip();
                  boolean secret =
                      Secrets.holdsToken(value)
                          || (isSecret(element.group(1), value)
                              && !REFERENCE.matcher(value).matches());
                  return secret ? "" : "$0";
                });
    return ATTRIBUTE
        .matcher(clean)
        .replaceAll(add -> SecretNames.isSecret(add.group(1)) ? "" : "$0");
  }

  private static String cleanLines(String text, Predicate<String> withheld) {
    StringBuilder clean = new StringBuilder();
    List<String> lines = LINE.matcher(text).results().map(line -> line.group()).toList();
    for (int at = 0; at < lines.size(); at++) {
      String line = lines.get(at);
      Matcher assignment = ASSIGNMENT.matcher(line);
      if (assignment.matches()
          && isSecret(assignment.group(1), assignment.group(2))
          && !isProse(line)) {
        Matcher reference = REFERENCE.matcher(assignment.group(2));
        if (!reference.matches() || withheld.test(reference.group(1))) {
          at = lastLineOfValue(lines, at, assignment.group(2));
          continue;
        }
      }
      String rest = line.contains("{") ? emptyInlineSecrets(line) : line;
      clean.append(Secrets.holdsToken(Secrets.withoutUrlCredentials(rest)) ? "" : rest);
    }
    return clean.toString();
  }

  private static String emptyInlineSecrets(String line) {
    return INLINE_PAIR
        .matcher(line)
        .replaceAll(pair -> SecretNames.isSecret(pair.group(1)) ? "$1$2\"\"" : "$0");
  }

  private static boolean isProse(String line) {
    return line.stripLeading().startsWith("#") && !line.contains("=") && !line.contains(":");
  }

  /** A value goes on after a backslash, within triple quotes, or as an indented block. */
  private static int lastLineOfValue(List<String> lines, int first, String value) {
    int last = first;
    boolean block = value.isEmpty() || value.matches("[|>][+-]?");
    boolean quoted = value.split("\"\"\"|'''", -1).length == 2;
    while (last + 1 < lines.size()
        && (quoted
            || lines.get(last).stripTrailing().endsWith("\\")
            || (block && indent(lines.get(last + 1)) > indent(lines.get(first))))) {
      last++;
      quoted &= !lines.get(last).contains("\"\"\"") && !lines.get(last).contains("'''");
    }
    return last;
  }

  private static int indent(String line) {
    return line.length() - line.stripLeading().length();
  }

  private static boolean isSecret(String name, String value) {
    // Git's user.signingKey names a key and does not hold one, unlike Gradle's.
    boolean namesKey = name.equalsIgnoreCase("signingkey") && value.length() < 200;
    return SecretNames.isSecret(name)
        && !namesKey
        && !value.equals("true")
        && !value.equals("false");
  }
}
