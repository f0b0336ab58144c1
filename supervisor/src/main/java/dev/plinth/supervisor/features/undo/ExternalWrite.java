package dev.plinth.supervisor.features.undo;

import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A write that an agent's own tool makes, out of the broker's sight. */
public final class ExternalWrite {
  private final @Nullable ChangeTracker tracker;
  private final String path;
  private final Runnable end;
  private final @Nullable FileStat before;

  /** The file and the folders above it that are not there yet, outermost first. */
  private final Deque<String> missing = new ArrayDeque<>();

  private boolean over;

  ExternalWrite(@Nullable ChangeTracker tracker, String path, Runnable end) {
    this.tracker = tracker;
    this.path = path;
    this.end = end;
    before = FileStat.of(path);
    for (String at = path; !at.isEmpty() && FileStat.of(at) == null; at = PathTree.parentOf(at)) {
      missing.push(at);
    }
    if (tracker != null && before != null) {
      PendingJournals.pending().join();
      tracker.watcher(true, false).before(new FileChange(FileChange.Kind.WRITE, path, null, false));
    }
  }

  /** The tool has said that it is done, so what it wrote is Plinth's work. */
  public void finish() {
    end(true);
  }

  /** No word came from the tool. A change can be undone, but may be anyone's, so it is guarded. */
  public void abandon() {
    end(false);
  }

  private synchronized void end(boolean confirmed) {
    if (over || tracker == null) {
      return;
    }
    over = true;
    try {
      FileStat now = FileStat.of(path);
      ChangeWatcher watcher = tracker.watcher(confirmed, false);
      for (String made : missing) {
        if (FileStat.of(made) != null) {
          watcher.after(new FileChange(FileChange.Kind.CREATE, made, null, !made.equals(path)));
        }
      }
      if (before != null && now == null) {
        watcher.after(new FileChange(FileChange.Kind.DELETE, path, null, false));
      } else if (before != null && !confirmed && !before.equals(now)) {
        watcher.before(new FileChange(FileChange.Kind.WRITE, path, null, false));
      }
    } finally {
      end.run();
    }
  }
}
