package dev.plinth.supervisor.features.git.run;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Counts runs of gated git, to tell cheaply whether one of them had no other beside it. */
public final class RunCounter {
  private final AtomicLong started = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();

  /** Notes the start of a run. The result notes its end. */
  Runnable enter() {
    started.incrementAndGet();
    return ended::incrementAndGet;
  }

  /** The result says whether just one run has been under way since this was called. */
  public BooleanSupplier watch() {
    long before = ended.get();
    return () -> started.get() - before == 1;
  }
}
