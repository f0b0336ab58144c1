package dev.plinth.supervisor.undo;

import dev.plinth.profiles.files.Zone;
import dev.plinth.supervisor.call.CallContext;
import dev.plinth.supervisor.containment.ChangeWatcher;
import dev.plinth.supervisor.containment.FileChange;
import dev.plinth.supervisor.containment.Running;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.work.Assessor;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows one call's changes. A call that changes nothing costs nothing here. */
final class Tracker {
  /** Up to this many names are sealed before the caller gets its result. */
  private static final int QUICK_SEAL = 500;

  private final Nest nest;
  private final CallContext call;
  private final Assessor assessor;
  private final List<Running> trees = new CopyOnWriteArrayList<>();
  private @Nullable Stretch stretch;

  Tracker(Nest nest, CallContext call, Assessor assessor) {
    this.nest = nest;
    this.call = call;
    this.assessor = assessor;
  }

  /** Whether the path is the business of undo and the guard: not a cache, and not git's data. */
  static boolean covers(CallContext call, String path) {
    Zone zone = call.files().zoneOf(path);
    return (zone == Zone.WORKSPACE || zone == Zone.GRANTED)
        && !path.contains("/.git/")
        && !path.endsWith("/.git");
  }

  void started(Running tree) {
    trees.add(tree);
  }

  /** {@code own} is false for a process that writes someone else's work, as a stash's pop does. */
  ChangeWatcher watcher(boolean own) {
    return new ChangeWatcher() {
      @Override
      public Review review(FileChange change) {
        CompletableFuture<Void> sealing = Sealing.pending();
        return sealing.isDone() ? Review.PROCEED : new Review.Wait(sealing);
      }

      @Override
      public void before(FileChange change) {
        boolean plainlyNew = change.kind() == FileChange.Kind.CREATE && change.source() == null;
        if (!plainlyNew && covers(call, change.path())) {
          synchronized (Tracker.this) {
            current().before(change, own);
          }
        }
      }

      @Override
      public void after(FileChange change) {
        if (covers(call, change.path())) {
          synchronized (Tracker.this) {
            current().after(change, own);
          }
        }
      }
    };
  }

  /** Ends the present stretch, and tells whether there was one. */
  synchronized boolean cut() {
    Stretch ended = stretch;
    if (ended == null) {
      return false;
    }
    stretch = null;
    ended.handOver(OpenFiles.of(trees), this::current);
    if (ended.size() <= QUICK_SEAL) {
      ended.seal(Long.MAX_VALUE);
    } else {
      ended.tellOfFailure();
      Instant now = Instant.now();
      long end = TimeUnit.SECONDS.toNanos(now.getEpochSecond()) + now.getNano();
      Sealing.inBackground(() -> ended.seal(end));
    }
    return true;
  }

  private synchronized Stretch current() {
    if (stretch == null) {
      stretch = new Stretch(nest, call, assessor);
    }
    return stretch;
  }
}
