package dev.plinth.supervisor.features.git.arguments;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Words;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A git command line, split at its subcommand.
 *
 * @param directory where git would run, after each {@code -C}
 * @param variables the environment, with the options that are other spellings of a variable
 * @param settings each {@code -c}, also those that a parent git passed on
 * @param unknown the options before the subcommand that gated git does not take
 * @param words the subcommand and what follows it
 */
public record GitLine(
    Path directory,
    Map<String, String> variables,
    List<GitConfig.Entry> settings,
    List<String> unknown,
    List<String> words) {
  private static final Set<String> WITHOUT_EFFECT =
      Set.of("-P", "--no-pager", "-p", "--paginate", "--no-optional-locks", "--no-advice");
  private static final Set<String> WITH_VALUE =
      Set.of(
          "-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source");
  private static final Map<String, String> VARIABLES =
      Map.of(
          "--git-dir", "GIT_DIR",
          "--work-tree", "GIT_WORK_TREE",
          "--no-replace-objects", "GIT_NO_REPLACE_OBJECTS",
          "--no-lazy-fetch", "GIT_NO_LAZY_FETCH",
          "--glob-pathspecs", "GIT_GLOB_PATHSPECS",
          "--noglob-pathspecs", "GIT_NOGLOB_PATHSPECS",
          "--icase-pathspecs", "GIT_ICASE_PATHSPECS",
          "--literal-pathspecs", "GIT_LITERAL_PATHSPECS");

  /** The second word of each group of subcommands when it is left out. */
  private static final Map<String, String> GROUPS =
      Map.of(
          "stash", "push",
          "worktree", "list",
          "remote", "show",
          "submodule", "status",
          "reflog", "show",
          "notes", "list");

  private static final Pattern LISTING =
      Pattern.compile(
          "-l|-n\\d*|--(list|show-current|verify|(no-)?(contains|merged)|points-at|sort|format)(=.*)?");
  private static final Pattern CONFIG_READ =
      Pattern.compile("-l|-f.*|--(list|get.*|file.*|blob.*)");
  private static final Pattern CONFIG_WRITE = Pattern.compile("-e|--(edit|unset.*|re.*-section)");
  private static final Pattern STAGING =
      Pattern.compile("-[3N]|--(index|cached|3way|intent-to-add)");

  public static GitLine parse(Path start, Map<String, String> environment, List<String> arguments) {
    Path directory = start;
    Map<String, String> variables = new HashMap<>(environment);
    List<String> settings =
        new ArrayList<>(Words.splitEscaped(environment.getOrDefault("GIT_CONFIG_PARAMETERS", "")));
    List<String> unknown = new ArrayList<>();
    Deque<String> rest = new ArrayDeque<>(arguments);
    while (!rest.isEmpty() && rest.getFirst().startsWith("-")) {
      String[] parts = rest.removeFirst().split("=", 2);
      String option = parts[0];
      boolean separate = WITH_VALUE.contains(option) && !rest.isEmpty();
      String value = parts.length == 2 ? parts[1] : separate ? rest.removeFirst() : "1";
      if (option.equals("-C")) {
        directory = directory.resolve(OsText.path(value));
      } else if (option.equals("-c")) {
        settings.add(value);
      } else if (VARIABLES.containsKey(option)) {
        variables.put(VARIABLES.get(option), value);
      } else if (!WITHOUT_EFFECT.contains(option)) {
        unknown.add(option);
      }
    }
    List<GitConfig.Entry> entries =
        settings.stream().map(it -> GitConfig.Entry.of(it, "=")).toList();
    return new GitLine(directory, variables, entries, unknown, List.copyOf(rest));
  }

  /** The same line with its subcommand, an alias, replaced. */
  public GitLine expanded(List<String> alias) {
    GitLine inner =
        parse(directory, variables, Lists.concat(alias, words.subList(1, words.size())));
    return new GitLine(
        inner.directory,
        inner.variables,
        Stream.concat(settings.stream(), inner.settings.stream()).toList(),
        Lists.concat(unknown, inner.unknown),
        inner.words);
  }

  /** The real path that a variable names, or null if it is not set. */
  public @Nullable Path pathIn(String variable) {
    String value = variables.get(variable);
    return value == null ? null : LinkResolver.resolve(directory.resolve(OsText.path(value)));
  }

  /** The allowlist's name for the subcommand. */
  public String name() {
    String first = words.get(0);
    int second = secondWord();
    if (second > 0) {
      return first + "." + words.get(second);
    }
    return GROUPS.containsKey(first) ? first + "." + GROUPS.get(first) : first;
  }

  public GitArguments arguments() {
    List<String> rest = new ArrayList<>(words);
    if (secondWord() > 0) {
      rest.remove(secondWord());
    }
    List<String> given = rest.subList(1, rest.size());
    // These words are another command's, and never reach git.
    return name().equals("bisect.run")
        ? new GitArguments(name(), List.of(), List.copyOf(given), null)
        : GitArguments.parse(name(), given);
  }

  /** A guess is enough here: what runs directly gains no rights, so a mistake meets the floor. */
  public boolean onlyReads() {
    if (words.isEmpty() || unknown.contains("--help") || unknown.contains("--version")) {
      return true;
    }
    List<String> rest = words.subList(1, words.size());
    if (Allowlist.isDirect(name()) || rest.equals(List.of("-h")) || rest.indexOf("--help") == 0) {
      return true;
    }
    long operands = rest.stream().filter(word -> !word.startsWith("-")).count();
    return switch (words.get(0)) {
      case "branch", "tag" ->
          any(LISTING) || (operands == 0 && !any(Pattern.compile("-u.+|--(un)?set-upstream.*")));
      case "config" -> any(CONFIG_READ) || (operands < 2 && !any(CONFIG_WRITE));
      case "hash-object" -> !rest.contains("-w");
      case "symbolic-ref" -> operands < 2;
      case "reflog" -> !any(Pattern.compile("expire|delete|drop|write"));
      case "ls-remote" -> rest.contains("--get-url");
      case "apply" -> !any(STAGING);
      default -> false;
    };
  }

  private boolean any(Pattern pattern) {
    return words.stream().anyMatch(word -> pattern.matcher(word).matches());
  }

  /** Where the second word of the name is, or 0. */
  private int secondWord() {
    String first = words.get(0);
    // Only stash takes an option with a value in place of its second word.
    int last = first.equals("stash") ? Math.min(2, words.size()) : words.size();
    for (int at = 1; at < last; at++) {
      if (!words.get(at).startsWith("-")) {
        return GROUPS.containsKey(first) || Allowlist.knows(first + "." + words.get(at)) ? at : 0;
      }
    }
    return 0;
  }
}
