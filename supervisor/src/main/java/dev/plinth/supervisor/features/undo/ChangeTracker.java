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
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows one call's changes. A call that changes nothing costs nothing here. A session's trackers
 * pass work to each other, so they share one lock.
 */
final class ChangeTracker {
  /** Up to this many names are sealed before the caller gets its result. */
  private static final int QUICK_SEAL = 500;

  private final Nest nest;
  private final AdmittedCall call;
  private final DataLossCheck lossCheck;
  private final @Nullable DeletionGuard deletions;
  private final @Nullable LossGuard losses;
  private final List<Running> trees = new CopyOnWriteArrayList<>();
  private final SessionTrackers session;
  private @Nullable RecordingSegment segment;
  private long lastChange;
  private int part;

  /** A guard is null where its question needs no asking. */
  ChangeTracker(
      Nest nest,
      SessionTrackers session,
      AdmittedCall call,
      DataLossCheck lossCheck,
      @Nullable DeletionGuard deletions,
      @Nullable LossGuard losses) {
    this.deletions = deletions;
    this.losses = losses;
    this.nest = nest;
    this.session = session;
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

  /** The watcher for the call's own processes, and for the daemons that it leaves behind. */
  ChangeWatcher watcher() {
    return new ChangeWatcher() {
      @Override
      public Review review(FileChange change) {
        return responsible(change).review(change);
      }

      @Override
      public void before(FileChange change) {
        responsible(change).before(change);
      }

      @Override
      public void after(FileChange change) {
        responsible(change).after(change);
      }

      @Override
      public void nextToolCall() {
        beginPart();
      }

      @Override
      public void abandoned(FileChange change) {
        synchronized (session) {
          if (segment != null) {
            segment.abandoned(change.path());
          }
        }
      }
    };
  }

  /** An agent is one long call. Each of its tool calls gets its own id, and its own questions. */
  private void beginPart() {
    synchronized (session) {
      cut();
      part++;
    }
    if (deletions != null) {
      deletions.forgetAnswer();
    }
    if (losses != null) {
      losses.forgetAnswer();
    }
  }

  private ChangeWatcher responsible(FileChange change) {
    ChangeTracker other = session.responsibleFor(this);
    return (other != this && covers(other.call, change.path()) ? other : this).watcher(true, true);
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
        CompletableFuture<Void> sealing = PendingJournals.pendingAt(change.path());
        if (sealing == null && change.source() != null) {
          sealing = PendingJournals.pendingAt(change.source());
        }
        if (sealing != null) {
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
          synchronized (session) {
            current().before(change, own);
          }
        }
      }

      @Override
      public void after(FileChange change) {
        if (covers(call, change.path())) {
          synchronized (session) {
            current().after(change, own);
            lastChange = System.nanoTime();
          }
        }
      }
    };
  }

  /** Keeps the old content before the change is agreed to, so that a failure can still stop it. */
  private Review keep(FileChange change, String touched) {
    String loss;
    String stopped;
    synchronized (session) {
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

  boolean isIn(Path workspace) {
    return call.workspace().equals(workspace);
  }

  /** Ends the present segment, unless files have changed within the given time. */
  void cutIfQuietFor(Duration quiet) {
    synchronized (session) {
      if (System.nanoTime() - lastChange >= quiet.toNanos()) {
        cut();
      }
    }
  }

  /** Ends the present segment, and tells whether there was one. */
  boolean cut() {
    synchronized (session) {
      RecordingSegment ended = segment;
      if (ended == null) {
        return false;
      }
      segment = null;
      for (ChangeTracker holder : session.thatMayWriteFor(this)) {
        ended.handOver(OpenFiles.of(holder.trees), holder::current);
      }
      if (ended.size() <= QUICK_SEAL) {
        ended.seal(Long.MAX_VALUE);
      } else {
        ended.tellOfFailure();
        Instant now = Instant.now();
        long end = TimeUnit.SECONDS.toNanos(now.getEpochSecond()) + now.getNano();
        PendingJournals.inBackground(call.files().layout().writable(), () -> ended.seal(end));
      }
      return true;
    }
  }

  /** Ends the present segment if it has a journal, so that journals follow each other in time. */
  void cutIfWritten() {
    synchronized (session) {
      if (segment != null && segment.size() > 0) {
        cut();
      }
    }
  }

  private String journalId() {
    return part == 0 ? call.callId() : call.callId() + "-" + part;
  }

  /** The caller holds the session's lock. */
  private RecordingSegment current() {
    if (segment == null) {
      segment = new RecordingSegment(nest, call, this::journalId, lossCheck);
      lastChange = System.nanoTime();
    }
    return segment;
  }
}
