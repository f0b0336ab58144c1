package dev.plinth.supervisor.features.limits;

import dev.plinth.profiles.Profile;
import java.util.List;
import java.util.Locale;

/** What one call may use. Zero means no limit. */
record Limits(long memoryBytes, long processes, long fileSizeBytes) {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  /** A limit that was hit: its key in the profile, and a sentence for people. */
  record Breach(String limit, String explanation) {}

  static Limits of(Profile profile) {
    return new Limits(profile.memoryBytes(), profile.processes(), profile.fileSizeBytes());
  }

  boolean coversTree() {
    return memoryBytes > 0 || processes > 0;
  }

  Breach memory() {
    return breach("memory", "its processes together needed more than " + size(memoryBytes));
  }

  Breach tooManyProcesses() {
    return breach("processes", "it had more than " + processes + " processes at once");
  }

  static Breach tooManyTasks(long allowed) {
    return new Breach(
        "processes",
        "it needed more than the %d processes and threads that systemd allows Plinth's unit. If that is expected, raise that unit's TasksMax."
            .formatted(allowed));
  }

  Breach fileSize(String file) {
    return breach("file_size", file + " could not grow past " + size(fileSizeBytes));
  }

  private static Breach breach(String key, String what) {
    return new Breach(
        key, what + ". If that is expected, raise limits." + key + " in the profile.");
  }

  private static String size(long bytes) {
    int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
    String amount = String.format(Locale.ROOT, "%.1f", (double) bytes / (1L << (10 * unit)));
    return amount.replace(".0", "") + " " + UNITS.get(unit);
  }
}
