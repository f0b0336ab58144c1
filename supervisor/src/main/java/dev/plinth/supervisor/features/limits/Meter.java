package dev.plinth.supervisor.features.limits;

import dev.plinth.profiles.HostSystem;
import dev.plinth.supervisor.sandbox.Termination;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures a tree of processes. */
interface Meter extends AutoCloseable {
  static Meter ofProcesses(Limits limits) {
    return HostSystem.LINUX.isCurrent() ? new ProcMeter(limits) : new OshiMeter(limits);
  }

  Reading read(List<Long> processIds);

  /** The tree is gone. */
  @Override
  default void close() {}

  /** What the tree uses, and the limit that it has hit, if any. */
  record Reading(Termination.Usage usage, Limits.@Nullable Breach breach) {
    static Reading of(Duration cpuTime, long memoryBytes, Limits limits) {
      boolean over = limits.memoryBytes() > 0 && memoryBytes > limits.memoryBytes();
      return new Reading(
          new Termination.Usage(cpuTime, memoryBytes), over ? limits.memory() : null);
    }
  }
}
