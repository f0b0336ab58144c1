package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.posix.ErrnoException;
import org.jspecify.annotations.Nullable;

/** A command's umask, without reading /proc for every file that it makes. */
public final class Umasks {
  /** Far too short for a thread's id to pass to another. */
  private static final long FRESH_NANOS = 50_000_000;

  private record Reading(int thread, int umask, long time) {}

  private final int inherited;
  private volatile boolean everSet;
  private volatile @Nullable Reading latest;

  public Umasks(int inherited) {
    this.inherited = inherited;
  }

  /** Some process of the tree is about to set its own. */
  public Reply set() {
    everSet = true;
    latest = null;
    return Reply.RESUME;
  }

  int of(int thread) throws ErrnoException {
    if (!everSet) {
      return inherited;
    }
    Reading known = latest;
    long now = System.nanoTime();
    if (known != null && known.thread() == thread && now - known.time() < FRESH_NANOS) {
      return known.umask();
    }
    String status = Proc.host().read(thread + "/status");
    int umask = Integer.parseInt(Proc.field(status, "Umask"), 8);
    // Another thread's umask call could have been let through and not yet have taken effect.
    latest = Proc.field(status, "Threads").equals("1") ? new Reading(thread, umask, now) : null;
    return umask;
  }
}
