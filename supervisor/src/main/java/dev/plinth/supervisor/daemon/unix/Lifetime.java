package dev.plinth.supervisor.daemon.unix;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Counts the clients being served, and decides when the supervisor ends. */
public final class Lifetime {
  public static final int MAX_CLIENTS = 256;

  private static final Duration TICK = Duration.ofSeconds(1);

  public enum Admission {
    ADMITTED,
    FULL,
    ENDING
  }

  private final BooleanSupplier noSessions;
  private int clients;
  private long lastUse = System.nanoTime();
  private boolean ending;

  public Lifetime(BooleanSupplier noSessions) {
    this.noSessions = noSessions;
  }

  public synchronized Admission admit() {
    if (ending) {
      return Admission.ENDING;
    }
    if (clients == MAX_CLIENTS) {
      return Admission.FULL;
    }
    clients++;
    return Admission.ADMITTED;
  }

  public synchronized void release() {
    clients--;
    lastUse = System.nanoTime();
    if (ending) {
      notifyAll();
    }
  }

  public synchronized void end() {
    ending = true;
    notifyAll();
  }

  /** Ends unless that would lose a command or a session. */
  synchronized boolean endIfIdle() {
    if (clients == 0 && noSessions.getAsBoolean()) {
      end();
    }
    return ending;
  }

  /**
   * Returns when it is time to end: on request, after the idle time, or when no new client could
   * come and the last has left.
   */
  public synchronized void awaitEnd(Duration idleTime, BooleanSupplier reachable)
      throws InterruptedException {
    while (!ending) {
      wait(TICK.toMillis());
      if (clients > 0) {
        continue;
      }
      if (!noSessions.getAsBoolean()) {
        lastUse = System.nanoTime();
      }
      ending |= !reachable.getAsBoolean() || System.nanoTime() - lastUse >= idleTime.toNanos();
    }
  }

  /** Gives the remaining clients time to get their exit status. */
  public synchronized void awaitClients(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (clients > 0 && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }
}
