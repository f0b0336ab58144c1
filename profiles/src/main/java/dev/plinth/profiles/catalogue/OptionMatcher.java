package dev.plinth.profiles.catalogue;

import dev.plinth.profiles.rules.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Matches a deny or ask rule by its options in any order and spelling, and its operands in order.
 */
final class OptionMatcher {
  /** A longer word after one dash is more likely a name, as {@code -delete} is. */
  private static final int MAX_BUNDLE = "-abc".length();

  private final KnownProgram program;
  private final Rule rule;
  private final List<String> wanted = new ArrayList<>();
  private final String subcommand;
  private final OptionSpellings spellings;

  OptionMatcher(KnownProgram program, Rule rule) {
    this.program = program;
    this.rule = rule;
    for (String word : rule.words()) {
      // In "git push *--force*", the first star stands for other arguments.
      wanted.addAll(word.startsWith("*-") ? List.of("*", word.substring(1)) : List.of(word));
    }
    subcommand = program.parse(wanted).operand(0);
    spellings = program.spellings(subcommand);
  }

  /** Takes a command of the rule's program, and the indexes of its words that may be anything. */
  boolean matches(List<String> words, Set<Integer> unknown) {
    Set<String> valued = valuedFlags(words);
    CommandArguments named = new CommandArguments(withRefspecsAsOptions(wanted), valued);
    CommandArguments given =
        new CommandArguments(withParts(withRefspecsAsOptions(words), valued), valued);
    List<String> terms = optionTerms(named);
    int options = terms.size();
    boolean open =
        rule.isPrefix()
            || wanted.get(wanted.size() - 1).equals("*")
            || (options > 0 && rule.isOpen());
    if (!open && (options == 0 || countOptions(given) > options)) {
      return false;
    }
    for (int index : named.operandIndexes()) {
      String operand = named.words().get(index);
      terms.add(operand.equals("*") ? "**" : escaped(operand));
    }
    if (!open) {
      terms.add("$");
    }
    return new CommandPattern(terms).matches(given, program.order(true), unknown);
  }

  private List<String> optionTerms(CommandArguments named) {
    List<String> terms = new ArrayList<>();
    for (CommandArguments.Flag flag : named.flags()) {
      if (!isBundle(flag)) {
        String value = flag.value() == null ? "" : "=" + escaped(flag.value());
        for (String part : spellings.partsOf(flag.name())) {
          terms.add(String.join("|", spellings.of(part).stream().map(one -> one + value).toList()));
        }
      }
    }
    return terms;
  }

  private long countOptions(CommandArguments given) {
    return given.flags().stream()
        .filter(flag -> !isBundle(flag) && spellings.partsOf(flag.name()).size() == 1)
        .map(CommandArguments.Flag::name)
        .distinct()
        .count();
  }

  /** Its letters are among the flags too. */
  private boolean isBundle(CommandArguments.Flag flag) {
    String name = flag.name();
    return name.length() > 2
        && Character.isLetterOrDigit(name.charAt(1))
        && (spellings.isListed() || name.length() <= MAX_BUNDLE);
  }

  /** If one spelling of the rule's option is seen to take a value, all do. */
  private Set<String> valuedFlags(List<String> words) {
    Set<String> valued = new HashSet<>(program.valued());
    for (int at = 1; at < wanted.size(); at++) {
      String word = wanted.get(at);
      if (word.startsWith("-")) {
        Set<String> names = spellings.of(word.split("=", 2)[0]);
        boolean followed = at + 1 < wanted.size() && !wanted.get(at + 1).startsWith("-");
        boolean joined =
            words.stream()
                .anyMatch(one -> one.contains("=") && names.contains(one.split("=", 2)[0]));
        if (word.contains("=")
            || (followed && joined)
            || !Collections.disjoint(names, program.valued())) {
          valued.addAll(names);
        }
      }
    }
    return valued;
  }

  /** To git, {@code +main} is a forced push and {@code :main} a deletion. */
  private List<String> withRefspecsAsOptions(List<String> words) {
    if (!program.name().equals("git") || !subcommand.equals("push")) {
      return words;
    }
    List<String> plain = new ArrayList<>(words);
    Set<String> options = new HashSet<>();
    for (int index : program.parse(words).operandIndexes()) {
      String word = words.get(index);
      if (word.length() > 1 && (word.startsWith("+") || word.startsWith(":"))) {
        options.add(word.startsWith("+") ? "--force" : "--delete");
        plain.set(index, word.substring(1));
      }
    }
    return adding(plain, options);
  }

  private List<String> withParts(List<String> words, Set<String> valued) {
    Set<String> options = new HashSet<>();
    for (CommandArguments.Flag flag : new CommandArguments(words, valued).flags()) {
      List<String> parts = spellings.partsOf(flag.name());
      options.addAll(parts.size() > 1 ? parts : List.of());
    }
    return adding(words, options);
  }

  private static List<String> adding(List<String> words, Set<String> options) {
    List<String> all = new ArrayList<>(words);
    all.addAll(words.contains("--") ? words.indexOf("--") : words.size(), options);
    return all;
  }

  private static String escaped(String text) {
    return text.replace("|", "\\|");
  }
}
