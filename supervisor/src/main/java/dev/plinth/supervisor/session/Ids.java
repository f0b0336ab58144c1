package dev.plinth.supervisor.session;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Names for calls and sessions. They are handles, not secrets. */
final class Ids {
  private static final int RADIX = 36;
  private static final long PER_MILLISECOND = RADIX * RADIX * RADIX * RADIX;
  private static final AtomicLong LAST = new AtomicLong();

  private Ids() {}

  /** Sorts by time. The random part keeps two supervisors apart. */
  static String next() {
    long fresh =
        System.currentTimeMillis() * PER_MILLISECOND
            + ThreadLocalRandom.current().nextLong(PER_MILLISECOND);
    return Long.toString(LAST.updateAndGet(last -> Math.max(last + 1, fresh)), RADIX);
  }
}
