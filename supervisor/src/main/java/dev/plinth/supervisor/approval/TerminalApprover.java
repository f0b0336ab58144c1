package dev.plinth.supervisor.approval;

import dev.plinth.profiles.HostSystem;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Palette;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Asks on the person's terminal, one prompt at a time however many calls share it. */
public final class TerminalApprover implements Approver, PromptQueue.Attendant {
  /** The end of the last prompt in line for each terminal that has one. */
  private static final Map<String, CompletableFuture<Boolean>> QUEUES = new ConcurrentHashMap<>();

  private static final String BELL = "\007";

  private final PersonTerminal terminal;
  private final boolean capable;
  private final Palette palette;
  private volatile @Nullable CompletableFuture<Boolean> showing;

  public TerminalApprover(PersonTerminal terminal, Map<String, String> environment) {
    this.terminal = terminal;
    // A Windows console is capable, and sets no TERM.
    String term =
        environment.getOrDefault("TERM", !HostSystem.WINDOWS.isCurrent() ? "" : "console");
    capable = !Set.of("", "dumb", "unknown").contains(term);
    palette = Palette.of(capable, environment);
  }

  @Override
  public CompletableFuture<Answer> ask(Prompt prompt) {
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    var unused = enqueue(prompt, answer, false).thenRun(() -> answer.complete(Answer.NOBODY));
    return answer;
  }

  @Override
  public boolean attend(PromptQueue.Pending pending) {
    return enqueue(pending.prompt(), pending.answer(), true).join();
  }

  @Override
  public boolean idle(BooleanSupplier due) {
    if (!capable || due.getAsBoolean()) {
      return true;
    }
    try (PersonTerminal.Dialogue dialogue = terminal.begin(true)) {
      while (!due.getAsBoolean()) {
        int key = dialogue.read(TerminalPrompt.GLANCE);
        if (key == PersonTerminal.Dialogue.END
            || (key >= 0 && TerminalPrompt.quits(Character.toString(key)))) {
          return false;
        }
      }
      return true;
    } catch (IOException inTheBackground) {
      return true;
    }
  }

  @Override
  public void awaitQuiet() {
    CompletableFuture<Boolean> mine = showing;
    if (mine != null) {
      mine.copy().completeOnTimeout(false, 2, TimeUnit.SECONDS).join();
    }
  }

  private CompletableFuture<Boolean> enqueue(
      Prompt prompt, CompletableFuture<Answer> answer, boolean mayLeave) {
    String id = terminal.id();
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    CompletableFuture<Boolean> before = QUEUES.put(id, turn);
    Runnable take =
        () -> {
          showing = turn;
          try {
            converse(prompt, answer, mayLeave);
          } finally {
            QUEUES.remove(id, turn);
            turn.complete(answer.isDone());
          }
        };
    if (before == null) {
      Background.run(take);
    } else {
      var unused = before.thenRunAsync(take, Background::run);
    }
    return turn;
  }

  private void converse(Prompt prompt, CompletableFuture<Answer> answer, boolean mayLeave) {
    if (answer.isDone()) {
      return;
    }
    Answer given;
    try (PersonTerminal.Dialogue dialogue = terminal.begin(capable)) {
      if (capable) {
        dialogue.write(BELL);
      }
      TerminalPrompt conversation = new TerminalPrompt(dialogue, prompt, answer, palette);
      given = capable ? conversation.byKey(mayLeave) : conversation.byLine();
    } catch (IOException e) {
      // The terminal is gone or belongs to another job, so nobody is there.
      return;
    }
    if (given != Answer.NOBODY) {
      answer.complete(given);
    }
  }
}
