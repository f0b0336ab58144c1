package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.posix.Errno;
import dev.plinth.profiles.Denial;
import java.io.IOException;

/** Policy refuses the call, as opposed to the kernel failing it. */
final class SyscallDenied extends IOException {
  private static final long serialVersionUID = 1;

  final transient Denial denial;
  final int errno;

  SyscallDenied(Denial denial) {
    this(denial, Errno.EACCES);
  }

  SyscallDenied(Denial denial, int errno) {
    super(denial.rule());
    this.denial = denial;
    this.errno = errno;
  }
}
