package dev.plinth.platform.support;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Blocking work beside a test. The common pool would queue it: it may have only one thread. */
public final class Concurrently {
  private Concurrently() {}

  public static <T> CompletableFuture<T> get(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
  }
}
