package dev.plinth.supervisor.features.limits;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Adds up processes from /proc. Pages that the kernel can drop and read again do not count. */
record ProcMeter(Limits limits) implements Meter {
  private static final long MILLIS_PER_TICK = 10;

  /** Of the fields after the name: utime, stime, and the same of children that were waited for. */
  private static final int FIRST_TIME_FIELD = 11;

  private static final int TIME_FIELDS = 4;

  @Override
  public Reading read(List<Long> processIds) {
    long ticks = 0;
    long bytes = 0;
    for (long id : processIds) {
      ticks += ticks(id);
      bytes += resident(id);
    }
    if (limits.memoryBytes() > 0 && bytes > limits.memoryBytes()) {
      // Forked workers share most of their pages. Counting each once is slow, so it waits till now.
      bytes = processIds.stream().mapToLong(ProcMeter::proportional).sum();
    }
    return Reading.of(Duration.ofMillis(ticks * MILLIS_PER_TICK), bytes, limits);
  }

  private static long ticks(long id) {
    String stat = file(id, "stat");
    return Stream.of(stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1))
        .skip(FIRST_TIME_FIELD)
        .limit(TIME_FIELDS)
        .mapToLong(KernelFiles::leadingNumber)
        .sum();
  }

  private static long resident(long id) {
    return 1024 * KernelFiles.sum(file(id, "status"), "RssAnon:", "RssShmem:", "VmSwap:");
  }

  private static long proportional(long id) {
    String rollup = file(id, "smaps_rollup");
    return rollup.contains("Pss_Anon:")
        ? 1024 * KernelFiles.sum(rollup, "Pss_Anon:", "Pss_Shmem:", "SwapPss:")
        : resident(id);
  }

  private static String file(long id, String name) {
    return KernelFiles.text(Path.of("/proc", Long.toString(id), name));
  }
}
