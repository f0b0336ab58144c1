package dev.plinth.supervisor.undo;

import dev.plinth.supervisor.host.Background;
import java.util.concurrent.CompletableFuture;

/**
 * Large commands are sealed after their caller has its result. Until that is done, further changes
 * wait, so that they are not taken for the earlier command's.
 */
final class Sealing {
  private static volatile CompletableFuture<Void> pending = CompletableFuture.completedFuture(null);

  private Sealing() {}

  static CompletableFuture<Void> pending() {
    return pending;
  }

  static synchronized void inBackground(Runnable task) {
    pending = pending.thenRunAsync(task, Background::run).exceptionally(failure -> null);
  }
}
