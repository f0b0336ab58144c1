package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.undo.journal.Retention;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import dev.plinth.supervisor.workspace.history.GitRecorder;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Guards each call's deletions, and journals its changes. */
public final class UndoFeature {
  /**
   * Undo's part in one command.
   *
   * @param keeping records what gated git does, and asks only if a file cannot be kept
   */
  public record Attached(Additions additions, GitRecorder keeping) {}

  private static final Duration CLEAN_UP_DELAY = Duration.ofSeconds(5);

  private final Nest nest;
  private final AtomicBoolean cleanUpDue = new AtomicBoolean();

  public UndoFeature(Nest nest) {
    this.nest = nest;
  }

  public Attached attach(AdmittedCall call) {
    return attach(call, new ChangeWatcher() {}, (event, fields) -> {});
  }

  /**
   * Takes the call's part in undo.
   *
   * @param report is told of the files that gated git changes
   * @param ledger takes an event and its fields
   */
  public Attached attach(AdmittedCall call, ChangeWatcher report, BiConsumer<String, Json> ledger) {
    if (call.readOnly() || !call.guarantees().given().contains(Guarantee.UNDO)) {
      Additions additions =
          !call.readOnly() && call.guarantees().comparesChanges()
              ? compare(call, report)
              : new Additions();
      return new Attached(additions, new GitRecording(nest, call, null, report, ledger));
    }
    DataLossCheck lossCheck = new DataLossCheck(nest, call.workspace());
    boolean guarded = call.mode() != Mode.YOLO && !wasDeletionApproved(call);
    Additions additions = new Additions();
    ChangeTracker tracker =
        track(
            call, "sh", lossCheck, guarded ? new DeletionGuard(call, lossCheck) : null, additions);
    return new Attached(additions, new GitRecording(nest, call, tracker, report, ledger));
  }

  public Additions attachToWrite(AdmittedCall call) {
    Additions additions = new Additions();
    if (call.guarantees().recordsChanges()) {
      track(call, "write", new DataLossCheck(nest, call.workspace()), null, additions);
    }
    if (call.guarantees().comparesChanges()) {
      Comparisons comparisons = Comparisons.of(nest, call.workspace());
      // What running commands have done comes first, and this write is none of theirs.
      additions.watchers.add(comparisons.writeWatcher());
      comparisons.catchUpWithRunning();
    }
    return additions;
  }

  public void close() {
    PendingJournals.pending().join();
    MarkUpdater.saveAll();
    cleanUp();
  }

  /** Approval covers what its prompt showed: one caused by the mode says nothing of deleting. */
  private static boolean wasDeletionApproved(AdmittedCall call) {
    return call.approved() && call.decision().covers(Effect.DELETE);
  }

  private Additions compare(AdmittedCall call, ChangeWatcher report) {
    Comparisons comparisons = Comparisons.of(nest, call.workspace());
    Additions additions =
        new ComparedCall(call, comparisons, report, wasDeletionApproved(call)).additions();
    additions.onEnded.add(this::cleanUpSoon);
    return additions;
  }

  private ChangeTracker track(
      AdmittedCall call,
      String tool,
      DataLossCheck lossCheck,
      @Nullable DeletionGuard deletions,
      Additions additions) {
    LossGuard losses = call.mode() == Mode.YOLO ? null : new LossGuard(call, tool, lossCheck);
    SessionTrackers session = SessionTrackers.join(call.sessionId());
    ChangeTracker tracker = new ChangeTracker(nest, session, call, lossCheck, deletions, losses);
    session.cutBackground();
    if (tool.equals("sh")) {
      session.started(tracker);
    }
    additions.watchers.add(tracker.watcher());
    additions.onStarted.add(tracker::started);
    additions.onEnded.add(
        () -> {
          session.ended(tracker);
          cut(tracker);
        });
    additions.onTreeGone.add(
        () -> {
          session.leave(call.sessionId(), tracker);
          cut(tracker);
        });
    return tracker;
  }

  private void cut(ChangeTracker tracker) {
    if (tracker.cut()) {
      cleanUpSoon();
    }
  }

  private void cleanUpSoon() {
    if (cleanUpDue.compareAndSet(false, true)) {
      var unused = Background.after(CLEAN_UP_DELAY, this::cleanUp);
    }
  }

  private void cleanUp() {
    if (cleanUpDue.getAndSet(false)) {
      Retention.STANDARD.enforce(nest);
    }
  }
}
