package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.posix.Errno;
import dev.plinth.profiles.Denial;
import java.io.IOException;

/** Policy refuses the call, as opposed to the kernel failing it. */
public final class SyscallDenied extends IOException {
  private static final long serialVersionUID = 1;

  public final transient Denial denial;
  public final int errno;

  public SyscallDenied(Denial denial) {
    this(denial, Errno.EACCES);
  }

  public SyscallDenied(Denial denial, int errno) {
    super(denial.rule());
    this.denial = denial;
    this.errno = errno;
  }
}
