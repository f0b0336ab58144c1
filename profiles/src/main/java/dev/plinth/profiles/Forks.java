package dev.plinth.profiles;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Keeps the supervisor's forks and its broker apart. A child's copy of a descriptor that is on its
 * way to a command would make that command's next exec of the file fail with ETXTBSY.
 */
public final class Forks {
  /** A fork holds the write lock. The broker waits for that to end before it answers an open. */
  public static final ReentrantReadWriteLock LOCK = new ReentrantReadWriteLock();

  private static final long MAX_WAIT_MILLIS = 500;

  /** Starts a child process. */
  public interface Fork<T> {
    T start() throws IOException;
  }

  private Forks() {}

  /** Starts the process without the lock where waiting for that could never end. */
  public static <T> T start(Fork<T> fork) throws IOException {
    boolean locked = false;
    try {
      // A read lock cannot be upgraded, and the broker may be waiting for the caller.
      locked =
          LOCK.getReadHoldCount() == 0
              && LOCK.writeLock().tryLock(MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    try {
      return fork.start();
    } finally {
      if (locked) {
        LOCK.writeLock().unlock();
      }
    }
  }
}
