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
  private static final int MAX_ENTRIES = 1024;

  private record Entry<V>(V value, Instant expiry, Future<?> sweep) {}

  private final Map<String, Entry<V>> entries = new LinkedHashMap<>();

  /** When all are in use, the oldest is emptied. */
  synchronized void put(String key, V value, Duration life) {
    if (entries.size() >= MAX_ENTRIES) {
      take(entries.keySet().iterator().next());
    }
    // The timer stands still while the machine sleeps, so the clock is checked as well.
    entries.put(
        key, new Entry<>(value, Instant.now().plus(life), Background.after(life, () -> take(key))));
  }

  /** Null if there is none, or it has expired. */
  synchronized @Nullable V take(String key) {
    Entry<V> entry = entries.remove(key);
    if (entry == null) {
      return null;
    }
    entry.sweep().cancel(false);
    return Instant.now().isBefore(entry.expiry()) ? entry.value() : null;
  }
}
