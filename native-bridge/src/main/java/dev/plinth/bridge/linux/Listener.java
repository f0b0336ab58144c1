package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The supervisor's end of a seccomp filter: trapped calls come in, and answers go back. */
public final class Listener implements AutoCloseable {
  private static final int SET_MODE_FILTER = 1;
  private static final int FLAG_NEW_LISTENER = 1 << 3;
  private static final int FLAG_WAIT_KILLABLE_RECV = 1 << 5;
  private static final int FLAG_RESTART_BEFORE_RECV = 1 << 6;

  private static final long IOCTL_RECV = 0xC0502100L;
  private static final long IOCTL_SEND = 0xC0182101L;
  private static final long IOCTL_ID_VALID = 0x40082102L;
  private static final long IOCTL_ADDFD = 0x40182103L;
  private static final long IOCTL_SET_FLAGS = 0x40082104L;
  private static final int SYNC_WAKE_UP = 1;
  private static final int RESPONSE_CONTINUE = 1;
  private static final int ADDFD_SETFD = 1;

  /** Before Linux 6.11, the end of the last process wakes poll, and not a blocked receive. */
  private static final boolean RECEIVE_ENDS =
      System.getProperty("os.version").matches("(6\\.(1[1-9]|[2-9]\\d)|([7-9]|\\d\\d+)\\.).*");

  private static final boolean RESTARTS_CALLS = accepts(FLAG_RESTART_BEFORE_RECV);

  /** A trapped call. The thread id is the supervisor's view of it. */
  public static final class Notification {
    private final ByteBuffer data;

    private Notification(ByteBuffer data) {
      this.data = data;
    }

    public int thread() {
      return data.getInt(8);
    }

    public int number() {
      return data.getInt(16);
    }

    public long argument(int index) {
      return data.getLong(32 + index * Long.BYTES);
    }

    private long id() {
      return data.getLong(0);
    }
  }

  private final Descriptor descriptor;

  public Listener(Descriptor descriptor) {
    this.descriptor = descriptor;
    // From Linux 6.6. Without it, a round trip is only slower.
    Kernel.attempt(Syscall.IOCTL, descriptor, IOCTL_SET_FLAGS, SYNC_WAKE_UP);
  }

  /** Whether a signal can be kept from repeating a call that the supervisor has already taken. */
  public static boolean canWaitKillably() {
    return accepts(FLAG_WAIT_KILLABLE_RECV);
  }

  /** Whether the kernel repeats a call that a signal interrupts before the supervisor takes it. */
  public static boolean restartsCalls() {
    return RESTARTS_CALLS;
  }

  /** With valid flags, the kernel gets as far as the missing program. */
  private static boolean accepts(int flag) {
    return Kernel.attempt(Syscall.SECCOMP, SET_MODE_FILTER, FLAG_NEW_LISTENER | flag, 0)
        == Errno.EFAULT;
  }

  /** Adds the step that installs a filter and sends back its listener. */
  public static void install(SyscallBatch script, SeccompFilter filter, boolean waitKillably) {
    int flags =
        FLAG_NEW_LISTENER
            | (waitKillably ? FLAG_WAIT_KILLABLE_RECV : 0)
            | (RESTARTS_CALLS ? FLAG_RESTART_BEFORE_RECV : 0);
    script.keep("get a seccomp listener", Syscall.SECCOMP, SET_MODE_FILTER, flags, filter);
  }

  /** Adds the step that installs a filter which never notifies. */
  public static void installWithoutListener(SyscallBatch script, SeccompFilter filter) {
    script.add("install a seccomp filter", Syscall.SECCOMP, SET_MODE_FILTER, 0, filter);
  }

  /** Waits for the next call. Null once no process has the filter any more. */
  public @Nullable Notification receive() throws ErrnoException {
    for (boolean direct = RECEIVE_ENDS; direct || awaitCall(); direct = false) {
      ByteBuffer data = Kernel.struct(80);
      int errno = Kernel.attempt(Syscall.IOCTL, descriptor, IOCTL_RECV, data);
      if (errno == 0) {
        return new Notification(data);
      }
      if (errno != Errno.ENOENT && errno != Errno.EINTR) {
        throw new ErrnoException("receive a trapped call", errno);
      }
    }
    return null;
  }

  private boolean awaitCall() throws ErrnoException {
    return (Descriptor.poll(Descriptor.POLLIN, -1, descriptor.number())[0] & Descriptor.POLLIN)
        != 0;
  }

  /** Whether the caller still waits, so that its thread id has not gone to another process. */
  public boolean isPending(Notification call) {
    return Kernel.attempt(Syscall.IOCTL, descriptor, IOCTL_ID_VALID, about(call, 8)) == 0;
  }

  public void succeed(Notification call, long value) {
    send(about(call, 24).putLong(8, value));
  }

  public void fail(Notification call, int errno) {
    send(about(call, 24).putInt(16, -errno));
  }

  /** Lets the kernel make the call, with whatever its pointer arguments hold by then. */
  public void resume(Notification call) {
    send(about(call, 24).putInt(20, RESPONSE_CONTINUE));
  }

  /**
   * Gives the caller a copy of a descriptor, under the number {@code replacing} unless that is -1.
   */
  public int giveDescriptor(
      Notification call, Descriptor source, int replacing, boolean closeOnExec)
      throws ErrnoException {
    ByteBuffer request = about(call, 24).putInt(12, source.number());
    if (replacing >= 0) {
      request.putInt(8, ADDFD_SETFD).putInt(16, replacing);
    }
    request.putInt(20, closeOnExec ? Fcntl.O_CLOEXEC : 0);
    return (int) Kernel.call(Syscall.IOCTL, descriptor, IOCTL_ADDFD, request);
  }

  /** Trapped calls fail with ENOSYS from here on. */
  @Override
  public void close() {
    descriptor.close();
  }

  // An answer can only fail because its caller was killed, and then nobody needs it.
  private void send(ByteBuffer response) {
    while (Kernel.attempt(Syscall.IOCTL, descriptor, IOCTL_SEND, response) == Errno.EINTR) {
      Thread.onSpinWait();
    }
  }

  private static ByteBuffer about(Notification call, int bytes) {
    return Kernel.struct(bytes).putLong(0, call.id());
  }
}
