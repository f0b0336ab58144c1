package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.undo.journal.Retention;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Guards each call's deletions, and journals its changes. */
public final class UndoFeature {
  /**
   * Undo's part in one command.
   *
   * @param keeping gives a watcher for a trusted process of the call, which keeps what undo needs
   *     and asks only if that fails. It takes whether what the process writes counts as made by
   *     Plinth.
   */
  public record Attached(Additions additions, Function<Boolean, ChangeWatcher> keeping) {}

  private static final Duration CLEAN_UP_DELAY = Duration.ofSeconds(5);

  private final Nest nest;
  private final AtomicBoolean cleanUpDue = new AtomicBoolean();

  public UndoFeature(Nest nest) {
    this.nest = nest;
  }

  public Attached attach(AdmittedCall call) {
    if (call.readOnly() || !call.guarantees().given().contains(Guarantee.UNDO)) {
      return new Attached(new Additions(), own -> new ChangeWatcher() {});
    }
    DataLossCheck lossCheck = new DataLossCheck(nest, call.workspace());
    boolean guarded = call.mode() != Mode.YOLO && !wasDeletionApproved(call);
    ChangeTracker tracker =
        tracker(call, "sh", lossCheck, guarded ? new DeletionGuard(call, lossCheck) : null);
    return new Attached(additionsOf(tracker), own -> tracker.watcher(own, false));
  }

  public Additions attachToWrite(AdmittedCall call) {
    return call.guarantees().given().contains(Guarantee.UNDO)
        ? additionsOf(tracker(call, "write", new DataLossCheck(nest, call.workspace()), null))
        : new Additions();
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

  private ChangeTracker tracker(
      AdmittedCall call, String tool, DataLossCheck lossCheck, @Nullable DeletionGuard deletions) {
    LossGuard losses = call.mode() == Mode.YOLO ? null : new LossGuard(call, tool, lossCheck);
    return new ChangeTracker(nest, call, lossCheck, deletions, losses);
  }

  private Additions additionsOf(ChangeTracker tracker) {
    Additions additions = new Additions();
    additions.watchers.add(tracker.watcher(true, true));
    additions.onStarted.add(tracker::started);
    additions.onEnded.add(() -> cut(tracker));
    additions.onTreeGone.add(() -> cut(tracker));
    return additions;
  }

  private void cut(ChangeTracker tracker) {
    if (tracker.cut() && cleanUpDue.compareAndSet(false, true)) {
      var unused = Background.after(CLEAN_UP_DELAY, this::cleanUp);
    }
  }

  private void cleanUp() {
    if (cleanUpDue.getAndSet(false)) {
      Retention.STANDARD.enforce(nest);
    }
  }
}
