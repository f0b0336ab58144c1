package dev.plinth.supervisor.features.undo;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The trackers of one session's live calls. A daemon works for later calls, so what it changes
 * while one of them runs belongs to that call.
 */
final class SessionTrackers {
  /**
   * A command that has changed nothing for so long is taken for a server, and is not waited for.
   */
  private static final Duration QUIET = Duration.ofSeconds(2);

  private static final Map<String, SessionTrackers> LIVE = new ConcurrentHashMap<>();

  private final List<ChangeTracker> foreground = new CopyOnWriteArrayList<>();
  private final List<ChangeTracker> background = new CopyOnWriteArrayList<>();
  private int calls;

  /** Each use needs a {@link #leave}. */
  static SessionTrackers join(String session) {
    return LIVE.compute(
        session,
        (id, known) -> {
          SessionTrackers trackers = known == null ? new SessionTrackers() : known;
          trackers.calls++;
          return trackers;
        });
  }

  /** Ends the journals of servers and daemons, which go on in new ones. */
  static void cutAll(Path workspace) {
    for (SessionTrackers session : LIVE.values()) {
      session.background.stream()
          .filter(one -> one.isIn(workspace))
          .forEach(ChangeTracker::cutIfWritten);
      session.foreground.stream()
          .filter(one -> one.isIn(workspace))
          .forEach(one -> one.cutIfQuietFor(QUIET));
    }
  }

  /** Another call is about to change files. */
  void cutBackground() {
    background.forEach(ChangeTracker::cutIfWritten);
  }

  void started(ChangeTracker tracker) {
    foreground.add(tracker);
  }

  void ended(ChangeTracker tracker) {
    if (foreground.remove(tracker)) {
      background.add(tracker);
    }
  }

  void leave(String session, ChangeTracker tracker) {
    foreground.remove(tracker);
    background.remove(tracker);
    LIVE.compute(session, (id, known) -> --calls == 0 ? null : known);
  }

  ChangeTracker responsibleFor(ChangeTracker own) {
    ChangeTracker latest = own;
    if (background.contains(own)) {
      for (ChangeTracker running : foreground) {
        latest = running;
      }
    }
    return latest;
  }

  /** The trackers whose processes may have a file open that this one has recorded. */
  List<ChangeTracker> thatMayWriteFor(ChangeTracker tracker) {
    return Stream.concat(Stream.of(tracker), background.stream()).distinct().toList();
  }
}
