package dev.plinth.supervisor.agents.hooks;

import dev.plinth.supervisor.base.Background;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Values that can be taken out once, and only for a while. Safe for concurrent use. */
final class OneTimeStore<V> {
  private static final int MOST = 1024;

  private record Locker<V>(V value, Instant expiry, Future<?> sweep) {}

  private final Map<String, Locker<V>> lockers = new LinkedHashMap<>();

  /** When all are in use, the oldest is emptied. */
  synchronized void put(String key, V value, Duration life) {
    if (lockers.size() >= MOST) {
      take(lockers.keySet().iterator().next());
    }
    // The timer stands still while the machine sleeps, so the clock is checked as well.
    lockers.put(
        key,
        new Locker<>(value, Instant.now().plus(life), Background.after(life, () -> take(key))));
  }

  /** Null if there is none, or it has expired. */
  synchronized @Nullable V take(String key) {
    Locker<V> locker = lockers.remove(key);
    if (locker == null) {
      return null;
    }
    locker.sweep().cancel(false);
    return Instant.now().isBefore(locker.expiry()) ? locker.value() : null;
  }
}
