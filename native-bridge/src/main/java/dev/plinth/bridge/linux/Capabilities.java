package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.ErrnoException;
import java.nio.ByteBuffer;

/** The calling thread's capabilities. */
public final class Capabilities {
  public static final int CAP_SETGID = 6;
  public static final int CAP_SETUID = 7;

  private static final int VERSION_3 = 0x20080522;
  private static final int SETS_BYTES = 24;
  private static final int UPPER_HALF = 12;

  private Capabilities() {}

  public static boolean has(int capability) throws ErrnoException {
    return (read().getInt(0) & (1 << capability)) != 0;
  }

  /** From now on this thread, even as root, gets only what file modes give it. */
  public static void stopUsing() throws ErrnoException {
    ByteBuffer sets = read();
    if (sets.getInt(0) != 0 || sets.getInt(UPPER_HALF) != 0) {
      Kernel.call(Syscall.CAPSET, header(), sets.putInt(0, 0).putInt(UPPER_HALF, 0));
    }
  }

  /** Adds the step that gives up every capability. */
  public static void dropAll(SyscallBatch script) {
    script.add("drop capabilities", Syscall.CAPSET, header(), Kernel.struct(SETS_BYTES));
  }

  private static ByteBuffer read() throws ErrnoException {
    ByteBuffer sets = Kernel.struct(SETS_BYTES);
    Kernel.call(Syscall.CAPGET, header(), sets);
    return sets;
  }

  private static ByteBuffer header() {
    return Kernel.struct(8).putInt(0, VERSION_3);
  }
}
