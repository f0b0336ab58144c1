package dev.plinth.profiles.secrets;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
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
  private static final Pattern PARTLY_LITERAL =
      Pattern.compile("\\$(?:\\w++|\\{\\w++})[\\w.:+=-]{6,}+");
  private static final Pattern ASSIGNED_DEFAULT =
      Pattern.compile("(\\$\\{(\\w++):?=)([^$`{}\\n]++)}");

  private static final String FILE =
      "[\"']?((?:~|\\$\\{\\w++(?::?-(?:[^{}\\s]|\\{\\w++}){1,200}+)?}|\\$\\w++|(?<![^\\s'\"<]))\"?/[^\\s;&|()'\"`$]++)";
  private static final Pattern SOURCE =
      Pattern.compile("(?m)^[^#\\n]*?(?<![^\\s;&|{\\\\])(?:source|\\.)[ \\t]++" + FILE);
  private static final Pattern LOOP =
      Pattern.compile("\\bfor \\w++ in ([^;\\n]++)(?s:.{0,200}?)\\s(?:source|\\.) \"?\\$");
  private static final Pattern EXPORTED_CONTENT =
      Pattern.compile(
          "(?m)^[^#\\n]*?\\b(?:export|eval|source|\\.) ++\"?(?:[$<]\\(|`) *+(?:(?:cat|e?grep|sed|xargs) |<)([^\\n)`]*+)");
  private static final Pattern VARIABLE_START =
      Pattern.compile("\\$(?:\\{(\\w++)(?::?-(.*))?}|(\\w++))(/.*)?");
  private static final int MAX_VARIABLE_DEPTH = 4;
  private static final Pattern ARGUMENTS = Pattern.compile("(?<![^\\s<])" + FILE);
  private static final Pattern BRACES = Pattern.compile("(.*?)\\{([^{}]*,[^{}]*)}(.*)");
  private static final Pattern FILE_CONTENT =
      Pattern.compile("\"?(?:\\$?\\(|`) *+(?:cat ++|< *+)" + FILE);

  /** A script's own variable that holds anything else is a count, a pattern or code. */
  private static final Pattern PASSWORD_LIKE = Pattern.compile("[^\\s'\"${}()\\[\\]]{6,}+");

  /** A small number, a path or a key to press, whatever the variable is called. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "\\d{1,3}|\\^.|(?i:ctrl|alt)-\\w|(?:~|/(?:home|Users|root|etc|usr|var|opt|run|mnt|tmp))/[^\\s:=]*+");

  private final String text;
  private final Map<String, String> variables = new HashMap<>();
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

  /** The files that it runs or takes variables from, written as in a profile. */
  List<String> sourced() {
    return Stream.concat(
            SOURCE.matcher(text).results(),
            Stream.of(LOOP, EXPORTED_CONTENT)
                .flatMap(words -> words.matcher(text).results())
                .flatMap(words -> ARGUMENTS.matcher(words.group(1)).results()))
        .flatMap(file -> meanings(file.group(1), MAX_VARIABLE_DEPTH))
        .flatMap(StartupFile::alternatives)
        .toList();
  }

  /** What a path that starts with a variable may be: by the caller, this file or its default. */
  private Stream<String> meanings(String written, int depth) {
    String file = written.replace("\"", "");
    Matcher start = VARIABLE_START.matcher(file);
    if (!start.matches()) {
      return file.startsWith("~") || file.startsWith("/") ? Stream.of(file) : Stream.of();
    }
    String name = Objects.requireNonNullElse(start.group(1), start.group(3));
    String rest = Objects.requireNonNullElse(start.group(4), "");
    return Stream.concat(
        Stream.of("$" + name + rest),
        Stream.of(variables.get(name), start.group(2))
            .filter(value -> value != null && depth > 0)
            .flatMap(value -> meanings(value + rest, depth - 1)));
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
    variables.put(name, value);
    if (filter.passesWhole(name, value)
        || (HARMLESS.matcher(value).matches() && !Secrets.holdsToken(value))) {
      copyUpTo(assignment.end());
      replaceUpTo(end, written);
      return;
    }
    Matcher content = FILE_CONTENT.matcher(text).region(assignment.end(), text.length());
    if (SecretNames.isSecret(name) && content.lookingAt()) {
      meanings(content.group(1), MAX_VARIABLE_DEPTH).forEach(secretSources::add);
    }
    boolean exported = !sh || !assignment.group("sh").isEmpty();
    boolean literal =
        isLiteral(written)
            || (SecretNames.isSecret(name) && PARTLY_LITERAL.matcher(value).matches());
    if (!literal || !isWithheld(name, value, exported)) {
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
    return !value.isEmpty()
        && !scriptsOwn
        && !HARMLESS.matcher(value).matches()
        && filter.isSecret(name, value);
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
    String part =
        ASSIGNED_DEFAULT
            .matcher(text.substring(copied, end))
            .replaceAll(
                found ->
                    !filter.passesWhole(found.group(2), found.group(3))
                            && isWithheld(found.group(2), found.group(3), false)
                        ? "$1}"
                        : "$0");
    replaceUpTo(end, Secrets.withoutSecretsInScript(part));
  }

  private void replaceUpTo(int end, String replacement) {
    clean.append(replacement);
    copied = end;
  }
}
