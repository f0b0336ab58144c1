package dev.plinth.supervisor.host;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** The supervisor's shared threads. They are daemons, so they never keep a JVM alive. */
public final class Background {
  private static final ExecutorService POOL = Executors.newCachedThreadPool(daemons("plinth"));
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, daemons("plinth-timer"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private Background() {}

  /** Runs a task that may block. */
  public static void run(Runnable task) {
    POOL.execute(task);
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
