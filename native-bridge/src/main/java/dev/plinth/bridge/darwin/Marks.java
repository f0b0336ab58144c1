package dev.plinth.bridge.darwin;

import dev.plinth.bridge.posix.Processes;
import java.util.Arrays;
import java.util.List;

/**
 * Finds processes by their Seatbelt policy, which they inherit and cannot leave. A mark is the name
 * of a Mach service that does not exist and that only one policy allows.
 */
public final class Marks {
  private static final int PROC_UID_ONLY = 4;
  private static final int SANDBOX_FILTER_GLOBAL_NAME = 2;
  private static final int ALLOWED = 0;
  private static final int DENIED = 1;

  /** Room for processes that start between asking for the size and asking for the list. */
  private static final int SPARE_PIDS = 1024;

  private static final int FILTER =
      SANDBOX_FILTER_GLOBAL_NAME | LibSystem.constant("SANDBOX_CHECK_NO_REPORT");

  private Marks() {}

  /** This user's live processes that bear the mark. */
  public static List<Long> bearers(String mark) {
    int user = Processes.userId();
    int needed = LibSystem.call("proc_listpids", PROC_UID_ONLY, user, null, 0);
    int[] pids = new int[Math.max(needed, 0) / Integer.BYTES + SPARE_PIDS];
    int size =
        LibSystem.call("proc_listpids", PROC_UID_ONLY, user, pids, pids.length * Integer.BYTES);
    // A process without a policy is allowed every name, so a second name must be denied.
    return Arrays.stream(pids, 0, Math.max(size, 0) / Integer.BYTES)
        .filter(
            pid -> pid > 1 && lookUp(pid, mark + ".not") == DENIED && lookUp(pid, mark) == ALLOWED)
        .mapToObj(Long::valueOf)
        .toList();
  }

  private static int lookUp(int pid, String service) {
    return LibSystem.variadic("sandbox_check", 3, pid, "mach-lookup", FILTER, service);
  }
}
