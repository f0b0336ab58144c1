package dev.plinth.bridge.posix;

import com.sun.jna.Native;
import java.io.IOException;
import java.util.function.LongSupplier;

/** A failed system call. It has no stack trace, since the broker meets thousands a second. */
public class ErrnoException extends IOException {
  private static final long serialVersionUID = 1;

  private final int errno;

  public ErrnoException(String call, int errno) {
    super(call);
    this.errno = errno;
  }

  /** Passes on a native call's result, or throws this thread's errno if it is -1. */
  public static long check(String call, long result) throws ErrnoException {
    if (result == -1) {
      throw new ErrnoException(call, Native.getLastError());
    }
    return result;
  }

  /** As {@link #check}, repeating a call that a signal interrupted. */
  public static long retrying(String call, LongSupplier nativeCall) throws ErrnoException {
    long result;
    do {
      result = nativeCall.getAsLong();
    } while (result == -1 && Native.getLastError() == Errno.EINTR);
    return check(call, result);
  }

  public int errno() {
    return errno;
  }

  @Override
  public String getMessage() {
    return super.getMessage() + ": " + Errno.describe(errno);
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
