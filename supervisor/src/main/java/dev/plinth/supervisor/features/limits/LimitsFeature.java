package dev.plinth.supervisor.features.limits;

import dev.plinth.profiles.HostSystem;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.CallFeature;
import dev.plinth.supervisor.features.CallSetup;
import dev.plinth.supervisor.sandbox.ResourceCaps;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds each call to its profile's limits. A call without any costs nothing. */
public final class LimitsFeature implements CallFeature {
  public LimitsFeature(Nest nest, Distribution distribution) {}

  @Override
  public void attach(CallSetup call) {
    Limits limits = Limits.of(call.profile());
    Consumer<Limits.Breach> end = breach -> call.endAtLimit(breach.limit(), breach.explanation());
    // On Windows, the Job Object holds the whole tree.
    Cgroup cgroup =
        limits.coversTree() && !HostSystem.WINDOWS.isCurrent() ? confine(call, limits, end) : null;
    call.setCaps(
        new ResourceCaps(
            limits.fileSizeBytes(),
            limits.memoryBytes(),
            limits.processes(),
            cgroup == null ? null : cgroup.directory()));
    if (limits.fileSizeBytes() > 0) {
      FileSizeCheck witness = new FileSizeCheck(limits);
      call.watch(witness);
      call.onStarted(witness::follow);
      call.onEnded(() -> witness.breach().ifPresent(end));
    }
  }

  private static @Nullable Cgroup confine(
      CallSetup call, Limits limits, Consumer<Limits.Breach> end) {
    Cgroup cgroup =
        DelegatedCgroup.HERE
            .flatMap(parent -> Cgroup.create(parent, call.callId(), limits))
            .orElse(null);
    Watchdog watchdog =
        new Watchdog(
            limits, cgroup != null ? cgroup : Meter.ofProcesses(limits), end, call::reportUsage);
    call.onStarted(watchdog::watch);
    call.onEnded(watchdog::look);
    call.onTreeGone(watchdog::close);
    return cgroup;
  }
}
