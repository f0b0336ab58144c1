package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.darwin.Marks;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.supervisor.base.Distribution;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * The programs and calls that the backend uses.
 *
 * @param prober the program that makes the probe's system calls
 * @param bearers the live processes whose policy has a mark
 */
record MacSystem(
    Path keeper,
    Path prober,
    String sandboxExec,
    String log,
    AppleTools tools,
    Function<String, List<Long>> bearers) {
  private static final int MAX_SWEEPS = 2000;
  private static final long SWEEP_PAUSE_NANOS = 1_000_000;

  static MacSystem real(Distribution distribution) {
    Path keeper = distribution.program("keeper");
    return new MacSystem(
        keeper,
        keeper,
        "/usr/bin/sandbox-exec",
        "/usr/bin/log",
        new AppleTools(Path.of("/")),
        Marks::bearers);
  }

  /** Kills the mark's bearers again and again, since one may fork before its signal arrives. */
  void sweep(String mark) {
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      List<Long> found = bearers.apply(mark);
      if (found.isEmpty()) {
        return;
      }
      found.forEach(pid -> Processes.signal(pid.intValue(), Processes.SIGKILL));
      LockSupport.parkNanos(SWEEP_PAUSE_NANOS);
    }
  }
}
