package dev.plinth.bridge.windows;

import com.sun.jna.Memory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A Job Object that no member can break away from, and whose members end when it is closed. */
public final class Job implements AutoCloseable {
  private static final int BASIC_ACCOUNTING = 1;
  private static final int BASIC_ACCOUNTING_SIZE = 48;
  private static final int BASIC_PROCESS_ID_LIST = 3;
  private static final int EXTENDED_LIMITS = 9;
  private static final int EXTENDED_LIMITS_SIZE = 144;

  // Offsets in JOBOBJECT_EXTENDED_LIMIT_INFORMATION.
  private static final int LIMIT_FLAGS = 16;
  private static final int ACTIVE_PROCESS_LIMIT = 40;
  private static final int JOB_MEMORY_LIMIT = 120;
  private static final int PEAK_JOB_MEMORY_USED = 136;

  private static final int JOB_OBJECT_LIMIT_ACTIVE_PROCESS = 0x8;
  private static final int JOB_OBJECT_LIMIT_JOB_MEMORY = 0x200;
  private static final int JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000;

  private final Handle handle = Handle.from(Kernel32.CreateJobObjectW(0, 0), "CreateJobObject");

  /** The limits cover all members together. Zero means none. */
  public Job(long memoryBytes, long processes) {
    try (Memory limits = new Memory(EXTENDED_LIMITS_SIZE)) {
      limits.clear();
      limits.setInt(
          LIMIT_FLAGS,
          JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
              | (memoryBytes > 0 ? JOB_OBJECT_LIMIT_JOB_MEMORY : 0)
              | (processes > 0 ? JOB_OBJECT_LIMIT_ACTIVE_PROCESS : 0));
      limits.setInt(ACTIVE_PROCESS_LIMIT, (int) Math.min(processes, Integer.MAX_VALUE));
      limits.setLong(JOB_MEMORY_LIMIT, memoryBytes);
      WindowsException.check(
          Kernel32.SetInformationJobObject(
              handle.value(), EXTENDED_LIMITS, limits, EXTENDED_LIMITS_SIZE),
          "SetInformationJobObject");
    } catch (WindowsException e) {
      handle.close();
      throw e;
    }
  }

  long handle() {
    return handle.value();
  }

  /** The live members, those of nested jobs included. Empty once the job is closed. */
  public synchronized List<Long> processIds() {
    for (int room = 64; handle() != 0; room *= 4) {
      try (Memory list = new Memory(8 + 8L * room)) {
        if (Kernel32.QueryInformationJobObject(
            handle(), BASIC_PROCESS_ID_LIST, list, (int) list.size(), 0)) {
          return Arrays.stream(list.getLongArray(8, list.getInt(4))).boxed().toList();
        }
        WindowsException.check(
            WindowsException.lastWas(WindowsException.ERROR_MORE_DATA),
            "QueryInformationJobObject");
      }
    }
    return List.of();
  }

  public synchronized boolean contains(WindowsProcess process) {
    int[] member = new int[1];
    // A zero handle would ask about any job at all.
    if (handle() != 0) {
      WindowsException.check(
          Kernel32.IsProcessInJob(process.handle(), handle(), member), "IsProcessInJob");
    }
    return member[0] != 0;
  }

  /** The user and kernel time of all members so far. */
  public Duration cpuTime() {
    try (Memory account = query(BASIC_ACCOUNTING, BASIC_ACCOUNTING_SIZE)) {
      return Duration.ofNanos(100 * (account.getLong(0) + account.getLong(8)));
    }
  }

  public long peakMemoryBytes() {
    try (Memory limits = query(EXTENDED_LIMITS, EXTENDED_LIMITS_SIZE)) {
      return limits.getLong(PEAK_JOB_MEMORY_USED);
    }
  }

  /** Starts to end every member. */
  public synchronized void terminate(int exitCode) {
    if (handle() != 0) {
      WindowsException.check(Kernel32.TerminateJobObject(handle(), exitCode), "TerminateJobObject");
    }
  }

  /** Waits until no member is left. A completion port's messages are not guaranteed to arrive. */
  public void awaitEmpty() {
    for (List<Long> ids = processIds(); !ids.isEmpty(); ids = processIds()) {
      try (WindowsProcess member = WindowsProcess.watch(ids.get(0))) {
        // The id may belong to a stranger by now, so the wait is bounded.
        member.endsWithin(Duration.ofMillis(500));
      } catch (WindowsException goneOrClosedToUs) {
        LockSupport.parkNanos(20_000_000);
      }
    }
  }

  @Override
  public synchronized void close() {
    handle.close();
  }

  private synchronized Memory query(int kind, int size) {
    Memory information = new Memory(size);
    information.clear();
    if (handle() != 0) {
      WindowsException.check(
          Kernel32.QueryInformationJobObject(handle(), kind, information, size, 0),
          "QueryInformationJobObject");
    }
    return information;
  }
}
