package dev.plinth.supervisor.approval;

import java.time.Duration;
import java.util.Locale;

/** Durations as a profile spells them. */
public final class Durations {
  private Durations() {}

  /** Such as {@code 500ms}, {@code 30s} or {@code 1h30m}. */
  public static String show(Duration duration) {
    if (duration.toSeconds() == 0) {
      return duration.toMillis() + "ms";
    }
    return Duration.ofMillis(duration.toMillis()).toString().substring(2).toLowerCase(Locale.ROOT);
  }
}
