package dev.plinth.supervisor.session;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The process trees of one call: the command's own, and those that features start for it. */
final class ProcessTrees {
  private static final int SIGTERM = 15;
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final Set<Running> live = ConcurrentHashMap.newKeySet();
  private final Runnable onGone;
  private int starting;
  private boolean killed;
  private boolean sealed;
  private boolean gone;

  ProcessTrees(Runnable onGone) {
    this.onGone = onGone;
  }

  Running start(Sandbox sandbox, Launch launch) {
    synchronized (this) {
      if (gone || killed) {
        throw new PlinthException("the call has ended, so nothing more can start under it.");
      }
      starting++;
    }
    try {
      Running running = sandbox.start(launch);
      live.add(running);
      var unused = running.treeGone().whenComplete((none, failure) -> forget(running));
      if (wasKilled()) {
        running.killTree();
      }
      return running;
    } finally {
      synchronized (this) {
        starting--;
      }
      finishIfEmpty();
    }
  }

  List<Long> processIds() {
    return live.stream().flatMap(running -> running.processIds().stream()).toList();
  }

  boolean isEmpty() {
    return live.stream().allMatch(running -> running.treeGone().isDone());
  }

  /** Gives the processes a moment to remove their lock files and flush, then kills them. */
  void terminate() {
    live.forEach(running -> running.signal(SIGTERM, true));
    CompletableFuture.allOf(live.stream().map(Running::treeGone).toArray(CompletableFuture[]::new))
        .exceptionally(failure -> null)
        .completeOnTimeout(null, GRACE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    kill();
  }

  void kill() {
    synchronized (this) {
      killed = true;
    }
    live.stream().filter(running -> !running.treeGone().isDone()).forEach(Running::killTree);
  }

  /** The call's own work is over, so the end of its last tree is the end of the call. */
  void seal() {
    synchronized (this) {
      sealed = true;
    }
    finishIfEmpty();
  }

  private synchronized boolean wasKilled() {
    return killed;
  }

  private synchronized void forget(Running running) {
    live.remove(running);
    if (sealed) {
      Background.run(this::finishIfEmpty);
    }
  }

  private void finishIfEmpty() {
    synchronized (this) {
      if (gone || !sealed || starting > 0 || !isEmpty()) {
        return;
      }
      gone = true;
    }
    onGone.run();
  }
}
