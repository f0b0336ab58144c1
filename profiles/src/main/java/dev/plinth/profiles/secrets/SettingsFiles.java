package dev.plinth.profiles.secrets;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the tokens out of a tool's settings and leaves every other byte as it was. */
public final class SettingsFiles {
  private static final Pattern LINE = Pattern.compile("[^\\r\\n]*+\\r?\\n?");
  private static final Pattern CONTINUATION = Pattern.compile("\\\\\\R[ \\t]*+");

  /** A byte order mark, and in git's config a section, may come before a setting on its line. */
  private static final Pattern LEAD = Pattern.compile("\\uFEFF?(?:[ \\t]*+\\[[^\\]\\r\\n]*+\\])?");

  /** The user and password of curl. */
  private static final Pattern USER = Pattern.compile("(?i)-u|(?:--)?(?:proxy-)?user");

  /** The name may be commented out, quoted, or follow a registry's address as npm writes it. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "[\\s#;!\\uFEFF]*+[\"']?(?://[^\\s=\"']*:(?=[_a-zA-Z]))?([\\w.@-]++)[\"']?(?:[ \\t]*+[=:]|[ \\t])[ \\t]*+(.*\\S|)\\s*+",
          Pattern.DOTALL);

  private static final Pattern INLINE_PAIR =
      Pattern.compile("(?<![\\w-])([\\w-]++)([\"']? *+[=:] *+)(\"[^\"]++\"|'[^']++')");
  private static final Pattern REFERENCE =
      Pattern.compile("[\"']?\\$\\{(?:env\\.)?(\\w+)[^}]*\\}[\"']?");
  private static final Pattern ELEMENT =
      Pattern.compile(
          "<([\\w.-]++)>(\\s*+<!\\[CDATA\\[.*?\\]\\]>\\s*+|[^<]++)</\\1>", Pattern.DOTALL);
  private static final Pattern HEADERS = Pattern.compile("(?s)<httpHeaders>.*?</httpHeaders>");
  private static final Pattern ATTRIBUTE =
      Pattern.compile("(?i)<add\\s[^<>]*?\\bkey\\s*+=\\s*+[\"']([^\"']*+)[^>]*+>");

  private SettingsFiles() {}

  /**
   * The text without its secrets, or empty if it holds none.
   *
   * @param withheld the variables that commands will not have. A line that refers to one goes too,
   *     since pnpm and Yarn give up on a whole file over a variable that is not set.
   */
  public static Optional<String> withoutSecrets(String text, Predicate<String> withheld) {
    String clean = Secrets.withoutUrlUsers(text);
    String start = text.replace('\uFEFF', ' ').stripLeading();
    if (start.startsWith("<")) {
      return ifChanged(text, cleanXml(clean));
    }
    boolean json = start.startsWith("{") || start.startsWith("// ") || start.startsWith("/*");
    if (json || text.contains("\n{")) {
      clean = JsonSettings.withoutSecrets(clean);
    }
    return ifChanged(text, json ? clean : cleanLines(clean, withheld));
  }

  /** As {@link #withoutSecrets}, where a plain user name in a remote's URL is no secret. */
  static Optional<String> gitConfigWithoutSecrets(String text) {
    return ifChanged(text, cleanLines(Secrets.withoutUrlCredentials(text), variable -> false));
  }

  private static Optional<String> ifChanged(String text, String clean) {
    if (text.indexOf('\0') >= 0) {
      // UTF-16 or not text at all, so nothing in it can be vouched for.
      return Optional.of("");
    }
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
                  String kept = Secrets.withoutSecretsInValue(element.group(2));
                  return secret ? "" : "<$1>" + Matcher.quoteReplacement(kept) + "</$1>";
                });
    return ATTRIBUTE
        .matcher(clean)
        .replaceAll(add -> SecretNames.isSecret(add.group(1)) ? "" : "$0");
  }

  private static String cleanLines(String text, Predicate<String> withheld) {
    StringBuilder clean = new StringBuilder();
    List<String> lines = LINE.matcher(text).results().map(line -> line.group()).toList();
    int lastJoined = -1;
    for (int at = 0; at < lines.size(); at++) {
      String line = lines.get(at);
      Matcher lead = LEAD.matcher(line);
      int start = lead.lookingAt() ? lead.end() : 0;
      Matcher assignment = ASSIGNMENT.matcher(line.substring(start));
      if (assignment.matches()
          && isSecret(assignment.group(1), assignment.group(2))
          && !isProse(line)) {
        Matcher reference = REFERENCE.matcher(assignment.group(2));
        if (!reference.matches() || withheld.test(reference.group(1))) {
          clean.append(line, 0, start);
          clean.append(start > 1 ? line.substring(line.stripTrailing().length()) : "");
          at = lastLineOfValue(lines, at, assignment.group(2));
          continue;
        }
      }
      // A secret may be split over continued lines, which are joined only if so.
      int last = at;
      while (at > lastJoined
          && last + 1 < lines.size()
          && CONTINUATION.matcher(lines.get(last)).find()) {
        last++;
      }
      lastJoined = Math.max(lastJoined, last);
      String joined =
          CONTINUATION.matcher(String.join("", lines.subList(at, last + 1))).replaceAll("");
      String rest = cleanValue(joined);
      if (rest.equals(joined)) {
        clean.append(line);
      } else {
        clean.append(rest);
        at = last;
      }
    }
    return clean.toString();
  }

  /** Cleans a line whose own name is no secret's. */
  private static String cleanValue(String line) {
    String rest =
        Secrets.withoutUrlCredentials(line.contains("{") ? emptyInlineSecrets(line) : line);
    if (Secrets.holdsToken(rest)) {
      return "";
    }
    Matcher assignment = ASSIGNMENT.matcher(rest);
    int start = assignment.matches() ? assignment.start(2) : 0;
    return rest.substring(0, start) + Secrets.withoutSecretsInValue(rest.substring(start));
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
    boolean login = USER.matcher(name).matches() && value.contains(":");
    boolean printsPassword =
        name.equalsIgnoreCase("helper") && value.matches("(?is)\"?!.*password(?!=\\W{0,2}\\$).*");
    boolean named =
        value.isEmpty() ? SecretNames.isSecret(name) : SecretNames.isSecret(name, value);
    return (named && !namesKey) || login || printsPassword;
  }
}
