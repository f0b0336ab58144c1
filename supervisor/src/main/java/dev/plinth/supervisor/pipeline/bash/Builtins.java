package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.catalogue.CommandArguments;
import java.util.List;
import java.util.Set;

/** The commands that only change the shell's own state. */
final class Builtins {
  private static final Set<String> INERT =
      Set.of(
          "set",
          "shopt",
          "shift",
          "exit",
          "return",
          "break",
          "continue",
          "wait",
          "umask",
          "ulimit",
          "dirs",
          "disown",
          "unalias",
          "times",
          "}");
  private static final Set<String> MOVING = Set.of("cd", "pushd", "popd");
  private static final Set<String> ASSIGNING =
      Set.of(
          "read",
          "readarray",
          "mapfile",
          "getopts",
          "let",
          "unset",
          "export",
          "declare",
          "typeset",
          "local",
          "readonly");

  private Builtins() {}

  static boolean covers(String name) {
    return INERT.contains(name) || MOVING.contains(name) || ASSIGNING.contains(name);
  }

  static void apply(List<Word> words, ShellState scope, ScriptAnalysis reading) {
    String name = words.get(0).text();
    CommandArguments arguments =
        new CommandArguments(
            Word.texts(words),
            name.equals("read") ? Set.of("-p", "-d", "-n", "-t", "-u") : Set.of());
    List<Word> operands = arguments.operandIndexes().stream().map(words::get).toList();
    if (name.equals("popd")) {
      scope.moveTo(Word.literal("-"));
    } else if (MOVING.contains(name)) {
      scope.moveTo(operands.isEmpty() ? scope.valueOf("HOME") : operands.get(0));
    } else if (ASSIGNING.contains(name)) {
      boolean declares = !name.startsWith("read") && !name.equals("unset");
      if ((declares && arguments.has("-n", "-i")) || arguments.has("-C")) {
        reading.unclear("it sets variables indirectly");
        scope.forgetValues();
      }
      for (Word operand : operands) {
        assign(name, operand, arguments.has("-x"), scope, reading);
      }
    }
  }

  private static void assign(
      String builtin, Word operand, boolean x, ShellState scope, ScriptAnalysis reading) {
    String known = operand.knownStart();
    String variable = known.substring(0, Expander.endOfName(known, 0));
    boolean exports = x || builtin.equals("export");
    if (known.contains("[") || (!operand.isFixed() && !known.contains("="))) {
      reading.unclear("it sets a variable whose name is not known");
      scope.forgetValues();
    }
    boolean keeps = exports && variable.equals(operand.text());
    scope.set(variable, keeps ? scope.valueOf(variable) : null, exports);
    if (builtin.equals("unset")) {
      scope.functions().remove(operand.text());
    }
  }
}
