package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A numbered, empty folder that one run holds. Numbers are used again, since agents record paths
 * through their folder and must find them at the next start.
 */
record CopySlot(Path folder, FileChannel lock) implements AutoCloseable {
  private static final int MAX_RUNS = 64;

  /** A process loses its lock on a file when it closes any channel to it. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  static CopySlot take(Path parent) throws IOException {
    Nest.createPrivate(parent);
    for (int number = 0; number < MAX_RUNS; number++) {
      Path folder = parent.resolve(Integer.toString(number));
      if (!HELD.add(folder)) {
        continue;
      }
      FileChannel lock = null;
      boolean taken = false;
      try {
        lock =
            FileChannel.open(
                parent.resolve(number + ".held"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        if (lock.tryLock() != null && FileTrees.remove(folder)) {
          Nest.createPrivate(folder);
          taken = true;
          return new CopySlot(folder, lock);
        }
      } finally {
        if (!taken) {
          release(folder, lock);
        }
      }
    }
    throw new IOException(MAX_RUNS + " runs use " + OsText.of(parent) + " already");
  }

  @Override
  public void close() throws IOException {
    release(folder, lock);
  }

  private static void release(Path folder, @Nullable FileChannel lock) throws IOException {
    try {
      if (lock != null) {
        lock.close();
      }
    } finally {
      HELD.remove(folder);
    }
  }
}
