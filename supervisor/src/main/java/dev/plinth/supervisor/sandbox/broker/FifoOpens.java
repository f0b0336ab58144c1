package dev.plinth.supervisor.sandbox.broker;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Opens of FIFOs. The broker polls for the other end rather than block in the kernel, where it
 * would outlast a killed caller and deafen a live one to signals.
 */
final class FifoOpens {
  /** Makes the kernel run the caller's signal handler and then restart or fail the call. */
  private static final int ERESTARTSYS = 512;

  private static final int SPLICE_F_NONBLOCK = 2;
  private static final long FIRST_PAUSE_NANOS = 100_000;
  private static final long LONGEST_PAUSE_NANOS = 10_000_000;

  private final TrappedCall caller;
  private long pause = FIRST_PAUSE_NANOS;
  private boolean wasSignalled;

  private FifoOpens(TrappedCall caller) {
    this.caller = caller;
  }

  static Reply open(TrappedCall caller, PinnedLocation fifo, int flags) throws IOException {
    caller.requirePending();
    boolean closeOnExec = (flags & O_CLOEXEC) != 0;
    int access = flags & O_ACCMODE;
    if ((flags & O_NONBLOCK) != 0 || access >= O_RDWR || fifo.path().startsWith("pipe:")) {
      return new Reply.Opened(Proc.reopen(fifo.file(), flags), closeOnExec);
    }
    Descriptor pin = new Descriptor(fifo.file().release());
    return new Reply.Later(
        () -> {
          FifoOpens waiting = new FifoOpens(caller);
          try (Descriptor end = waiting.openEnd(pin, flags)) {
            while (access == O_RDONLY && !hasHadWriter(end)) {
              waiting.pause();
            }
            Kernel.call(Syscall.FCNTL, end, F_SETFL, flags);
            return new Reply.Opened(new Descriptor(end.release()), closeOnExec);
          }
        },
        List.of(pin));
  }

  private Descriptor openEnd(Descriptor pin, int flags) throws ErrnoException {
    while (true) {
      try {
        return Proc.reopen(pin, flags | O_NONBLOCK);
      } catch (ErrnoException e) {
        if (e.errno() != Errno.ENXIO) {
          throw e;
        }
        pause();
      }
    }
  }

  private static boolean hasHadWriter(Descriptor reader) throws ErrnoException {
    if (Descriptor.poll(Descriptor.POLLIN, 0, reader.number())[0] != 0) {
      return true;
    }
    // tee consumes nothing, and would block only while a writer has the FIFO open.
    List<Descriptor> scratch = Descriptor.pipe();
    try {
      return Kernel.attempt(Syscall.TEE, reader, scratch.get(1), 1, SPLICE_F_NONBLOCK)
          == Errno.EAGAIN;
    } finally {
      scratch.forEach(Descriptor::close);
    }
  }

  private void pause() throws ErrnoException {
    LockSupport.parkNanos(pause);
    pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
    caller.requirePending();
    boolean signalled = ((mask("SigPnd") | mask("ShdPnd")) & ~mask("SigBlk")) != 0;
    // A signal that is still pending after a whole pause was not taken by another thread.
    if (signalled && wasSignalled && pause == LONGEST_PAUSE_NANOS) {
      throw new ErrnoException("open", ERESTARTSYS);
    }
    wasSignalled = signalled;
  }

  private long mask(String field) throws ErrnoException {
    return Long.parseUnsignedLong(caller.status(field), 16);
  }
}
