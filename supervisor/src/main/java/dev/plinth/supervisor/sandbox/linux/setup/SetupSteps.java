package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.bridge.linux.Capabilities;
import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.ResourceCaps;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The steps that every tier has the keeper take before a command runs. */
public final class SetupSteps {
  private static final int RLIMIT_FSIZE = 1;
  private static final int RLIMIT_AS = 9;

  private static final int PR_CAPBSET_DROP = 24;
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final int CAPABILITY_BITS = 64;

  private SetupSteps() {}

  public static void unshareMounts(SyscallBatch script) {
    script.add("make a mount namespace", Syscall.UNSHARE, Namespaces.CLONE_NEWNS);
  }

  /** Must come while /dev is still writable. */
  public static void makeRoomForOriginals(
      Mounts mounts, LaunchCallbacks.@Nullable GateEndpoint gate) {
    standIns(gate).keySet().forEach(program -> mounts.file(originalOf(program), 0));
  }

  /** Covers the secrets, and puts the gate's stand-ins in place. */
  public static void cover(
      Mounts mounts,
      Namespaces namespaces,
      SecretMounts secrets,
      LaunchCallbacks.@Nullable GateEndpoint gate) {
    secrets.cover(mounts, namespaces);
    standIns(gate)
        .forEach(
            (program, replacement) -> {
              if (namespaces.isVisible(OsText.of(program))) {
                mounts.bind(OsText.of(program), originalOf(program));
                mounts.bind(OsText.of(replacement), OsText.of(program));
              }
            });
  }

  private static Map<Path, Path> standIns(LaunchCallbacks.@Nullable GateEndpoint gate) {
    return gate == null ? Map.of() : gate.standIns();
  }

  private static String originalOf(Path program) {
    return LaunchCallbacks.GateEndpoint.ORIGINALS + "/" + program.getFileName();
  }

  /** Gives the command its caller's ulimit and nice, as far as this process may take them on. */
  public static void inheritFromCaller(SyscallBatch script, Launch launch) {
    int caller = launch.command().stdio().caller();
    if (caller == 0) {
      return;
    }
    try {
      for (int resource = 0; resource <= RLIMIT_AS; resource++) {
        ByteBuffer limit = Kernel.struct(2 * Long.BYTES);
        Kernel.call(Syscall.PRLIMIT64, caller, resource, 0, limit);
        long cap = resource == RLIMIT_FSIZE ? launch.caps().fileSizeBytes() : 0;
        if (cap != 0) {
          if (Long.compareUnsigned(limit.getLong(0), cap) >= 0) {
            continue;
          }
          limit.putLong(Long.BYTES, limit.getLong(0));
        }
        script.tryTo(Syscall.PRLIMIT64, 0, resource, limit, 0);
      }
      // The syscall gives 20 minus the nice value.
      script.tryTo(Syscall.SETPRIORITY, 0, 0, 20 - Kernel.call(Syscall.GETPRIORITY, 0, caller));
    } catch (ErrnoException gone) {
      // The call is cancelled when its caller goes.
    }
  }

  /** If this fails, the watchdog finds the cgroup unused and measures the processes instead. */
  public static void joinCgroup(SyscallBatch script, ResourceCaps caps) {
    if (caps.cgroup() != null) {
      byte[] members = OsText.encode(OsText.of(caps.cgroup().resolve("cgroup.procs")));
      SyscallBatch.Result file =
          script.tryTo(Syscall.OPENAT, Fcntl.AT_FDCWD, members, Fcntl.O_WRONLY | Fcntl.O_CLOEXEC);
      script.tryTo(Syscall.WRITE, file, OsText.encode("0"), 1);
    }
  }

  public static void forbidNewPrivileges(SyscallBatch script) {
    script.add("set no_new_privs", Syscall.PRCTL, PR_SET_NO_NEW_PRIVS, 1);
  }

  /** Once for a session: the keeper loses none of the capabilities that it holds. */
  public static void emptyBoundingSet(SyscallBatch script) {
    for (int capability = 0; capability < CAPABILITY_BITS; capability++) {
      script.tryTo(Syscall.PRCTL, PR_CAPBSET_DROP, capability);
    }
  }

  /** With no_new_privs, exec regains nothing even where the bounding set cannot be emptied. */
  public static void dropPrivileges(SyscallBatch script) {
    Capabilities.dropAll(script);
    forbidNewPrivileges(script);
  }
}
