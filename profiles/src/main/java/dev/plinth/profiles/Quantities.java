package dev.plinth.profiles;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations and sizes as people write them, in profiles and in flags. */
public final class Quantities {
  private static final Pattern PART = Pattern.compile("\\G(\\d{1,12}(?:\\.\\d{1,6})?) ?([a-z]*) ?");
  private static final Map<String, Long> MILLISECONDS =
      Map.of("ms", 1L, "", 1000L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.ofEntries(
          Map.entry("", 1L),
          Map.entry("b", 1L),
          Map.entry("kb", 1000L),
          Map.entry("k", 1L << 10),
          Map.entry("kib", 1L << 10),
          Map.entry("mb", 1_000_000L),
          Map.entry("m", 1L << 20),
          Map.entry("mib", 1L << 20),
          Map.entry("gb", 1_000_000_000L),
          Map.entry("g", 1L << 30),
          Map.entry("gib", 1L << 30),
          Map.entry("tb", 1_000_000_000_000L),
          Map.entry("t", 1L << 40),
          Map.entry("tib", 1L << 40));
  private static final long MAX_BYTES = 1L << 60;

  private Quantities() {}

  /** Reads {@code 500ms}, {@code 30s}, {@code 1h30m} and the like. A bare number is seconds. */
  public static Duration duration(String text) {
    return Duration.ofMillis(
        sum(
            text,
            MILLISECONDS,
            Duration.ofDays(3650).toMillis(),
            "a duration above zero and up to ten years, such as 30s, 10m or 1h30m"));
  }

  /** Reads {@code 512MiB}, {@code 4GB} and the like. A bare number is bytes. */
  public static long bytes(String text) {
    return sum(text, BYTES, MAX_BYTES, "a size above zero, such as 512MiB or 4GiB");
  }

  private static long sum(String text, Map<String, Long> units, long most, String expected) {
    Matcher part = PART.matcher(text.toLowerCase(Locale.ROOT));
    double total = 0;
    int end = 0;
    while (part.find() && units.containsKey(part.group(2))) {
      if (part.group(2).isEmpty() && (end > 0 || part.end() < text.length())) {
        break;
      }
      total += Double.parseDouble(part.group(1)) * units.getOrDefault(part.group(2), 0L);
      end = part.end();
    }
    if (end < text.length() || total < 1 || total > (double) most) {
      throw new PlinthException("\"" + text + "\" is not " + expected + ".");
    }
    return Math.round(total);
  }
}
