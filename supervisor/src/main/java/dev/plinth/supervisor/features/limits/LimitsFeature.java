package dev.plinth.supervisor.features.limits;

import dev.plinth.profiles.HostSystem;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.sandbox.ResourceCaps;
import dev.plinth.supervisor.sandbox.Termination;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Holds each call to its profile's limits. A call without any costs nothing. */
public final class LimitsFeature {
  public record Attached(Additions additions, ResourceCaps caps) {}

  private LimitsFeature() {}

  /**
   * Sets up the limits of a command that is about to start.
   *
   * @param kill takes a limit's name and an explanation, and ends the call without blocking
   * @param usage takes what is measured of the whole tree
   */
  public static Attached attach(
      AdmittedCall call, BiConsumer<String, String> kill, Consumer<Termination.Usage> usage) {
    Additions additions = new Additions();
    Limits limits = Limits.of(call.profile());
    Consumer<Limits.Breach> end = breach -> kill.accept(breach.limit(), breach.explanation());
    Path cgroupDirectory = null;
    // On Windows, the Job Object holds the whole tree.
    if (limits.coversTree() && !HostSystem.WINDOWS.isCurrent()) {
      Cgroup cgroup = DelegatedScope.newCgroup(call.callId(), limits).orElse(null);
      cgroupDirectory = cgroup == null ? null : cgroup.directory();
      Watchdog watchdog =
          new Watchdog(limits, cgroup != null ? cgroup : Meter.ofProcesses(limits), end, usage);
      additions.onStarted.add(watchdog::watch);
      additions.onEnded.add(watchdog::measure);
      additions.onTreeGone.add(watchdog::close);
    }
    if (limits.fileSizeBytes() > 0) {
      FileSizeCheck sizes = new FileSizeCheck(limits);
      additions.watchers.add(sizes);
      additions.onStarted.add(sizes::follow);
      additions.onEnded.add(() -> sizes.breach().ifPresent(end));
    }
    return new Attached(
        additions,
        new ResourceCaps(
            limits.fileSizeBytes(), limits.memoryBytes(), limits.processes(), cgroupDirectory));
  }
}
