package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.CallContext;
import dev.plinth.supervisor.features.CallFeature;
import dev.plinth.supervisor.features.CallSetup;
import dev.plinth.supervisor.features.undo.journal.Retention;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Guards each call's deletions, and journals its changes. */
public final class UndoFeature implements CallFeature {
  private static final Duration CLEAN_UP_DELAY = Duration.ofSeconds(5);
  private static final Map<String, ChangeTracker> TRACKERS = new ConcurrentHashMap<>();

  private final Nest nest;
  private final AtomicBoolean cleanUpDue = new AtomicBoolean();

  public UndoFeature(Nest nest, Distribution distribution) {
    this.nest = nest;
  }

  /**
   * A watcher for a trusted process of the call. It keeps what undo needs, and asks only if that
   * fails.
   *
   * @param own whether what the process writes counts as made by Plinth
   */
  public static ChangeWatcher keeping(CallContext call, boolean own) {
    ChangeTracker tracker = TRACKERS.get(call.callId());
    return tracker == null ? new ChangeWatcher() {} : tracker.watcher(own, false);
  }

  @Override
  public void attach(CallSetup call) {
    if (call.readOnly() || !call.guarantees().given().contains(Guarantee.UNDO)) {
      return;
    }
    DataLossCheck assessor = new DataLossCheck(nest, call.workspace());
    boolean guarded = call.mode() != Mode.YOLO && !wasDeletionApproved(call);
    call.onStarted(
        track(call, "sh", assessor, guarded ? new DeletionGuard(call, assessor) : null)::started);
  }

  @Override
  public void attachToWrite(CallContext call) {
    if (call.guarantees().given().contains(Guarantee.UNDO)) {
      track(call, "write", new DataLossCheck(nest, call.workspace()), null);
    }
  }

  @Override
  public void close() {
    PendingJournals.pending().join();
    MarkUpdater.saveAll();
    cleanUp();
  }

  /**
   * A yes covers what its prompt showed: one that only the mode wanted says nothing of deleting.
   */
  private static boolean wasDeletionApproved(CallSetup call) {
    return call.approved() && call.decision().covers(Effect.DELETE);
  }

  private ChangeTracker track(
      CallContext call, String tool, DataLossCheck assessor, @Nullable DeletionGuard deletions) {
    LossGuard losses = call.mode() == Mode.YOLO ? null : new LossGuard(call, tool, assessor);
    ChangeTracker tracker = new ChangeTracker(nest, call, assessor, deletions, losses);
    TRACKERS.put(call.callId(), tracker);
    call.watch(tracker.watcher(true, true));
    call.onEnded(() -> cut(tracker));
    call.onTreeGone(
        () -> {
          TRACKERS.remove(call.callId());
          cut(tracker);
        });
    return tracker;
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
