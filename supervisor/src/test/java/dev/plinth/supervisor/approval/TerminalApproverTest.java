package dev.plinth.supervisor.approval;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TerminalApproverTest {
  private static final Question QUESTION =
      Question.of("sh", "make", "ask mode asks", "routine")
          .remembered(Question.Memory.CHOSEN, List.of(new Grant("sh", "make")));

  @ParameterizedTest
  @CsvSource({"y,ONCE", "s,SESSION", "e,SESSION_SHELL", "a,ALWAYS", "n,NO", "d,NO_FOR_SESSION"})
  void eachKeyGivesItsAnswer(String key, Answer expected) {
    assertThat(answer(new Screen(key), "xterm", QUESTION)).isEqualTo(expected);
  }

  @Test
  void arrowKeysAndPastedTextAnswerNothing() {
    Screen screen = new Screen("\033[A", "yarn install\n", "\r", "q", "n");
    assertThat(answer(screen, "xterm", QUESTION)).isEqualTo(Answer.NO);
  }

  @Test
  void aQuestionThatIsAlwaysAskedTakesNoLastingApproval() {
    Question always = Question.of("sh", "npm publish", "it publishes", "publish");
    assertThat(answer(new Screen("s", "a", "e", "\033"), "xterm", always)).isEqualTo(Answer.CANCEL);
  }

  @ParameterizedTest
  @CsvSource({"y,ONCE", "YES,ONCE", "'',NO", "yep,NO", "a,NO", "y y,NO"})
  void withoutACapableTerminalOnlyYesGrants(String line, Answer expected) {
    Screen screen = new Screen(line + "\n");
    assertThat(answer(screen, "dumb", QUESTION)).isEqualTo(expected);
    assertThat(screen.shown.toString()).endsWith("[y/N] ").doesNotContain("\033");
  }

  @Test
  void aCommandCannotDrawOnTheCard() {
    Screen screen = new Screen("n");
    answer(
        screen, "xterm", Question.of("sh", "ls\033[2K\r\u202Ex\n  reason   safe", "why", "other"));
    assertThat(screen.shown.toString())
        .contains("| ls\\x1b[2K\\r\\u{202e}x\n", "|   reason   safe")
        .doesNotContain("\033", "\r");
  }

  @Test
  void aLongCommandShowsBothEndsAndAllOfItOnRequest() {
    String script =
        IntStream.range(0, 500).mapToObj(i -> "step" + i).collect(Collectors.joining("\n"));
    Question question = Question.of("sh", script, "why", "other");
    Screen brief = new Screen("n");
    answer(brief, "xterm", question);
    assertThat(brief.shown.toString())
        .contains("step0", "step499", "more lines not shown", "[v]")
        .doesNotContain("step250");
    assertThat(brief.shown.toString().lines().count()).isLessThanOrEqualTo(24);
    Screen whole = new Screen("v", "n");
    answer(whole, "xterm", question);
    assertThat(whole.shown.toString()).contains("step250");
  }

  @Test
  void anEditIsShownAsADiff() {
    Screen screen = new Screen("y");
    Question.Edit edit = new Question.Edit("A.java", "int a;\n", "int b;\n");
    answer(screen, "xterm", Question.of("write", "A.java", "why", "edit").withEdit(edit));
    assertThat(screen.shown.toString()).contains("-int a;", "+int b;");
  }

  @Test
  void promptsOnOneTerminalTakeTurns() {
    Screen screen = new Screen("y", "n", "d");
    List<CompletableFuture<Answer>> answers =
        Stream.generate(() -> ask(screen, "xterm", QUESTION)).limit(3).toList();
    assertThat(answers.stream().map(CompletableFuture::join))
        .containsExactly(Answer.ONCE, Answer.NO, Answer.NO_FOR_SESSION);
  }

  @Test
  void aTerminalThatHangsUpIsNobody() {
    assertThat(answer(new Screen(), "xterm", QUESTION)).isEqualTo(Answer.NOBODY);
  }

  private static Answer answer(Screen screen, String term, Question question) {
    return ask(screen, term, question).join();
  }

  private static CompletableFuture<Answer> ask(Screen screen, String term, Question question) {
    Prompt prompt =
        new Prompt(
            "s", "c", Path.of("work"), null, question, SessionGrants.choices(question, true));
    return new TerminalApprover(screen, Map.of("TERM", term, "NO_COLOR", "1")).ask(prompt);
  }

  /** Delivers bursts of keys with a pause after each, then hangs up. */
  private static final class Screen implements PersonTerminal, PersonTerminal.Dialogue {
    private final String id = UUID.randomUUID().toString();
    private final StringBuilder shown = new StringBuilder();
    private final Deque<Integer> keys = new ArrayDeque<>();
    private final AtomicBoolean held = new AtomicBoolean();

    Screen(String... bursts) {
      for (String burst : bursts) {
        burst.chars().forEach(keys::add);
        keys.add(NOTHING_YET);
      }
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public Dialogue begin(boolean singleKeys) {
      assertThat(held.getAndSet(true)).isFalse();
      return this;
    }

    @Override
    public int columns() {
      return 80;
    }

    @Override
    public int rows() {
      return 24;
    }

    @Override
    public void write(String text) {
      shown.append(text);
    }

    @Override
    public int read(Duration wait) {
      return keys.isEmpty() ? END : keys.remove();
    }

    @Override
    public void close() {
      held.set(false);
    }
  }
}
