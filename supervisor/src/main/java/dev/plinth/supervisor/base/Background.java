package dev.plinth.supervisor.base;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The supervisor's shared threads. They are daemons, so they never keep a JVM alive. */
public final class Background {
  private static final ThreadPoolExecutor POOL =
      new ThreadPoolExecutor(
          0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), daemons("plinth"));
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, daemons("plinth-timer"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.prestartCoreThread();
  }

  private Background() {}

  /** Runs a task that may block. */
  public static void run(Runnable task) {
    // A new thread inherits its maker's umask and capabilities, so no broker thread may make one.
    if (!POOL.getQueue().offer(task)) {
      TIMER.execute(() -> POOL.execute(task));
    }
  }

  /** Runs a task that may block after a delay, unless the result is cancelled first. */
  public static Future<?> after(Duration delay, Runnable task) {
    return TIMER.schedule(() -> run(task), delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  public static ThreadFactory daemons(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
