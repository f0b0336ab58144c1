package dev.plinth.supervisor.features;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import java.util.concurrent.CompletableFuture;

/** The way to a call's caller and to the person. Safe from any thread, also for background jobs. */
public interface CallChannel {
  /** Tells the caller, the report and the ledger. Folds repeats and never blocks. */
  void deny(Denial denial);

  /** One line of advice on standard error and in the report. Folds repeats and never blocks. */
  void hint(String text);

  /**
   * Asks the person without blocking, and records the answer. Remembered answers and unattended
   * calls complete at once. A cancel also ends the call. The asker reports the denial after a no.
   */
  CompletableFuture<Answer> ask(Question question);

  /**
   * Whether the git gate's question was foreseen by its rule, and approved before the call ran. If
   * so, that is recorded as its answer.
   */
  default boolean approvedBeforehand(String rule, Question question) {
    return false;
  }
}
