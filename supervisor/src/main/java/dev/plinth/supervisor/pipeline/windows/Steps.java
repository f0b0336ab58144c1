package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.base.windows.ProgramSearch;
import dev.plinth.supervisor.pipeline.bash.Analysis;
import dev.plinth.supervisor.pipeline.bash.BashReader;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.FileUse;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.bash.Word;
import dev.plinth.supervisor.pipeline.windows.syntax.Statement;
import dev.plinth.supervisor.pipeline.windows.syntax.Token;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one call, each with its class. Only commands.toml can make a step a safe read: the
 * general catalogue counts on containment for a wrong entry to cost nothing.
 */
final class Steps {
  private static final int MAX_STEPS = 2_000;

  private final Surroundings surroundings;
  private final List<CommandStep> steps = new ArrayList<>();
  private final Set<String> doubts = new LinkedHashSet<>();
  private final List<String> innerTexts = new ArrayList<>();
  private @Nullable String unwrapped;
  private int unwrappedDepth;

  Steps(Surroundings surroundings) {
    this.surroundings = surroundings;
  }

  /** A shell that does nothing but run a text is shown as that text. Encoded text is spelt out. */
  Analysis finish(String written) {
    String shown = unwrapped == null ? written : unwrapped;
    for (String inner : innerTexts) {
      shown += shown.contains(inner) ? "" : "\n  which runs: " + inner;
    }
    return new Analysis(shown, List.copyOf(steps), List.copyOf(doubts));
  }

  int count() {
    return steps.size();
  }

  void doubt(String clause) {
    doubts.add(clause);
  }

  void redirections(Statement statement, boolean powerShell, StatementContext place) {
    Targets targets = new Targets(place, powerShell);
    statement.reads().forEach(file -> targets.add(FileUse.Kind.READ, file));
    statement.writes().forEach(file -> targets.add(FileUse.Kind.WRITE, file));
    if (!targets.certain()) {
      doubt("it redirects to or from something other than a plain file");
    }
    if (!targets.uses().isEmpty()) {
      add(
          List.of(),
          targets.uses(),
          statement.writes().isEmpty() ? Effect.SAFE_READ : Effect.WRITE,
          false,
          place);
    }
  }

  /** A command of cmd or a cmdlet. {@code fed} if its input may name files. */
  void own(
      CommandEntry entry,
      Binding binding,
      Statement statement,
      boolean powerShell,
      boolean fed,
      StatementContext place) {
    List<Word> words = new ArrayList<>(words(statement.words()));
    if (!powerShell && !entry.positions().isEmpty()) {
      // So that a grant for del "a,b" does not cover del a,b.
      words.subList(1, words.size()).clear();
      words.addAll(words(statement.operands()));
    }
    if (!words.get(0).text().equals(entry.name())) {
      // Deny and ask rules see the alias too.
      add(List.copyOf(words), List.of(), Effect.SAFE_READ, true, place);
      if (words.get(0).text().matches("(?s)[A-Za-z]+|.*-.*|[?%]")) {
        words.set(0, Word.literal(entry.name()));
      }
    }
    Targets targets = new Targets(place, powerShell);
    targets.add(entry, binding);
    boolean open =
        !binding.complete()
            || !targets.certain()
            || (fed && Stream.of(Role.values()).anyMatch(role -> role.isPath() && entry.has(role)));
    Effect effect =
        entry.safe() && !open
            ? Effect.SAFE_READ
            : targets.uses().stream().anyMatch(FileUse::changes) ? Effect.CHANGE : Effect.UNKNOWN;
    if (open && Stream.of(Role.values()).anyMatch(role -> role.removes() && entry.has(role))) {
      effect = Effect.DELETE;
    }

    add(
        words,
        targets.uses(),
        WindowsCommands.effectOf(String.join(" ", Word.texts(words)), effect),
        false,
        place);
  }

  /** {@code text} is null if the shell runs a file or its input. */
  void shell(Statement statement, @Nullable String text, boolean plain, StatementContext place) {
    boolean transparent = plain && text != null;
    boolean first =
        steps.stream().allMatch(step -> step.is(CommandStep.Trait.TRANSPARENT))
            && doubts.isEmpty()
            && place.depth() == unwrappedDepth;
    add(
        words(statement.words()),
        List.of(),
        transparent ? Effect.SAFE_READ : Effect.UNKNOWN,
        transparent,
        place);
    if (text != null) {
      innerTexts.add(text);
    }
    if (transparent && first) {
      unwrapped = text;
      unwrappedDepth = place.depth() + 1;
    } else if (!transparent
        && (text != null
            || statement.words().stream()
                .noneMatch(word -> word.text().matches("(?is).*\\.ps1")))) {
      doubt("it starts a shell in a way that hides what that runs");
    }
  }

  /** Quotation marks that changed on the way to a shell can widen a delete to anything. */
  void distrustDeletesFrom(int first) {
    for (int i = first; i < steps.size(); i++) {
      if (steps.get(i).files().stream()
          .anyMatch(
              use -> use.kind() == FileUse.Kind.DELETE_TREE || use.kind() == FileUse.Kind.DELETE)) {
        steps.set(i, steps.get(i).withEffect(Effect.DELETE));
      }
    }
  }

  /** {@code intact} if the program receives exactly the statement's words. */
  void program(Statement statement, boolean searchesHere, boolean intact, StatementContext place) {
    List<Word> words = words(statement.words());
    String word = words.get(0).text();
    String name = ProgramSearch.plainName(word);
    if (searchesHere
        && !ProgramSearch.isPath(word)
        && place.mayBeHere(word)
        && place.search().find(word, place.search().shellEndings()) != null) {
      doubt("cmd would run the " + name + " in the current folder, not the installed one");
    }
    CommandEntry sub =
        words.size() > 1 ? WindowsCommands.PROGRAMS.find(name + " " + words.get(1).text()) : null;
    CommandEntry entry = sub != null ? sub : WindowsCommands.PROGRAMS.find(name);
    Targets targets = new Targets(place, false);
    if (entry != null) {
      Binding binding =
          Binding.byPatterns(
              entry, statement.words().subList(sub == null ? 1 : 2, words.size()), true);
      targets.add(entry, binding);
      // With no file, a search reads the whole folder.
      boolean bounded =
          !entry.has(Role.READ)
              || !binding.all(Role.READ).isEmpty()
              || statement.link() == Statement.Link.PIPED;
      if (entry.safe()
          && intact
          && bounded
          && binding.complete()
          && targets.certain()
          && place.isInstalled(word, searchesHere)
          && (!name.equals("git") || place.isPlainRepository())) {
        add(words, targets.uses(), Effect.SAFE_READ, false, place);
        return;
      }
    }
    Effect effect =
        WindowsCommands.effectOf(
            name + " " + String.join(" ", Word.texts(words.subList(1, words.size()))),
            Effect.UNKNOWN);
    add(words, targets.uses(), effect, false, place);
    general(words, name, place);
  }

  /** Adds what the reader of POSIX commands knows: the files of rm or tee, the text of bash -c. */
  private void general(List<Word> words, String name, StatementContext place) {
    List<Word> plain = new ArrayList<>(words);
    plain.set(0, words.get(0).isLiteral() ? Word.literal(name) : words.get(0));
    int own = steps.size() - 1;
    Analysis analysis = new BashReader().words(plain, place.directory(), surroundings);
    doubts.addAll(analysis.unclear());
    for (CommandStep step : analysis.steps()) {
      CommandStep mine = steps.get(own);
      if (step.words().equals(plain) && mine.program().equals(name)) {
        steps.set(
            own,
            new CommandStep(
                words,
                step.variables(),
                mine.directory(),
                Stream.concat(mine.files().stream(), step.files().stream()).toList(),
                mine.traits(),
                mine.effect()));
      } else {
        steps.add(
            step.withEffect(
                Effect.UNKNOWN.orGraver(
                    Objects.requireNonNullElse(step.effect(), Effect.UNKNOWN))));
      }
    }
  }

  private void add(
      List<Word> words,
      List<FileUse> files,
      Effect effect,
      boolean transparent,
      StatementContext place) {
    if (steps.size() > MAX_STEPS) {
      throw new TooComplexException("it holds more than " + MAX_STEPS + " commands");
    }
    if (place.depth() < unwrappedDepth) {
      // It stands beside the shell, which is therefore more than a wrapper.
      unwrapped = null;
    }
    Set<CommandStep.Trait> traits = EnumSet.noneOf(CommandStep.Trait.class);
    if (transparent) {
      traits.add(CommandStep.Trait.TRANSPARENT);
    }
    if (place.depth() > 0) {
      traits.add(CommandStep.Trait.NESTED);
    }
    // The files are absolute, but the pipeline judges them only for a step with a folder.
    Path directory = files.isEmpty() ? place.directory() : Path.of(place.directories().get(0));
    steps.add(new CommandStep(words, List.of(), directory, files, traits, effect));
  }

  private static List<Word> words(List<Token> tokens) {
    return tokens.stream()
        .map(token -> token.known() ? Word.literal(token.text()) : Word.unknown(token.text()))
        .toList();
  }
}
