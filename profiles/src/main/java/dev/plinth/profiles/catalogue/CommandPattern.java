package dev.plinth.profiles.catalogue;

import dev.plinth.profiles.paths.Glob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What must follow a program's name. Each term lists alternatives with {@code |}, and may use
 * {@code *}:
 *
 * <ul>
 *   <li>{@code push}: the next operand; {@code **} skips any number and {@code $} ends them
 *   <li>{@code -f}, {@code -X=post}: a flag that is present anywhere, with that value
 *   <li>{@code !-n}, {@code !list}: a flag or operand that is absent
 * </ul>
 */
final class CommandPattern {
  /** How strictly operands must line up. */
  enum Order {
    EXACT,
    /** An operand right after a flag may be that flag's value. */
    PAST_VALUES,
    ANY
  }

  private final List<List<String>> operands = new ArrayList<>();
  private final List<List<String>> flags = new ArrayList<>();
  private final List<String> absent = new ArrayList<>();

  CommandPattern(List<String> terms) {
    for (String term : terms) {
      if (term.startsWith("!")) {
        absent.addAll(alternatives(term.substring(1)));
      } else {
        (isFlag(term) ? flags : operands).add(alternatives(term));
      }
    }
  }

  /** Splits at each bar that no backslash escapes. */
  static List<String> alternatives(String term) {
    List<String> found = new ArrayList<>();
    int start = 0;
    for (int at = 0; at <= term.length(); at++) {
      if (at == term.length() || (term.charAt(at) == '|' && !term.startsWith("\\", at - 1))) {
        found.add(term.substring(start, at).replace("\\|", "|"));
        start = at + 1;
      }
    }
    return found;
  }

  int operandCount() {
    return operands.size();
  }

  /**
   * Whether the command fits.
   *
   * @param unknown the indexes of words that are taken to be whatever would fit
   */
  boolean matches(CommandArguments command, Order order, Set<Integer> unknown) {
    for (String term : absent) {
      if (isFlag(term) ? hasFlag(command, term) : hasOperand(command, term)) {
        return false;
      }
    }
    boolean anyFlag = !Collections.disjoint(unknown, command.operandIndexes());
    for (List<String> choices : flags) {
      boolean present = anyFlag;
      for (String choice : choices) {
        present = present || hasFlag(command, choice);
      }
      if (!present) {
        return false;
      }
    }
    return operandsFit(command, order, unknown);
  }

  private boolean operandsFit(CommandArguments command, Order order, Set<Integer> unknown) {
    List<Integer> given = command.operandIndexes();
    int next = 0;
    boolean skipping = false;
    for (List<String> choices : operands) {
      if (choices.get(0).equals("$")) {
        return next == given.size();
      }
      if (choices.get(0).equals("**")) {
        skipping = true;
        continue;
      }
      boolean found = false;
      while (!found && next < given.size()) {
        int index = given.get(next++);
        found = unknown.contains(index) || fits(choices, command.words().get(index));
        boolean maybeValue = order == Order.PAST_VALUES && isFlag(command.words().get(index - 1));
        if (!found && !skipping && order != Order.ANY && !maybeValue) {
          return false;
        }
      }
      if (!found) {
        return false;
      }
      skipping = false;
    }
    return true;
  }

  private static boolean fits(List<String> choices, String word) {
    for (String choice : choices) {
      if (Glob.matches(choice, word)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasOperand(CommandArguments command, String term) {
    for (int index : command.operandIndexes()) {
      if (Glob.matches(term, command.words().get(index))) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasFlag(CommandArguments command, String term) {
    int equals = term.indexOf('=');
    String name = equals < 0 ? term : term.substring(0, equals);
    String wanted = term.substring(equals + 1).toLowerCase(Locale.ROOT);
    for (CommandArguments.Flag flag : command.flags()) {
      String value = flag.value();
      if (Glob.matches(name, flag.name())
          && (equals < 0
              || (value != null && Glob.matches(wanted, value.toLowerCase(Locale.ROOT))))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isFlag(String term) {
    return term.length() > 1 && term.charAt(0) == '-';
  }
}
