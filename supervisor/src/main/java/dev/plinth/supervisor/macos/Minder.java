package dev.plinth.supervisor.macos;

import dev.plinth.bridge.linux.Script;
import dev.plinth.supervisor.containment.Command;
import dev.plinth.supervisor.containment.Running;
import dev.plinth.supervisor.keeper.Keeper;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A minder on macOS, which knows its command but not that command's orphans. */
final class Minder implements Keeper.Tree {
  /** A handle knows when its process started, so it never reaches another with the same id. */
  private final Optional<ProcessHandle> process;

  private Minder(int pid) {
    process = ProcessHandle.of(pid);
  }

  static Running start(Keeper keeper, Command command, long fileSizeLimit) throws IOException {
    return keeper.start(command, fileSizeLimit, new Script(), (pid, kept) -> new Minder(pid));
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
  public void inspect() {}

  @Override
  public void release() {}
}
