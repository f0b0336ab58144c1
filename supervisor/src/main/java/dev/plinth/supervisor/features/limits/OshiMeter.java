package dev.plinth.supervisor.features.limits;

import java.time.Duration;
import java.util.List;
import oshi.SystemInfo;
import oshi.software.os.OSProcess;
import oshi.software.os.OperatingSystem;

/** Adds up processes on macOS and Windows. */
record OshiMeter(Limits limits) implements Meter {
  @Override
  public Reading read(List<Long> processIds) {
    long millis = 0;
    long bytes = 0;
    for (long id : processIds) {
      OSProcess process = Host.SYSTEM.getProcess((int) id);
      if (process != null) {
        millis += process.getUserTime() + process.getKernelTime();
        bytes += process.getPrivateResidentMemory();
      }
    }
    return Reading.of(Duration.ofMillis(millis), bytes, limits);
  }

  /** Loads oshi at the first reading, which a short command never gets to. */
  private static final class Host {
    static final OperatingSystem SYSTEM = new SystemInfo().getOperatingSystem();
  }
}
