package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Listener.Notification;
import dev.plinth.bridge.linux.SameCpu;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Forks;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Gives descriptors to the processes of one command. */
public final class Handover {
  /** Up to this many, an open is not worth touching the caller's CPU affinity. */
  private static final int FEW_OPENS = 64;

  private final AtomicLong opens = new AtomicLong();
  private final Listener listener;
  private final boolean staysBlocked;

  public Handover(Listener listener, BrokerSettings settings) {
    this.listener = listener;
    this.staysBlocked = settings.waitsKillably();
  }

  /** Returns the number of the caller's copy. The call is not answered yet. */
  public int give(Notification call, Descriptor file, boolean closeOnExec) throws ErrnoException {
    try (SameCpu unused = sameCpuAs(call)) {
      return listener.giveDescriptor(call, file, -1, closeOnExec);
    }
  }

  /**
   * Closes the broker's copy, and waits until no child of the supervisor has one either. The caller
   * could not execute a file that it has just written otherwise.
   */
  public static void letGo(Descriptor file) {
    file.close();
    if (Forks.LOCK.isWriteLocked()) {
      awaitFork();
    }
  }

  @SuppressWarnings("LockNotBeforeTry")
  private static void awaitFork() {
    Forks.LOCK.readLock().lock();
    Forks.LOCK.readLock().unlock();
  }

  /** Giving a descriptor wakes the caller and then the broker, and neither on the waker's CPU. */
  private @Nullable SameCpu sameCpuAs(Notification call) {
    return staysBlocked && opens.incrementAndGet() > FEW_OPENS ? new SameCpu(call.thread()) : null;
  }
}
