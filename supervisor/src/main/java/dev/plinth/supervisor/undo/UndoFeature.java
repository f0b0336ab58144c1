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
   * A watcher for a trusted process of the call. It keeps what undo needs and never asks.
   *
   * @param own whether what the process writes counts as made by Plinth
   */
  public static ChangeWatcher keeping(CallContext call, boolean own) {
    Tracker tracker = TRACKERS.get(call.callId());
    return tracker == null ? new ChangeWatcher() {} : tracker.watcher(own);
  }

  @Override
  public void attach(CallSetup call) {
    if (call.readOnly() || !call.guarantees().given().contains(Guarantee.UNDO)) {
      return;
    }
    Assessor assessor = new Assessor(nest, call.workspace());
    call.onStarted(track(call, assessor)::started);
    if (call.mode() != Mode.YOLO && !wasDeletionApproved(call)) {
      call.watch(new DeletionGuard(call, assessor));
    }
  }

  @Override
  public void attachToWrite(CallContext call) {
    track(call, new Assessor(nest, call.workspace()));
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

  private Tracker track(CallContext call, Assessor assessor) {
    Tracker tracker = new Tracker(nest, call, assessor);
    TRACKERS.put(call.callId(), tracker);
    call.watch(tracker.watcher(true));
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
