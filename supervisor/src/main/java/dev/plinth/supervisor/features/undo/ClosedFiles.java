package dev.plinth.supervisor.features.undo;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Notes how a running command left each file that it has closed. The broker sees opens and no
 * writes, so a change after that without a new open is someone else's.
 */
final class ClosedFiles {
  private static final Duration PERIOD = Duration.ofMillis(20);
  private static final Duration SLOW_PERIOD = Duration.ofMillis(200);
  private static final int MAX_PER_ROUND = 64;

  private static final int F_SETSIG = 10;
  private static final int F_SETLEASE = 1024;
  private static final int F_RDLCK = 0;
  private static final int F_UNLCK = 2;
  private static final int SIGURG = 23;

  private final DataLossCheck lossCheck;
  private final MarkUpdater marks;
  private final Set<String> open = new LinkedHashSet<>();
  private boolean due;

  /** Leases are Linux's. Elsewhere only the write tool comes here, and ends with its write. */
  private boolean stopped = !HostSystem.LINUX.isCurrent();

  private long opens;

  ClosedFiles(DataLossCheck lossCheck, MarkUpdater marks) {
    this.lossCheck = lossCheck;
    this.marks = marks;
  }

  /** The command is about to change the file, and must not meet a lease. */
  synchronized void changing(String path) {
    open.remove(path);
  }

  synchronized void changed(String path) {
    marks.reopened(path);
    watch(path);
  }

  synchronized void moved(String source, String target, boolean directory) {
    if (!directory) {
      open.remove(source);
      watch(target);
      return;
    }
    for (String path : open.stream().filter(at -> Subtrees.contains(source, at)).toList()) {
      open.remove(path);
      open.add(target + path.substring(source.length()));
    }
  }

  synchronized void stop() {
    stopped = true;
    open.clear();
  }

  private void watch(String path) {
    opens++;
    if (!stopped && open.add(path) && !due) {
      schedule(PERIOD);
    }
  }

  private void schedule(Duration delay) {
    due = true;
    long seen = opens;
    var unused = Background.after(delay, () -> round(seen));
  }

  private void round(long opensBefore) {
    List<String> batch;
    synchronized (this) {
      batch = open.stream().limit(MAX_PER_ROUND).toList();
    }
    boolean progress = false;
    for (String path : batch) {
      progress |= examine(path);
    }
    synchronized (this) {
      due = false;
      if (!open.isEmpty()) {
        schedule(progress || opens != opensBefore ? PERIOD : SLOW_PERIOD);
      }
    }
  }

  /** False if the file is still open, which sends it to the back of the line. */
  private synchronized boolean examine(String path) {
    if (!open.remove(path) || !marks.mayHaveOpen(path) || lossCheck.isKnownOutput(path)) {
      return true;
    }
    FileStat seen = FileStat.of(path);
    // A write through another name would look like someone else's.
    if (seen == null || !seen.isFile() || seen.links() > 1) {
      return true;
    }
    int flags = Fcntl.O_RDONLY | Fcntl.O_NONBLOCK | Fcntl.O_NOFOLLOW;
    try (Descriptor file = FileCalls.open(Fcntl.AT_FDCWD, OsText.encode(path), flags, 0)) {
      // The kernel grants a read lease only while nobody has the file open or mapped for writing.
      // An open meanwhile is signalled, by default with SIGIO, which would end the supervisor.
      Kernel.call(Syscall.FCNTL, file, F_SETSIG, SIGURG);
      Kernel.call(Syscall.FCNTL, file, F_SETLEASE, F_RDLCK);
      FileStat left = FileStat.of(path);
      Kernel.call(Syscall.FCNTL, file, F_SETLEASE, F_UNLCK);
      if (left != null && left.inode() == seen.inode()) {
        marks.closed(path, left);
      }
      return true;
    } catch (ErrnoException e) {
      return e.errno() != Errno.EAGAIN || !open.add(path);
    }
  }
}
