package dev.plinth.profiles.secrets;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A shell's startup file, from which secrets are taken so that the shell can still run it. */
final class StartupFile {
  /** What stands before a value in sh, fish, csh, PowerShell and Nushell. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?<![^\\s;&|({#'\"\\uFEFF])(?:(?<sh>(?:(?:export|readonly|declare|typeset)(?: ++-\\w++)*+[ \\t]++)?)"
              + "(?<shName>[A-Za-z_]\\w*+)="
              + "|(?:setenv|set(?: ++--?[\\w-]++)*+|SETUVAR(?: --\\w++)*+)[ \\t]++(?<name>\\w++)"
              + "(?:[ \\t]*+[=:][ \\t]*+|[ \\t]++)"
              + "|\\$(?i:env)[:.](?<envName>\\w++)[ \\t]*+=[ \\t]*+)");

  private static final String BARE = "(?:\\$\\{[^}\\n]*+}|[^\\s;&|()<>'\"\\\\]|\\\\\\r?(?s:.))";
  private static final String SINGLE = "\\$?'[^']*+'";
  private static final String DOUBLE = "\"(?:[^\"\\\\]|\\\\(?s:.))*+\"";
  private static final Pattern WORD = word(SINGLE + "|" + DOUBLE);
  private static final Pattern WORD_IN_SINGLE = word(DOUBLE);
  private static final Pattern WORD_IN_DOUBLE = word(SINGLE + "|\\\\\"[^\"\\\\]*+\\\\\"");
  private static final Pattern LINE_END = Pattern.compile("[ \\t]*+(?:[#\\r\\n]|\\z)");
  private static final Pattern LITERAL_DEFAULT = Pattern.compile("\\$\\{\\w++:?[-=][^$}]");

  private static final String FILE =
      "[\"']?((?:~|\\$\\{?(?:HOME|ZDOTDIR|XDG_CONFIG_HOME)}?)\"?/[^\\s;&|()'\"`$]++)";
  private static final Pattern SOURCE =
      Pattern.compile("(?m)^[^#\\n]*?(?<![^\\s;&|{\\\\])(?:source|\\.)[ \\t]++" + FILE);
  private static final Pattern LOOP =
      Pattern.compile("\\bfor \\w++ in ([^;\\n]++)(?s:.{0,200}?)\\s(?:source|\\.) \"?\\$");
  private static final Pattern FILES = Pattern.compile(FILE);
  private static final Pattern BRACES = Pattern.compile("(.*?)\\{([^{}]*,[^{}]*)}(.*)");
  private static final Pattern FILE_CONTENT =
      Pattern.compile("\"?(?:\\$?\\(|`) *+(?:cat ++|< *+)" + FILE);

  /** A script's own variable that holds anything else is a count, a pattern or code. */
  private static final Pattern PASSWORD_LIKE = Pattern.compile("[^\\s'\"${}()\\[\\]]{6,}+");

  private final String text;
  private final EnvironmentFilter filter;
  private final StringBuilder clean = new StringBuilder();
  private final List<String> secretSources = new ArrayList<>();
  private int copied;

  StartupFile(String text, EnvironmentFilter filter) {
    this.text = text;
    this.filter = filter;
    Matcher assignment = ASSIGNMENT.matcher(text);
    for (int from = 0; assignment.find(from); from = Math.max(copied, assignment.end())) {
      review(assignment);
    }
    copyUpTo(text.length());
  }

  /** The text without its secrets, or empty if it holds none. */
  Optional<String> withoutSecrets() {
    // In UTF-16 nothing can be vouched for.
    return Optional.of(text.indexOf('\0') >= 0 ? "" : clean.toString())
        .filter(result -> !result.equals(text));
  }

  /** The files in home that it runs, written as in a profile. */
  List<String> sourced() {
    return Stream.concat(
            SOURCE.matcher(text).results().map(file -> file.group(1)),
            LOOP.matcher(text)
                .results()
                .flatMap(loop -> FILES.matcher(loop.group(1)).results())
                .map(file -> file.group(1)))
        .map(file -> file.replace("\"", ""))
        .flatMap(StartupFile::alternatives)
        .toList();
  }

  /** Expands one list in braces, as in {@code ~/.{exports,aliases}}. */
  private static Stream<String> alternatives(String file) {
    Matcher braces = BRACES.matcher(file);
    return braces.matches()
        ? Stream.of(braces.group(2).split(","))
            .map(each -> braces.group(1) + each + braces.group(3))
        : Stream.of(file);
  }

  /** The files in home whose content it gives to a secret variable. */
  List<String> secretSources() {
    return secretSources;
  }

  private void review(Matcher assignment) {
    boolean sh = assignment.group("shName") != null;
    boolean command = assignment.group("name") != null;
    String name = assignment.group(sh ? "shName" : command ? "name" : "envName");
    String before =
        text.substring(text.lastIndexOf('\n', assignment.start()) + 1, assignment.start());
    Matcher word = wordAfter(before).matcher(text).region(assignment.end(), text.length());
    int end = word.lookingAt() ? word.end() : assignment.end();
    String written = text.substring(assignment.end(), end);
    String value = written.replaceAll("^[\"']|[\"']$", "");
    if (filter.passesWhole(name, value)) {
      copyUpTo(assignment.end());
      replaceUpTo(end, written);
      return;
    }
    Matcher content = FILE_CONTENT.matcher(text).region(assignment.end(), text.length());
    if (SecretNames.isSecret(name) && content.lookingAt()) {
      secretSources.add(content.group(1).replace("\"", ""));
    }
    boolean exported = !sh || !assignment.group("sh").isEmpty();
    if (!isLiteral(written) || !isWithheld(name, value, exported)) {
      return;
    }
    boolean alone =
        before.replace('\uFEFF', ' ').isBlank()
            && LINE_END.matcher(text).region(end, text.length()).lookingAt();
    if (alone && (command || (sh && exported))) {
      // An empty branch would be a syntax error.
      copyUpTo(assignment.start());
      replaceUpTo(end, "true");
    } else {
      copyUpTo(assignment.end());
      replaceUpTo(end, sh ? "${" + name + "-}" : "\"\"");
    }
  }

  private boolean isWithheld(String name, String value, boolean exported) {
    boolean scriptsOwn =
        !exported
            && !name.equals(name.toUpperCase(Locale.ROOT))
            && !PASSWORD_LIKE.matcher(value).matches();
    return !value.isEmpty() && !scriptsOwn && filter.isSecret(name, value);
  }

  private static boolean isLiteral(String written) {
    return !Secrets.isComputed(written)
        || written.startsWith("$'")
        || (LITERAL_DEFAULT.matcher(written).find() && !written.contains("$("));
  }

  /** Within an alias or another string, a value ends where that string does. */
  private static Pattern wordAfter(String startOfLine) {
    char quote = 0;
    for (int at = 0; at < startOfLine.length(); at++) {
      char next = startOfLine.charAt(at);
      if (next == '\\' && quote != '\'') {
        at++;
      } else if (quote == 0
          && next == '#'
          && (at == 0 || " \t\uFEFF".indexOf(startOfLine.charAt(at - 1)) >= 0)) {
        break;
      } else if (quote == 0 ? next == '\'' || next == '"' : next == quote) {
        quote = quote == 0 ? next : 0;
      }
    }
    return quote == 0 ? WORD : quote == '"' ? WORD_IN_DOUBLE : WORD_IN_SINGLE;
  }

  private static Pattern word(String quoted) {
    return Pattern.compile("(?:" + quoted + "|" + BARE + ")++");
  }

  private void copyUpTo(int end) {
    replaceUpTo(end, Secrets.withoutSecretsInScript(text.substring(copied, end)));
  }

  private void replaceUpTo(int end, String replacement) {
    clean.append(replacement);
    copied = end;
  }
}
