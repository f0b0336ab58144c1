package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A command's processes, found from a pidfd of their minder. */
public final class LinuxProcessTree implements Keeper.Tree {
  private final Descriptor minder;
  private final Runnable inspection;
  private final CompletableFuture<Void> emptied;

  /** Adds the step whose descriptor the constructor takes. */
  public static void keepMinder(SyscallBatch script) {
    script.keep(
        "open a pidfd", Syscall.PIDFD_OPEN, script.add("find the minder", Syscall.GETPPID), 0);
  }

  public LinuxProcessTree(Descriptor minder, CompletableFuture<Void> emptied, Runnable inspection) {
    this.inspection = inspection;
    this.minder = minder;
    this.emptied = emptied;
  }

  @Override
  public synchronized List<Long> processIds() {
    try {
      return Proc.descendantsOf(Proc.idOf(minder)).stream().map(Long::valueOf).toList();
    } catch (ErrnoException released) {
      return List.of();
    }
  }

  @Override
  public synchronized void killMinder() {
    Kernel.attempt(Syscall.PIDFD_SEND_SIGNAL, minder, Processes.SIGKILL, 0, 0);
  }

  @Override
  public CompletableFuture<Void> emptied() {
    return emptied;
  }

  @Override
  public void inspect() {
    inspection.run();
  }

  @Override
  public synchronized void release() {
    minder.close();
  }
}
