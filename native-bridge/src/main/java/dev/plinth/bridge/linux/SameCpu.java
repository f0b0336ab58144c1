package dev.plinth.bridge.linux;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this thread and another on one CPU while they take turns. The scheduler would wake each on
 * an idle CPU, which in a virtual machine takes far longer than the turn itself.
 */
public final class SameCpu implements AutoCloseable {
  private static final int SELF = 0;

  /** Room for 1,024 CPUs. With more, the kernel refuses, and nothing is pinned. */
  private static final int MASK_BYTES = 128;

  private final int other;
  private final @Nullable ByteBuffer ownMask;
  private final @Nullable ByteBuffer otherMask;

  /** The other thread must be blocked until this is closed. A failure only costs speed. */
  public SameCpu(int other) {
    this.other = other;
    ByteBuffer cpu = Kernel.struct(Integer.BYTES);
    Kernel.attempt(Syscall.GETCPU, cpu, 0, 0);
    otherMask = narrow(other, cpu.getInt(0));
    ownMask = otherMask == null ? null : narrow(SELF, cpu.getInt(0));
  }

  @Override
  public void close() {
    restore(other, otherMask);
    restore(SELF, ownMask);
  }

  /** Returns the thread's earlier mask, or null if it was left alone. */
  private static @Nullable ByteBuffer narrow(int thread, int cpu) {
    ByteBuffer before = Kernel.struct(MASK_BYTES);
    int at = cpu / Byte.SIZE;
    int bit = 1 << (cpu % Byte.SIZE);
    if (Kernel.attempt(Syscall.SCHED_GETAFFINITY, thread, MASK_BYTES, before) != 0
        || (before.get(at) & bit) == 0) {
      return null;
    }
    ByteBuffer one = Kernel.struct(MASK_BYTES).put(at, (byte) bit);
    return Kernel.attempt(Syscall.SCHED_SETAFFINITY, thread, MASK_BYTES, one) == 0 ? before : null;
  }

  private static void restore(int thread, @Nullable ByteBuffer mask) {
    if (mask != null) {
      Kernel.attempt(Syscall.SCHED_SETAFFINITY, thread, MASK_BYTES, mask);
    }
  }
}
