package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** File times move in steps, and a second change within one step leaves no trace in them. */
final class FileClock {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final long FINE_STEP = TimeUnit.MILLISECONDS.toNanos(12);
  private static final long COARSE_STEP = 2 * SECOND;

  private FileClock() {}

  /** Whether any further change would give the file another change time. */
  static boolean hasPassed(FileStat stat) {
    long step = stat.changed() % SECOND == 0 ? COARSE_STEP : FINE_STEP;
    long now = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    return Math.abs(now - stat.changed()) > step;
  }

  static void awaitPassing(FileStat stat) {
    while (!hasPassed(stat)) {
      LockSupport.parkNanos(FINE_STEP / 6);
    }
  }
}
