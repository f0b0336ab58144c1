package dev.plinth.supervisor.sandbox.broker;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Read-write locks on trees of folders. Two claims conflict only if one is exclusive and a tree of
 * one lies in a tree of the other, so work in one workspace never waits for another.
 */
public final class TreeLocks {
  private final ReentrantLock mutex = new ReentrantLock();
  private final Condition released = mutex.newCondition();

  /** Those that hold and those that wait, oldest first, so that none is starved. */
  private final List<Claim> claims = new ArrayList<>();

  /** Takes all the trees at once, which rules out a deadlock. */
  public Claim lock(List<String> trees, boolean exclusive) {
    Claim claim = new Claim(trees, exclusive);
    mutex.lock();
    try {
      claims.add(claim);
      while (mustWait(claim)) {
        released.awaitUninterruptibly();
      }
    } finally {
      mutex.unlock();
    }
    return claim;
  }

  /** Ignores letter case, as some filesystems do. */
  static boolean contains(String tree, String path) {
    return path.regionMatches(true, 0, tree, 0, tree.length())
        && (path.length() == tree.length()
            || path.charAt(tree.length()) == '/'
            || tree.equals("/"));
  }

  private boolean mustWait(Claim claim) {
    for (Claim earlier : claims) {
      if (earlier.equals(claim)) {
        break;
      }
      if (earlier.conflictsWith(claim)) {
        return true;
      }
    }
    return false;
  }

  /** Held until it is closed. */
  public final class Claim implements AutoCloseable {
    private final List<String> trees;
    private final boolean exclusive;

    private Claim(List<String> trees, boolean exclusive) {
      this.trees = trees;
      this.exclusive = exclusive;
    }

    @Override
    public void close() {
      mutex.lock();
      try {
        claims.remove(this);
        released.signalAll();
      } finally {
        mutex.unlock();
      }
    }

    private boolean conflictsWith(Claim other) {
      if (exclusive || other.exclusive) {
        for (String own : trees) {
          for (String others : other.trees) {
            if (contains(own, others) || contains(others, own)) {
              return true;
            }
          }
        }
      }
      return false;
    }
  }
}
