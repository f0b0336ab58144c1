package dev.plinth.supervisor.features.git.arguments;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A subcommand's arguments, checked against the allowlist. Git gets them written out anew, with
 * each value attached to its option, so that it cannot read them differently than the gate did.
 *
 * @param name as in the allowlist
 * @param paths what followed {@code --}; null if there was none
 */
public record GitArguments(
    String name, List<Given> options, List<String> operands, @Nullable List<String> paths) {

  /** For these, what follows {@code --} is a path. Others hand it on, to be read as options. */
  private static final Set<String> TAKE_PATHS =
      Set.of(
          "add",
          "stage",
          "rm",
          "mv",
          "clean",
          "apply",
          "update-index",
          "commit",
          "checkout",
          "restore",
          "reset",
          "stash.push",
          "checkout-index",
          "bisect.start");

  /**
   * These take any further option that git itself knows, and are then judged by their effects. None
   * of them connects, writes config, or renames a ref without telling its hook.
   */
  private static final Pattern TAKE_ANY_SWITCH =
      Pattern.compile(
          "add|stage|commit|merge|rebase|cherry-pick|revert|am|switch|checkout|restore|reset"
              + "|tag|stash\\.(push|save)");

  /**
   * The exceptions would leave a state that the gate cannot read, enter another repository, or
   * choose which of the person's keys signs.
   */
  private static final Pattern SWITCH =
      Pattern.compile("--(?!apply$|whitespace$|recurse|local-user$)[a-z0-9][a-z0-9-]*");

  /** An option under its main name. */
  public record Given(String name, @Nullable String value) {}

  public static GitArguments parse(String name, List<String> words) {
    Map<String, Allowlist.Option> allowed = Allowlist.optionsOf(name);
    List<Given> options = new ArrayList<>();
    List<String> operands = new ArrayList<>();
    Deque<String> rest = new ArrayDeque<>(words);
    while (!rest.isEmpty()) {
      String word = rest.removeFirst();
      if (word.equals("--")) {
        if (!TAKE_PATHS.contains(name) && rest.stream().anyMatch(it -> it.matches("(?s)-.+"))) {
          throw new GitDenied(
              "git.option",
              "git could take a word after -- for an option",
              "Put options before --, and ./ before a path that starts with a dash.");
        }
        return new GitArguments(name, options, operands, List.copyOf(rest));
      } else if (word.startsWith("--")) {
        String[] parts = word.split("=", 2);
        Allowlist.Option option = find(name, allowed, parts[0]);
        options.add(give(option, parts.length == 2 ? parts[1] : null, rest));
      } else if (word.startsWith("-") && word.length() > 1) {
        for (int at = 1; at < word.length(); ) {
          Allowlist.Option option = find(name, allowed, "-" + word.charAt(at++));
          boolean attached = option.value() != Allowlist.Value.NONE && at < word.length();
          options.add(give(option, attached ? word.substring(at) : null, rest));
          at = attached ? word.length() : at;
        }
      } else {
        operands.add(word);
      }
    }
    return new GitArguments(name, options, operands, null);
  }

  /** The options that are not in the allowlist, so that no plan foresees what they do. */
  public List<Given> unlisted() {
    return TAKE_ANY_SWITCH.matcher(name).matches()
        ? options.stream()
            .filter(option -> !Allowlist.optionsOf(name).containsKey(option.name()))
            .toList()
        : List.of();
  }

  /** The same with more paths at the end. */
  public GitArguments withPaths(List<String> more) {
    return new GitArguments(name, options, List.of(), Lists.concat(all(), more));
  }

  /** The first word of the name. */
  public String subcommand() {
    return name.split("\\.", 2)[0];
  }

  public boolean has(String... names) {
    List<String> wanted = List.of(names);
    return options.stream().anyMatch(option -> wanted.contains(option.name()));
  }

  /** The last value given to any of the options. */
  public @Nullable String value(String... names) {
    String last = null;
    for (Given option : options) {
      last = List.of(names).contains(option.name()) ? option.value() : last;
    }
    return last;
  }

  /** The operands on both sides of {@code --}. */
  public List<String> all() {
    return paths == null ? operands : Lists.concat(operands, paths);
  }

  public @Nullable String operand(int index) {
    return index < all().size() ? all().get(index) : null;
  }

  public String operand(int index, String otherwise) {
    return Objects.requireNonNullElse(operand(index), otherwise);
  }

  public GitArguments without(String... names) {
    List<Given> kept = options.stream().filter(it -> !List.of(names).contains(it.name())).toList();
    return new GitArguments(name, kept, operands, paths);
  }

  public GitArguments with(String flag) {
    List<Given> more = new ArrayList<>(options);
    more.add(new Given(flag, null));
    return new GitArguments(name, more, operands, paths);
  }

  /** The same with an operand replaced or added at the end. */
  public GitArguments withOperand(int index, String value) {
    List<String> changed = new ArrayList<>(all());
    changed.add(index, value);
    if (index + 1 < changed.size()) {
      changed.remove(index + 1);
    }
    return new GitArguments(name, options, List.of(), changed);
  }

  /** What git is given, from the subcommand on. */
  public List<String> words() {
    List<String> words = new ArrayList<>(List.of(name.split("\\.", -1)));
    for (Given option : options) {
      String joint = option.name().startsWith("--") ? "=" : "";
      if (name.equals("submodule.add") && option.value() != null) {
        // The script of older gits takes no attached value.
        words.addAll(List.of(option.name(), option.value()));
      } else {
        words.add(option.name() + (option.value() == null ? "" : joint + option.value()));
      }
    }
    words.addAll(operands);
    if (paths != null) {
      words.add("--");
      words.addAll(paths);
    }
    return words;
  }

  private static Allowlist.Option find(
      String name, Map<String, Allowlist.Option> allowed, String spelling) {
    Allowlist.Option option = allowed.get(spelling);
    String spelt = spelling.equals("-p") ? "--patch" : spelling;
    // The opposite of a listed option would undo what the plan relies on, such as --dry-run.
    String opposite =
        spelt.startsWith("--no-")
            ? "--" + spelt.substring("--no-".length())
            : "--no" + spelt.substring(1);
    if (option == null
        && TAKE_ANY_SWITCH.matcher(name).matches()
        && SWITCH.matcher(spelt).matches()
        && !allowed.containsKey(opposite)) {
      return new Allowlist.Option(
          spelt,
          spelling.equals("-p") ? Allowlist.Value.NONE : Allowlist.Value.ATTACHED,
          List.of());
    }
    if (option == null) {
      String known =
          allowed.values().stream()
              .map(Allowlist.Option::name)
              .distinct()
              .collect(Collectors.joining(" "));
      throw new GitDenied(
          "git.option",
          "the git gate does not pass " + spelling + " to git " + name.replace('.', ' '),
          known.isEmpty() ? "Leave it out." : "Leave it out, or use one of: " + known);
    }
    return option;
  }

  private static Given give(
      Allowlist.Option option, @Nullable String attached, Deque<String> rest) {
    boolean required = option.value() == Allowlist.Value.REQUIRED;
    String value = required && attached == null ? rest.pollFirst() : attached;
    if (value != null && option.value() == Allowlist.Value.NONE) {
      throw badValue(option, "takes no value here");
    }
    // A short option with nothing attached would swallow the next word.
    if (required && (value == null || (value.isEmpty() && !option.name().startsWith("--")))) {
      throw badValue(option, "needs a value");
    }
    if (!option.choices().isEmpty() && !option.choices().contains(value)) {
      throw badValue(option, "can only be " + String.join(", ", option.choices()) + " here");
    }
    return new Given(option.name(), value);
  }

  private static GitDenied badValue(Allowlist.Option option, String problem) {
    return new GitDenied(
        "git.option", option.name() + " " + problem, "Correct it or leave it out.");
  }
}
