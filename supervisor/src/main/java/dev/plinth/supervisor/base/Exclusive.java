package dev.plinth.supervisor.base;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/** Lets one writer at a time at a file, among threads and among supervisors. */
public final class Exclusive {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** The OS's locks belong to a whole process, so its threads queue here first. */
  private static final Object THREADS = new Object();

  /** Work on the file. */
  public interface Work<T> {
    T run() throws IOException;
  }

  private Exclusive() {}

  public static <T> T with(Path file, Work<T> work) throws IOException {
    // A file of its own: closing any descriptor of a file would drop the lock on it.
    Path lock = file.resolveSibling(file.getFileName() + ".lock");
    Nest.createPrivate(Objects.requireNonNull(file.getParent()));
    synchronized (THREADS) {
      try (FileChannel channel =
          FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (channel.tryLock() == null) {
          if (System.nanoTime() - deadline > 0) {
            throw new IOException("another process keeps " + lock + " locked");
          }
          LockSupport.parkNanos(200_000);
        }
        return work.run();
      }
    }
  }
}
