package dev.plinth.supervisor.features.limits;

import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Termination;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Measures a call's processes until they are gone, and ends the call at a limit. */
final class Watchdog implements AutoCloseable {
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(25);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

  /** Keeps the watchdog to about a twentieth of a core. */
  private static final int PAUSE_PER_LOOK = 20;

  private final Limits limits;
  private final Meter meter;
  private final Consumer<Limits.Breach> end;
  private final Consumer<Termination.Usage> usage;
  private final List<Running> trees = new CopyOnWriteArrayList<>();
  private final AtomicBoolean watching = new AtomicBoolean();
  private boolean closed;

  Watchdog(
      Limits limits, Meter meter, Consumer<Limits.Breach> end, Consumer<Termination.Usage> usage) {
    this.limits = limits;
    this.meter = meter;
    this.end = end;
    this.usage = usage;
  }

  void watch(Running tree) {
    trees.add(tree);
    if (!watching.getAndSet(true)) {
      var unused = Background.after(SHORTEST_PAUSE, this::patrol);
    }
  }

  /** Takes one reading, and returns whether more are needed. */
  synchronized boolean measure() {
    if (closed) {
      return false;
    }
    trees.removeIf(tree -> tree.treeGone().isDone());
    List<Long> ids = trees.stream().flatMap(tree -> tree.processIds().stream()).toList();
    if (limits.processes() > 0 && ids.size() > limits.processes()) {
      // Before the reading, since a storm grows while that is taken.
      end.accept(limits.tooManyProcesses());
    }
    Meter.Reading reading = meter.read(ids);
    usage.accept(reading.usage());
    if (reading.breach() != null) {
      end.accept(reading.breach());
    }
    return true;
  }

  /** The last reading comes first: a cgroup knows what happened only while it exists. */
  @Override
  public synchronized void close() {
    measure();
    closed = true;
    meter.close();
  }

  private void patrol() {
    long start = System.nanoTime();
    boolean again = true;
    try {
      again = measure();
    } finally {
      // One failed reading must not lift the limits.
      if (again) {
        long pause =
            Math.max(SHORTEST_PAUSE.toNanos(), PAUSE_PER_LOOK * (System.nanoTime() - start));
        var unused =
            Background.after(
                Duration.ofNanos(Math.min(pause, LONGEST_PAUSE.toNanos())), this::patrol);
      }
    }
  }
}
