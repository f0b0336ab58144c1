package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.ChangeWatcher.Review;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows one call's changes. A call that changes nothing costs nothing here. */
final class ChangeTracker {
  /** Up to this many names are sealed before the caller gets its result. */
  private static final int QUICK_SEAL = 500;

  private final Nest nest;
  private final AdmittedCall call;
  private final DataLossCheck lossCheck;
  private final @Nullable DeletionGuard deletions;
  private final @Nullable LossGuard losses;
  private final List<Running> trees = new CopyOnWriteArrayList<>();
  private @Nullable RecordingSegment segment;

  /** A guard is null where its question needs no asking. */
  ChangeTracker(
      Nest nest,
      AdmittedCall call,
      DataLossCheck lossCheck,
      @Nullable DeletionGuard deletions,
      @Nullable LossGuard losses) {
    this.deletions = deletions;
    this.losses = losses;
    this.nest = nest;
    this.call = call;
    this.lossCheck = lossCheck;
  }

  /** Whether the path is the business of undo and the guard: not a cache, and not git's data. */
  static boolean covers(AdmittedCall call, String path) {
    Zone zone = call.files().zoneOf(path);
    return (zone == Zone.WORKSPACE || zone == Zone.GRANTED)
        && !path.contains("/.git/")
        && !path.endsWith("/.git");
  }

  void started(Running tree) {
    trees.add(tree);
  }

  /**
   * A watcher for some of the call's processes.
   *
   * @param own false for a process that writes someone else's work, as a stash's pop does
   * @param guarded false for one whose deletions have been judged beforehand
   */
  ChangeWatcher watcher(boolean own, boolean guarded) {
    return new ChangeWatcher() {
      @Override
      public Review review(FileChange change) {
        CompletableFuture<Void> sealing = PendingJournals.pending();
        if (!sealing.isDone()) {
          return new Review.Wait(sealing);
        }
        String touched = RecordingSegment.touchedBy(change);
        if (touched == null || !covers(call, change.path())) {
          return Review.PROCEED;
        }
        for (String path :
            change.source() == null ? List.of(touched) : List.of(change.path(), change.source())) {
          if (lossCheck.needsGitFor(path)) {
            return new Review.Wait(
                CompletableFuture.supplyAsync(() -> lossCheck.outputRootOf(path), Background::run));
          }
        }
        Review review = guarded && deletions != null ? deletions.review(change) : Review.PROCEED;
        return review instanceof Review.Proceed ? keep(change, touched) : review;
      }

      @Override
      public void before(FileChange change) {
        boolean plainlyNew = change.kind() == FileChange.Kind.CREATE && change.source() == null;
        if (!plainlyNew && covers(call, change.path())) {
          synchronized (ChangeTracker.this) {
            current().before(change, own);
          }
        }
      }

      @Override
      public void after(FileChange change) {
        if (covers(call, change.path())) {
          synchronized (ChangeTracker.this) {
            current().after(change, own);
          }
        }
      }
    };
  }

  /** Keeps the old content before the change is agreed to, so that a failure can still stop it. */
  private Review keep(FileChange change, String touched) {
    String loss;
    String stopped;
    synchronized (this) {
      CompletableFuture<?> copying = current().prepare(touched);
      if (!copying.isDone()) {
        return new Review.Wait(copying);
      }
      loss = current().keepAhead(touched);
      stopped = current().announce(change);
    }
    // Without a journal, undo could not take back a new name or mode either.
    boolean unrecorded =
        change.kind() == FileChange.Kind.RENAME
            || (change.kind() == FileChange.Kind.METADATA && loss != null);
    if (stopped != null && unrecorded && losses != null) {
      Review review = losses.review(Objects.requireNonNullElse(change.source(), touched), stopped);
      if (!(review instanceof Review.Proceed)) {
        return review;
      }
    }
    boolean harmless = change.kind() == FileChange.Kind.METADATA || change.directory();
    boolean approved =
        change.kind() == FileChange.Kind.DELETE && (deletions == null || deletions.isApproved());
    return loss == null || losses == null || harmless || approved
        ? Review.PROCEED
        : losses.review(touched, loss);
  }

  /** Ends the present segment, and tells whether there was one. */
  synchronized boolean cut() {
    RecordingSegment ended = segment;
    if (ended == null) {
      return false;
    }
    segment = null;
    ended.handOver(OpenFiles.of(trees), this::current);
    if (ended.size() <= QUICK_SEAL) {
      ended.seal(Long.MAX_VALUE);
    } else {
      ended.tellOfFailure();
      Instant now = Instant.now();
      long end = TimeUnit.SECONDS.toNanos(now.getEpochSecond()) + now.getNano();
      PendingJournals.inBackground(() -> ended.seal(end));
    }
    return true;
  }

  private synchronized RecordingSegment current() {
    if (segment == null) {
      segment = new RecordingSegment(nest, call, lossCheck);
    }
    return segment;
  }
}
