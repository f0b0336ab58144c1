package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.ErrnoException;

/** A system call that the keeper made for the supervisor has failed. */
public final class StepException extends ErrnoException {
  private static final long serialVersionUID = 1;

  private final Syscall call;

  public StepException(String purpose, Syscall call, int errno) {
    super(purpose, errno);
    this.call = call;
  }

  public Syscall call() {
    return call;
  }
}
