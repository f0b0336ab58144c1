package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.rules.Words;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects what one call would do, through all the shells that it starts, within fixed limits. */
final class ScriptAnalysis {
  static final int MAX_LENGTH = 256 * 1024;
  private static final int MAX_STEPS = 5_000;
  private static final int MAX_DEPTH = 400;
  private static final long MAX_EFFORT = 8L * MAX_LENGTH;
  private static final int EFFORT_OF_A_PARSE = 1_000;

  private static final Set<String> KEYWORDS =
      Set.of(
          "if",
          "then",
          "else",
          "elif",
          "fi",
          "for",
          "while",
          "until",
          "do",
          "done",
          "case",
          "esac",
          "select",
          "function");

  private final List<String> piped = new ArrayList<>();
  private Set<CommandStep> steps = new LinkedHashSet<>();
  private Set<String> unclear = new LinkedHashSet<>();
  private int pipelines;
  private long effort;
  private int depth;

  /** Reads shell text. Returns what it prints, if that is known. */
  @Nullable Word script(String text, ShellState scope, @Nullable Word input) {
    if (text.length() > MAX_LENGTH) {
      throw new TooComplexException("it is longer than " + MAX_LENGTH / 1024 + " KiB");
    }
    spend(EFFORT_OF_A_PARSE + text.length());
    if (isPlain(text)) {
      List<String> words = Words.split(text);
      if (words.isEmpty() || !(KEYWORDS.contains(words.get(0)) || words.get(0).contains("="))) {
        return new BashCommands(this).run(Word.literals(words), scope, input);
      }
    }
    SyntaxTree tree = new SyntaxTree(text);
    if (tree.isFaulty()) {
      unclear("part of it does not parse as bash");
    }
    return new Statements(this, tree).walk(tree.root(), scope, input);
  }

  /** Bare words need no parser, and so spare a new supervisor the loading of one. */
  private static boolean isPlain(String text) {
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c >= 0x80 || !(Character.isLetterOrDigit(c) || " _-+=/.,:@".indexOf(c) >= 0)) {
        return false;
      }
    }
    return true;
  }

  void add(CommandStep step) {
    if (steps.add(step) && steps.size() > MAX_STEPS) {
      throw new TooComplexException("it has more than " + MAX_STEPS + " commands");
    }
  }

  /** The steps of something that is read within the same limits, and is no part of the result. */
  Set<CommandStep> aside(Runnable read) {
    Set<CommandStep> outerSteps = steps;
    Set<String> outerUnclear = unclear;
    steps = new LinkedHashSet<>();
    unclear = new LinkedHashSet<>();
    read.run();
    Set<CommandStep> found = steps;
    steps = outerSteps;
    unclear = outerUnclear;
    return found;
  }

  void enterPipeline() {
    pipelines++;
  }

  void leavePipeline() {
    if (--pipelines == 0) {
      piped.clear();
    }
  }

  /**
   * Remembers the text that a step puts into a pipeline, even where its exact output is unknown.
   */
  void notePrinted(CommandStep step, @Nullable Word input) {
    if (pipelines == 0) {
      return;
    }
    if (step.program().equals("echo") || step.program().equals("printf")) {
      List<String> texts = Word.texts(step.words().subList(1, step.words().size()));
      texts.removeIf(text -> text.matches("-[neE]+"));
      piped.add(AnsiEscapes.decode(String.join(" ", texts)));
    } else if (input != null && !input.knownStart().isEmpty()) {
      piped.add(input.text());
    }
  }

  /** What earlier commands of the present pipeline are seen to put into it. */
  List<String> piped() {
    return piped;
  }

  void unclear(String reason) {
    unclear.add(reason);
  }

  /** Bounds the work of loops, expansions and inner shells, which multiply. */
  void spend(int characters) {
    effort += characters;
    if (effort > MAX_EFFORT) {
      throw new TooComplexException("it expands to more than Plinth can judge");
    }
  }

  /** Bounds the stack. Pair it with {@link #ascend}. */
  void descend() {
    spend(8);
    if (++depth > MAX_DEPTH) {
      throw new TooComplexException("it nests too deeply");
    }
  }

  void ascend() {
    depth--;
  }

  Analysis finish(String shown) {
    return new Analysis(shown, List.copyOf(steps), List.copyOf(unclear));
  }
}
