package dev.plinth.platform.soak;

import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a supervisor and the processes below it hold. */
record Footprint(long descriptors, long threads, long mounts, long processes, long kibibytes) {
  /** Pools keep idle threads, and their number follows the busiest moment so far. */
  private static final int SPARE_THREADS = Soak.CLIENTS;

  /** Compiled code and the heap's high-water mark still rise after a short warm-up. */
  private static final int SPARE_KIBIBYTES = 32 << 10;

  static Footprint of(Home home) {
    ProcessHandle supervisor = Soak.supervisor(home);
    List<ProcessHandle> all =
        Stream.concat(Stream.of(supervisor), supervisor.descendants()).toList();
    String folders = all.stream().map(it -> "/proc/" + it.pid()).collect(Collectors.joining(" "));
    return new Footprint(
        lines(home, "for p in " + folders + "; do ls $p/fd; done"),
        HostProcesses.status(supervisor, "Threads"),
        lines(home, "for p in " + folders + "; do cat $p/mountinfo; done"),
        all.size(),
        HostProcesses.status(supervisor, "VmRSS"));
  }

  boolean isWithin(Footprint earlier) {
    return descriptors <= earlier.descriptors
        && threads <= earlier.threads + SPARE_THREADS
        && mounts <= earlier.mounts
        && processes <= earlier.processes
        && kibibytes <= earlier.kibibytes + SPARE_KIBIBYTES;
  }

  private static long lines(Home home, String script) {
    return home.folder().exec(List.of("sh", "-c", script)).out().lines().count();
  }
}
