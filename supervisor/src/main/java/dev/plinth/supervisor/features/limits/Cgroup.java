package dev.plinth.supervisor.features.limits;

import dev.plinth.supervisor.sandbox.Termination;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One call's cgroup v2, in which the kernel itself holds the limits. */
record Cgroup(Path directory, Limits limits, Meter fallback) implements Meter {
  /** The kernel counts threads. It is a backstop here, and the watchdog counts processes. */
  private static final long THREADS_PER_PROCESS = 16;

  private static final long LEAST_TASKS = 1024;
  static final long MAX_TASKS = 1 << 22;

  /** Empty if the kernel refuses any step; the watchdog then stands in. */
  static Optional<Cgroup> create(Path parent, String callId, Limits limits, long mostTasks) {
    Cgroup cgroup =
        new Cgroup(parent.resolve("plinth-" + callId), limits, Meter.ofProcesses(limits));
    try {
      Files.createDirectory(cgroup.directory);
      if (limits.memoryBytes() > 0) {
        cgroup.set("memory.max", limits.memoryBytes());
        cgroup.set("memory.oom.group", 1);
        if (Files.exists(cgroup.directory.resolve("memory.swap.max"))) {
          cgroup.set("memory.swap.max", 0);
        }
      }
      cgroup.set("pids.max", Math.min(tasksFor(limits), mostTasks));
      return Optional.of(cgroup);
    } catch (IOException e) {
      cgroup.close();
      return Optional.empty();
    }
  }

  @Override
  public Reading read(List<Long> processIds) {
    long microseconds = KernelFiles.sum(text("cpu.stat"), "usage_usec ");
    if (microseconds == 0) {
      // Nothing has run here, so the command may have failed to join.
      return fallback.read(processIds);
    }
    Termination.Usage usage =
        new Termination.Usage(
            Duration.ofNanos(1000 * microseconds),
            Math.max(
                KernelFiles.leadingNumber(text("memory.peak")),
                KernelFiles.leadingNumber(text("memory.current"))));
    // "oom" counts this cgroup's own limit; "oom_kill" would count the whole machine's too.
    if (limits.memoryBytes() > 0 && KernelFiles.sum(text("memory.events"), "oom ") > 0) {
      return new Reading(usage, limits.memory());
    }
    if (limits.processes() == 0 || KernelFiles.sum(text("pids.events"), "max ") == 0) {
      return new Reading(usage, null);
    }
    long allowed = KernelFiles.leadingNumber(text("pids.max"));
    return new Reading(
        usage,
        allowed < tasksFor(limits) ? Limits.tooManyTasks(allowed) : limits.tooManyProcesses());
  }

  @Override
  public void close() {
    // An empty cgroup that stays behind holds nothing, and goes with the scope.
    var unused = directory.toFile().delete();
  }

  private static long tasksFor(Limits limits) {
    long tasks = Math.min(limits.processes(), MAX_TASKS) * THREADS_PER_PROCESS;
    return tasks > 0 ? Math.max(LEAST_TASKS, tasks) : MAX_TASKS;
  }

  private void set(String name, long value) throws IOException {
    Files.writeString(directory.resolve(name), Long.toString(value));
  }

  private String text(String name) {
    return KernelFiles.text(directory.resolve(name));
  }
}
