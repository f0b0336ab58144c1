package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.supervisor.pipeline.windows.syntax.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A command's arguments, each with its role.
 *
 * @param complete whether every argument is one that the entry lists
 */
record Binding(List<Operand> operands, boolean complete) {
  /** {@code parameter} is the PowerShell parameter or the position that took it. */
  record Operand(Role role, String parameter, Token token) {}

  List<Token> all(Role role) {
    return operands.stream().filter(operand -> operand.role() == role).map(Operand::token).toList();
  }

  /** For cmd's own commands and for programs, whose options are patterns. */
  static Binding byPatterns(CommandEntry entry, List<Token> arguments, boolean dashes) {
    Binder binder = new Binder(entry);
    for (Iterator<Token> rest = arguments.iterator(); rest.hasNext(); ) {
      Token word = rest.next();
      // Slash options ignore case.
      String text =
          word.text().startsWith("/") ? word.text().toLowerCase(Locale.ROOT) : word.text();
      Role role =
          entry.options().entrySet().stream()
              .filter(option -> text.matches(option.getKey()))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse(null);
      if (role == Role.PATTERN) {
        binder.positions.remove("text");
      } else if (role != null && role.takesValue() && rest.hasNext()) {
        binder.operands.add(new Operand(role, text, rest.next()));
      } else if (role == null
          && (text.matches("/[^/\\\\]*|(/.)+") || (dashes && text.startsWith("-")))) {
        binder.complete = false;
      } else if (role == null) {
        // cmd would take a slash in a name for the start of a switch.
        binder.complete &= !text.startsWith("/") && (dashes || !text.contains("/"));
        binder.positional.add(List.of(word));
      }
    }
    return binder.finish();
  }

  /** For cmdlets, whose parameters may be abbreviated and may take lists. */
  static Binding byNames(CommandEntry entry, List<Token> arguments) {
    Binder binder = new Binder(entry);
    Deque<Token> rest = new ArrayDeque<>(arguments);
    while (!rest.isEmpty()) {
      if (rest.peek().kind() != Token.Kind.PARAMETER) {
        binder.complete &= !rest.peek().text().equals("--");
        binder.positional.add(list(rest));
        continue;
      }
      String written = rest.pop().text().substring(1);
      String parameter = binder.parameter(written.replace(":", ""));
      Role role = entry.options().getOrDefault(parameter, Role.TEXT);
      boolean valued =
          written.endsWith(":") || (role.takesValue() && !binder.mayBeSwitch(parameter));
      if (valued && !rest.isEmpty() && rest.peek().kind() != Token.Kind.PARAMETER) {
        list(rest).forEach(value -> binder.operands.add(new Operand(role, parameter, value)));
        binder.positions.remove(parameter);
      } else {
        binder.complete &= !valued;
      }
    }
    return binder.finish();
  }

  private static List<Token> list(Deque<Token> rest) {
    List<Token> members = new ArrayList<>(List.of(rest.pop()));
    while (!rest.isEmpty() && rest.peek().kind() == Token.Kind.LISTED) {
      members.add(rest.pop());
    }
    return members;
  }

  private static final class Binder {
    private static final Pattern COMMON_VALUED =
        Pattern.compile(
            "(?i)ErrorAction|EA|Encoding|ItemType|Type|Include|Exclude|Filter|Stream|InputObject|Uri");

    final CommandEntry entry;
    final List<String> positions;
    final List<List<Token>> positional = new ArrayList<>();
    final List<Operand> operands = new ArrayList<>();
    boolean complete = true;

    Binder(CommandEntry entry) {
      this.entry = entry;
      positions = new ArrayList<>(entry.positions());
    }

    /** The listed parameter that is meant, or else the word itself. */
    String parameter(String written) {
      String lower = written.toLowerCase(Locale.ROOT);
      String meant =
          lower.equals("lp")
                  || (lower.length() > 2
                      && ("literalpath".startsWith(lower) || "pspath".startsWith(lower)))
              ? "path"
              : lower;
      List<String> matches =
          entry.options().keySet().stream()
              .filter(name -> name.toLowerCase(Locale.ROOT).startsWith(meant))
              .sorted(Comparator.comparing(String::length))
              .toList();
      // An abbreviation may mean a parameter that is not listed, or a shorter alias of one.
      complete &=
          lower.matches("erroraction|ea")
              || (!matches.isEmpty()
                  && (matches.get(0).equalsIgnoreCase(meant)
                      || (matches.size() == 1
                          && !entry.roleOf(matches.get(0)).takesValue()
                          && lower.matches("r|re.+|fo.*"))));
      return matches.isEmpty() ? written : matches.get(0);
    }

    /**
     * What follows a parameter that is not listed counts as an operand, unless it is known not to
     * be.
     */
    boolean mayBeSwitch(String parameter) {
      return !entry.options().containsKey(parameter) && !COMMON_VALUED.matcher(parameter).matches();
    }

    Binding finish() {
      int last = positions.size() - 1;
      for (int i = 0; i < positional.size(); i++) {
        int place = i;
        if (last > 0 && positions.get(last - 1).endsWith("...")) {
          place = i > 0 && i == positional.size() - 1 ? last : Math.min(i, last - 1);
        } else if (i > last) {
          complete &= last >= 0 && positions.get(last).endsWith("...");
          place = last;
        }
        if (place >= 0) {
          String position = positions.get(place);
          positional
              .get(i)
              .forEach(value -> operands.add(new Operand(entry.roleOf(position), position, value)));
        }
      }
      return new Binding(operands, complete);
    }
  }
}
