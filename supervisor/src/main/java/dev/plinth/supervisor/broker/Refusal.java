package dev.plinth.supervisor.broker;

import dev.plinth.bridge.posix.Errno;
import dev.plinth.profiles.Denial;
import java.io.IOException;

/** Policy refuses the call, as opposed to the kernel failing it. */
final class Refusal extends IOException {
  private static final long serialVersionUID = 1;

  final transient Denial denial;
  final int errno;

  Refusal(Denial denial) {
    this(denial, Errno.EACCES);
  }

  Refusal(Denial denial, int errno) {
    super(denial.rule());
    this.denial = denial;
    this.errno = errno;
  }
}
