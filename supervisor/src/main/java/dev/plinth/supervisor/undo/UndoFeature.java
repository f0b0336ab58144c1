package dev.plinth.supervisor.undo;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.call.CallContext;
import dev.plinth.supervisor.call.CallFeature;
import dev.plinth.supervisor.call.CallSetup;
import dev.plinth.supervisor.containment.ChangeWatcher;
import dev.plinth.supervisor.host.Background;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.journal.Retention;
import dev.plinth.supervisor.work.Assessor;
import dev.plinth.supervisor.work.Author;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Guards each call's deletions, and journals its changes. */
public final class UndoFeature implements CallFeature {
  private static final Duration CLEAN_UP_DELAY = Duration.ofSeconds(5);
  private static final Map<String, Tracker> TRACKERS = new ConcurrentHashMap<>();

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
    Tracker tracker = TRACKERS.get(call.callId());
    return tracker == null ? new ChangeWatcher() {} : tracker.watcher(own, false);
  }

  @Override
  public void attach(CallSetup call) {
    if (call.readOnly() || !call.guarantees().given().contains(Guarantee.UNDO)) {
      return;
    }
    Assessor assessor = new Assessor(nest, call.workspace());
    boolean guarded = call.mode() != Mode.YOLO && !wasDeletionApproved(call);
    call.onStarted(
        track(call, "sh", assessor, guarded ? new DeletionGuard(call, assessor) : null)::started);
  }

  @Override
  public void attachToWrite(CallContext call) {
    if (call.guarantees().given().contains(Guarantee.UNDO)) {
      track(call, "write", new Assessor(nest, call.workspace()), null);
    }
  }

  @Override
  public void close() {
    Sealing.pending().join();
    Author.saveAll();
    cleanUp();
  }

  /**
   * A yes covers what its prompt showed: one that only the mode wanted says nothing of deleting.
   */
  private static boolean wasDeletionApproved(CallSetup call) {
    return call.approved() && call.decision().covers(Effect.DELETE);
  }

  private Tracker track(
      CallContext call, String tool, Assessor assessor, @Nullable DeletionGuard deletions) {
    LossGuard losses = call.mode() == Mode.YOLO ? null : new LossGuard(call, tool, assessor);
    Tracker tracker = new Tracker(nest, call, assessor, deletions, losses);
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

  private void cut(Tracker tracker) {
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
