package dev.plinth.supervisor.features.limits;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Termination;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Finds out afterwards whether the file size limit is why a command failed. The kernel enforces it
 * silently: runtimes ignore its signal, and leave only a file of exactly that size.
 */
final class FileSizeCheck implements ChangeWatcher {
  private static final int SIGXFSZ = 25;
  private static final int SHELL_SIGNAL_BASE = 128;
  private static final int REMEMBERED_FILES = 1024;

  private final Limits limits;
  private final Set<String> written = new LinkedHashSet<>();
  private final AtomicReference<@Nullable Running> command = new AtomicReference<>();

  FileSizeCheck(Limits limits) {
    this.limits = limits;
  }

  /** The first tree is the command's own. */
  void follow(Running tree) {
    command.compareAndSet(null, tree);
  }

  @Override
  public synchronized void after(FileChange change) {
    if (change.kind() == FileChange.Kind.CREATE || change.kind() == FileChange.Kind.WRITE) {
      written.remove(change.path());
      written.add(change.path());
      if (written.size() > REMEMBERED_FILES) {
        written.remove(written.iterator().next());
      }
    }
  }

  synchronized Optional<Limits.Breach> breach() {
    Running tree = command.get();
    int status = 0;
    if (tree != null && tree.termination().isDone()) {
      Termination ending = tree.termination().join();
      if (ending instanceof Termination.Exited exited) {
        status = exited.code();
      } else if (ending instanceof Termination.Signalled signalled) {
        status = SHELL_SIGNAL_BASE + signalled.signal();
      }
    }
    if (status == 0) {
      return Optional.empty();
    }
    boolean signalled = status == SHELL_SIGNAL_BASE + SIGXFSZ;
    return written.stream()
        .filter(this::isFull)
        .findFirst()
        .or(() -> signalled ? Optional.of("a file") : Optional.empty())
        .map(limits::fileSize);
  }

  private boolean isFull(String path) {
    try {
      return Files.size(OsText.path(path)) == limits.fileSizeBytes();
    } catch (IOException removed) {
      return false;
    }
  }
}
