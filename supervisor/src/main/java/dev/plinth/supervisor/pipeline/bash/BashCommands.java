package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.pipeline.bash.CommandStep.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the words of one command into steps, looking through wrappers and inner shells. */
final class BashCommands {
  private static final Set<String> SHELLS =
      Set.of("sh", "bash", "dash", "zsh", "ksh", "ash", "mksh");
  private static final Set<String> ELEVATING = Set.of("sudo", "doas", "pkexec", "run0");
  private static final Set<String> SAME_SHELL = Set.of("command", "builtin", "time");
  private static final Set<String> FIND_ACTIONS = Set.of("-exec", "-execdir", "-ok", "-okdir");
  private static final String FRESH_TEMP = "/tmp/tmp.XXXXXXXXXX";
  private static final int MAX_WORDS = 100_000;

  private final ScriptAnalysis reading;

  /** Whether a shell found here gets its text as the caller wrote it, with no shell before it. */
  private final boolean outermost;

  BashCommands(ScriptAnalysis reading) {
    this(reading, false);
  }

  BashCommands(ScriptAnalysis reading, boolean outermost) {
    this.reading = reading;
    this.outermost = outermost;
  }

  /** Returns what the command prints, if that is known. */
  @Nullable Word run(List<Word> words, ShellState scope, @Nullable Word input) {
    if (words.isEmpty()) {
      return null;
    }
    if (words.size() > MAX_WORDS) {
      throw new TooComplexException("one of its commands has more than " + MAX_WORDS + " words");
    }
    reading.descend();
    reading.spend(words.size());
    Word output = dispatch(words, scope, input);
    reading.ascend();
    return output;
  }

  private @Nullable Word dispatch(List<Word> words, ShellState scope, @Nullable Word input) {
    Word first = words.get(0);
    String program = first.isLiteral() ? Words.programName(first.text()) : "";
    List<Word> rest = words.subList(1, words.size());
    Wrapper wrapper = Wrapper.named(program);
    if (first.isLiteral() && Builtins.covers(first.text())) {
      transparent(words, scope);
      Builtins.apply(words, scope, reading);
    } else if (wrapper != null) {
      unwrap(program, wrapper, words, scope, input);
    } else if (SHELLS.contains(program) || program.equals("su")) {
      shell(words, program.equals("su") ? scope.with(Trait.ELEVATED) : scope, input);
    } else if (program.equals("eval")) {
      transparent(words, scope);
      ShellState inside = scope.with(Trait.NESTED);
      inner(Word.joined(rest), inside, input);
      scope.merge(inside);
    } else if (program.equals("trap")) {
      transparent(words, scope);
      int action = !rest.isEmpty() && rest.get(0).text().equals("--") ? 1 : 0;
      if (rest.size() > action + 1 && !rest.get(action).text().startsWith("-")) {
        inner(rest.get(action), scope.copy(), null);
      }
    } else if (scope.functions().contains(first.text())) {
      transparent(words, scope);
      scope.forgetValues();
    } else {
      plain(program.equals("find") ? withoutActions(words, scope) : words, scope, input);
      if (program.equals("source") || program.equals(".") || program.isEmpty()) {
        scope.forgetValues();
      } else if (program.equals("printf") && rest.size() > 1 && rest.get(0).text().equals("-v")) {
        scope.set(rest.get(1).text(), null, false);
      }
      return Catalogue.isSystemProgram(first.text()) ? printed(program, rest, scope, input) : null;
    }
    return null;
  }

  private void plain(List<Word> words, ShellState scope, @Nullable Word input) {
    List<FileUse> files = FileOperands.of(words);
    CommandStep step =
        input == null ? scope.step(words, files) : scope.step(words, files, Trait.FED);
    boolean wipes = new DatabaseWipes(reading).foundIn(words, scope, input);
    reading.add(wipes ? step.withEffect(Effect.DATABASE) : step);
    reading.notePrinted(step, input);
  }

  /** A program of the workspace that merely has a wrapper's name is a command in its own right. */
  private void transparent(List<Word> words, ShellState scope) {
    reading.add(
        Catalogue.isSystemProgram(words.get(0).text())
            ? scope.step(words, List.of(), Trait.TRANSPARENT)
            : scope.step(words, List.of()));
  }

  private void inner(Word script, ShellState scope, @Nullable Word input) {
    if (!script.isFixed()) {
      reading.unclear("it runs text that is only put together later");
    }
    reading.script(script.text(), scope, input);
  }

  private void unwrap(
      String program, Wrapper wrapper, List<Word> words, ShellState scope, @Nullable Word input) {
    List<String> texts = Word.texts(words);
    int start = wrapper.innerStart(texts);
    CommandArguments own = new CommandArguments(texts.subList(0, start), wrapper.valued());
    ShellState inside =
        ELEVATING.contains(program)
            ? scope.with(Trait.ELEVATED)
            : SAME_SHELL.contains(program) ? scope : scope.copy();
    if (!program.equals("time")) {
      inside.functions().clear();
    }
    List<Word> command = new ArrayList<>(words.subList(start, words.size()));
    boolean assigns =
        program.equals("env") || program.equals("time") || ELEVATING.contains(program);
    while (assigns && !command.isEmpty() && command.get(0).knownStart().indexOf('=') > 0) {
      Word assignment = command.remove(0);
      int equals = assignment.text().indexOf('=');
      Word value = assignment.withText(assignment.text().substring(equals + 1));
      inside.set(assignment.text().substring(0, equals), value, true);
    }
    for (CommandArguments.Flag flag : own.flags()) {
      Word value = words.get(flag.index()).withText(Objects.requireNonNullElse(flag.value(), ""));
      switch (program + " " + flag.name()) {
        case "env -C", "env --chdir", "sudo -D", "sudo --chdir" -> inside.moveTo(value);
        case "time -o", "time --output", "strace -o", "ltrace -o" ->
            reading.add(scope.step(List.of(), List.of(new FileUse(FileUse.Kind.WRITE, value))));
        case "env -S", "env --split-string" -> {
          command.add(0, value);
          command = new ArrayList<>(List.of(Word.literal("eval"), Word.joined(command)));
        }
        case "command -v", "command -V" -> command.clear();
        default -> {}
      }
    }
    if (command.isEmpty() && !program.equals("exec")) {
      plain(words, scope, input);
      return;
    }
    transparent(words, scope);
    if (!words.subList(0, start).stream().allMatch(Word::isFixed)) {
      reading.unclear("the arguments of " + program + " are not known");
    }
    if (program.equals("xargs")) {
      run(fedByXargs(command, own), inside, null);
    } else if (program.equals("watch") || (program.equals("flock") && texts.contains("-c"))) {
      inner(Word.joined(command), inside.child().with(Trait.NESTED), input);
    } else {
      // The grammar takes what follows the keyword time for words, even a brace or a bang.
      boolean grouped = program.equals("time") && Set.of("{", "!").contains(command.get(0).text());
      run(command.subList(grouped ? 1 : 0, command.size()), inside, input);
    }
  }

  private static List<Word> fedByXargs(List<Word> command, CommandArguments own) {
    List<CommandArguments.Flag> replacing = own.find("-I", "-J", "-i", "--replace");
    if (!replacing.isEmpty()) {
      return filled(command, Objects.requireNonNullElse(replacing.get(0).value(), "{}"));
    }
    List<Word> words = new ArrayList<>(command);
    words.add(Word.gap("..."));
    return words;
  }

  private static List<Word> filled(List<Word> command, String mark) {
    return command.stream()
        .map(
            word ->
                word.text().contains(mark)
                    ? Word.unknown(word.text().replace(mark, Word.GAP + mark))
                    : word)
        .toList();
  }

  /** Reads the commands that find runs, and returns the search alone. */
  private List<Word> withoutActions(List<Word> words, ShellState scope) {
    List<Word> search = new ArrayList<>();
    for (int at = 0; at < words.size(); at++) {
      String action = words.get(at).text();
      if (!FIND_ACTIONS.contains(action)) {
        search.add(words.get(at));
        continue;
      }
      int start = ++at;
      while (at < words.size() && !endsAction(words, at)) {
        at++;
      }
      ShellState inside = scope.child();
      if (action.endsWith("dir")) {
        inside.moveTo(null);
      }
      new BashCommands(reading).run(filled(words.subList(start, at), "{}"), inside, null);
    }
    if (search.size() < words.size()) {
      transparent(words, scope);
    }
    return search;
  }

  private static boolean endsAction(List<Word> words, int at) {
    String text = words.get(at).text();
    return text.equals(";") || (text.equals("+") && words.get(at - 1).text().equals("{}"));
  }

  private void shell(List<Word> words, ShellState scope, @Nullable Word input) {
    List<String> texts = Word.texts(words);
    texts.replaceAll(text -> text.matches("\\+[a-zA-Z]+") ? "-" + text.substring(1) : text);
    boolean su = Words.programName(texts.get(0)).equals("su");
    Set<String> valued = su ? Set.of("-c", "-s") : Set.of("-o", "-O", "--rcfile", "--init-file");
    List<Integer> operands = new CommandArguments(texts, valued).operandIndexes();
    int first = operands.isEmpty() || su ? words.size() : operands.get(0);
    CommandArguments own = new CommandArguments(texts.subList(0, first), valued);
    Word script = null;
    if (own.has("-c")) {
      int at = su ? own.find("-c").get(0).index() : first;
      script = at < words.size() ? words.get(at) : null;
    } else if (first == words.size()
        || own.has("-s")
        || Set.of("-", "/dev/stdin").contains(texts.get(first))) {
      script = input != null && !input.knownStart().isEmpty() ? input : null;
    }
    if (own.has("-n") && !su && !words.stream().anyMatch(word -> word.text().startsWith("+"))) {
      reading.add(scope.step(words, List.of()).withEffect(Effect.ROUTINE));
    } else if (script == null) {
      plain(words, scope, input);
    } else {
      transparent(words, scope);
      if (own.has("--rcfile", "--init-file")) {
        reading.unclear("it gives a shell another startup file");
      }
      ShellState inside = outermost ? scope.child() : scope.child().with(Trait.NESTED);
      for (int at = first + 1; own.has("-c") && at < words.size() && at <= first + 10; at++) {
        inside.set(
            String.valueOf(at - first - 1),
            script.text().contains("shift") ? null : words.get(at),
            false);
      }
      inner(script, inside, own.has("-c") ? input : null);
    }
  }

  private static @Nullable Word printed(
      String program, List<Word> arguments, ShellState scope, @Nullable Word input) {
    List<String> texts = Word.texts(arguments);
    boolean flagged = !texts.isEmpty() && texts.get(0).startsWith("-");
    return switch (program) {
      case "pwd" -> scope.valueOf("PWD");
      case "cat" -> arguments.isEmpty() ? input : null;
      case "echo" -> flagged ? null : Word.joined(arguments);
      case "printf" ->
          arguments.size() == 1 && !texts.get(0).contains("%")
              ? arguments.get(0).withText(AnsiEscapes.decode(texts.get(0)))
              : null;
      case "which" -> arguments.size() == 1 && !flagged ? arguments.get(0) : null;
      case "mktemp" ->
          Word.literal("/tmp").equals(scope.valueOf("TMPDIR"))
                  && (texts.contains("-t")
                      || texts.stream()
                          .allMatch(
                              text -> text.matches("-[dqu]+|--directory|--suffix=.*|/tmp/[^/]*")))
              ? Word.literal(FRESH_TEMP)
              : null;
      default -> null;
    };
  }
}
