package dev.plinth.bridge.linux;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Makes a system call by number. An argument is a number, a {@link Descriptor}, a byte array that
 * goes in with a NUL after it, or a heap buffer from {@link #struct} that goes in and comes back.
 */
public final class Kernel {
  /** Room for two paths and the largest extended attribute. */
  private static final int SCRATCH_BYTES = 80 << 10;

  private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

  static {
    Native.register(Kernel.class, Platform.C_LIBRARY_NAME);
  }

  private Kernel() {}

  public static ByteBuffer struct(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
  }

  public static long call(Syscall call, Object... arguments) throws ErrnoException {
    long result = invoke(call, arguments);
    if (result < 0) {
      throw new ErrnoException(call.purpose, (int) -result);
    }
    return result;
  }

  /** The result, or the negated errno. */
  private static long invoke(Syscall call, Object[] arguments) {
    Scratch scratch = SCRATCH.get();
    long[] a = new long[6];
    int used = 0;
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Number number) {
        a[i] = number.longValue();
      } else if (arguments[i] instanceof Descriptor descriptor) {
        a[i] = descriptor.number();
      } else {
        a[i] = scratch.address + used;
        used = scratch.copyIn(used, arguments[i]);
        if (used < 0) {
          return -Errno.ENAMETOOLONG;
        }
      }
    }
    long result = syscall(call.number(), a[0], a[1], a[2], a[3], a[4], a[5]);
    if (result == -1) {
      return -Native.getLastError();
    }
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof ByteBuffer struct) {
        struct.put(0, scratch.bytes, (int) (a[i] - scratch.address), struct.capacity());
      }
    }
    return result;
  }

  /** As {@link #call}, giving the errno: zero for success. */
  public static int attempt(Syscall call, Object... arguments) {
    return (int) Math.max(0, -invoke(call, arguments));
  }

  /** As {@link #call}, for one that returns a new descriptor. */
  public static Descriptor open(Syscall call, Object... arguments) throws ErrnoException {
    return new Descriptor((int) call(call, arguments));
  }

  /** Copies exactly {@code size} bytes, at most 64 KiB, out of another process. */
  public static byte[] readMemory(int pid, long address, int size) throws ErrnoException {
    Scratch scratch = SCRATCH.get();
    int data = 4 * Long.BYTES;
    scratch.bytes.putLong(0, scratch.address + data).putLong(8, size);
    scratch.bytes.putLong(16, address).putLong(24, size);
    long copied =
        syscall(
            Syscall.PROCESS_VM_READV.number(), pid, scratch.address, 1, scratch.address + 16, 1, 0);
    if (ErrnoException.check("process_vm_readv", copied) != size) {
      throw new ErrnoException("process_vm_readv", Errno.EFAULT);
    }
    byte[] bytes = new byte[size];
    scratch.bytes.get(data, bytes);
    return bytes;
  }

  // Variadic in C, but both architectures pass these in the registers of a fixed call.
  private static native long syscall(long number, long a, long b, long c, long d, long e, long f);

  private static final class Scratch {
    final ByteBuffer bytes =
        ByteBuffer.allocateDirect(SCRATCH_BYTES).order(ByteOrder.nativeOrder());
    final long address = Pointer.nativeValue(Native.getDirectBufferPointer(bytes));

    /** Returns where the next argument may start, or -1 if this one does not fit. */
    int copyIn(int at, Object argument) {
      ByteBuffer source =
          argument instanceof byte[] array ? ByteBuffer.wrap(array) : (ByteBuffer) argument;
      int size = source.capacity();
      if (at + size >= SCRATCH_BYTES) {
        return -1;
      }
      bytes.put(at, source, 0, size).put(at + size, (byte) 0);
      return (at + size + Long.BYTES) & -Long.BYTES;
    }
  }
}
