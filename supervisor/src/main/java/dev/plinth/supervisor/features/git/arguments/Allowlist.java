package dev.plinth.supervisor.features.git.arguments;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The subcommands and options of {@code subcommands.txt}. A name is "stash" or "stash.pop". */
public final class Allowlist {
  private static final Map<String, List<String>> LINES = load();
  private static final Map<String, Map<String, Option>> OPTIONS = new ConcurrentHashMap<>();

  /** Whether an option takes a value. */
  enum Value {
    NONE,
    ATTACHED,
    REQUIRED
  }

  /** An option under the name that git is given. Any value will do if there are no choices. */
  record Option(String name, Value value, List<String> choices) {}

  private Allowlist() {}

  public static boolean knows(String name) {
    return LINES.containsKey(name) && !name.startsWith("@");
  }

  static boolean isDirect(String name) {
    return List.of("direct").equals(LINES.get(name));
  }

  /** Options by spelling. Refuses a subcommand that the gate does not run. */
  static Map<String, Option> optionsOf(String name) {
    List<String> words = knows(name) ? LINES.get(name) : null;
    if (words == null || words.indexOf("instead") == 0) {
      String advice =
          words == null
              ? "Use add, commit, switch, restore, branch, stash, merge, rebase, fetch or push."
              : String.join(" ", words.subList(1, words.size()));
      throw new GitDenied(
          "git.subcommand",
          "the git gate does not run git " + name.replace('.', ' '),
          advice + " Otherwise ask the person to run it.");
    }
    return OPTIONS.computeIfAbsent(name, unused -> parse(words));
  }

  private static Map<String, Option> parse(List<String> words) {
    Map<String, Option> options = new TreeMap<>();
    for (String word : words) {
      if (word.startsWith("@")) {
        options.putAll(parse(Objects.requireNonNull(LINES.get(word), word)));
      } else if (word.contains("[no-]")) {
        options.putAll(parse(List.of(word.replace("[no-]", ""), word.replace("[no-]", "no-"))));
      } else {
        String[] parts = word.split("=", -1);
        String[] spellings = parts[0].split("\\|", -1);
        Value value =
            parts.length == 1 ? Value.NONE : parts[1].equals("?") ? Value.ATTACHED : Value.REQUIRED;
        boolean limited = value == Value.REQUIRED && !parts[1].isEmpty();
        List<String> choices = limited ? List.of(parts[1].split(",", -1)) : List.of();
        for (String spelling : spellings) {
          options.put(spelling, new Option(spellings[spellings.length - 1], value, choices));
        }
      }
    }
    return options;
  }

  private static Map<String, List<String>> load() {
    Map<String, List<String>> lines = new HashMap<>();
    try (InputStream file = Allowlist.class.getResourceAsStream("subcommands.txt")) {
      String text = OsText.decode(file.readAllBytes()).replaceAll("\\R +", " ");
      for (String line : text.lines().filter(it -> !it.isEmpty() && it.charAt(0) != '#').toList()) {
        String[] sides = line.split(": ?", 2);
        List<String> words = sides[1].isEmpty() ? List.of() : List.of(sides[1].split(" ", -1));
        for (String name : sides[0].split(" ", -1)) {
          lines.put(name, words);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lines;
  }
}
