package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A minder on macOS, which knows its command but not that command's orphans. */
final class MacMinder implements Keeper.Tree {
  /** A handle knows when its process started, so it never reaches another with the same id. */
  private final Optional<ProcessHandle> process;

  private final Runnable inspection;

  private MacMinder(int pid, Runnable inspection) {
    this.inspection = inspection;
    process = ProcessHandle.of(pid);
  }

  static Running start(Keeper keeper, Command command, long fileSizeLimit, Runnable inspection)
      throws IOException {
    return keeper.start(
        command, fileSizeLimit, new SyscallBatch(), (pid, kept) -> new MacMinder(pid, inspection));
  }

  @Override
  public List<Long> processIds() {
    return process.stream().flatMap(ProcessHandle::children).map(ProcessHandle::pid).toList();
  }

  @Override
  public void killMinder() {
    process.stream().flatMap(ProcessHandle::children).forEach(ProcessHandle::destroyForcibly);
    process.ifPresent(ProcessHandle::destroyForcibly);
  }

  @Override
  public CompletableFuture<Void> emptied() {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void inspect() {
    inspection.run();
  }

  @Override
  public void release() {}
}
