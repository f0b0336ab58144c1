package dev.plinth.supervisor.features.undo;

import dev.plinth.supervisor.base.Background;
import java.util.concurrent.CompletableFuture;

/**
 * Large commands are sealed after their caller has its result. Until that is done, further changes
 * wait, so that they are not taken for the earlier command's.
 */
final class PendingJournals {
  private static volatile CompletableFuture<Void> pending = CompletableFuture.completedFuture(null);

  private PendingJournals() {}

  static CompletableFuture<Void> pending() {
    return pending;
  }

  static synchronized void inBackground(Runnable task) {
    pending = pending.thenRunAsync(task, Background::run).exceptionally(failure -> null);
  }
}
