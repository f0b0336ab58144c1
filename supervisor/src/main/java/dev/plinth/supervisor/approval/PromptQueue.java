package dev.plinth.supervisor.approval;

import dev.plinth.supervisor.base.Background;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The prompts that await an answer, and the {@code plinth approve} commands that attend to them.
 */
public final class PromptQueue {
  /** Beyond this, a new prompt is denied at once. */
  private static final int MAX_PENDING = 256;

  /** A prompt, and where its answer goes. The first answer counts. */
  public record Pending(Prompt prompt, CompletableFuture<Answer> answer) {}

  /** Someone at {@code plinth approve}. Each method returns false if they have left. */
  public interface Attendant {
    boolean attend(Pending pending);

    /** Passes the time until {@code due}. It may return sooner. */
    boolean idle(BooleanSupplier due);
  }

  private final List<Pending> pending = new ArrayList<>();
  private int attendants;

  /**
   * Puts a prompt to the person. Someone at {@code plinth approve} comes before the caller's own
   * way of asking, since they are there because an agent owns the caller's terminal.
   */
  public CompletableFuture<Answer> put(Prompt prompt, Approver own, Duration expiry) {
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    Pending entry = new Pending(prompt, answer);
    boolean attended;
    synchronized (this) {
      if (pending.size() >= MAX_PENDING) {
        return CompletableFuture.completedFuture(Answer.NOBODY);
      }
      attended = attendants > 0;
      pending.add(entry);
      notifyAll();
    }
    Future<?> timer = Background.after(expiry, () -> answer.complete(Answer.EXPIRED));
    CompletableFuture<Answer> asked = attended ? new CompletableFuture<>() : ask(own, prompt);
    var unusedOwn =
        asked.whenComplete(
            (given, failure) -> {
              if (given != null && given != Answer.NOBODY) {
                answer.complete(given);
              } else if (!isAttended()) {
                answer.complete(Answer.NOBODY);
              }
            });
    var unusedEnd =
        answer.whenComplete(
            (given, failure) -> {
              timer.cancel(false);
              remove(entry);
              asked.complete(given == null ? Answer.CANCEL : given);
            });
    return answer;
  }

  public synchronized boolean isAttended() {
    return attendants > 0;
  }

  /** Oldest first. */
  public synchronized List<Pending> pending() {
    return List.copyOf(pending);
  }

  /**
   * Hands each prompt to the attendant until it leaves, by returning false or by {@code gone}. What
   * it leaves unanswered stays pending.
   */
  public void attend(Runnable ready, Attendant attendant, CompletableFuture<?> gone)
      throws InterruptedException {
    var unused = gone.thenRun(this::wake);
    synchronized (this) {
      attendants++;
    }
    try {
      ready.run();
      while (attendant.idle(() -> gone.isDone() || oldestUnanswered() != null)) {
        Pending next = next(gone);
        if (next == null || !attendant.attend(next)) {
          return;
        }
      }
    } finally {
      synchronized (this) {
        attendants--;
      }
    }
  }

  private synchronized @Nullable Pending next(CompletableFuture<?> gone)
      throws InterruptedException {
    while (!gone.isDone()) {
      Pending entry = oldestUnanswered();
      if (entry != null) {
        return entry;
      }
      wait();
    }
    return null;
  }

  private synchronized @Nullable Pending oldestUnanswered() {
    return pending.stream().filter(entry -> !entry.answer().isDone()).findFirst().orElse(null);
  }

  private static CompletableFuture<Answer> ask(Approver approver, Prompt prompt) {
    try {
      return approver.ask(prompt);
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private synchronized void wake() {
    notifyAll();
  }

  private synchronized void remove(Pending entry) {
    pending.remove(entry);
  }
}
