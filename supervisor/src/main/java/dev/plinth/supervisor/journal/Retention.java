package dev.plinth.supervisor.journal;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.work.Stamp;
import dev.plinth.supervisor.work.WorkspaceData;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Keeps the store within its caps, oldest journals out first. The store is two flat levels of
 * regular files, so cleaning it walks no tree and follows no link.
 */
public record Retention(Duration age, long bytes, int journals) {
  public static final Retention STANDARD = new Retention(Duration.ofDays(14), 2L << 30, 5_000);

  private record Stored(Path file, Stamp stamp) {}

  public void enforce(Nest nest) {
    List<Path> directories = list(WorkspaceData.store(nest));
    List<Stored> stored = new ArrayList<>();
    for (Path directory : directories) {
      for (Path file : list(directory)) {
        Stamp stamp = Stamp.of(OsText.of(file));
        if (stamp != null && stamp.isFile()) {
          stored.add(new Stored(file, stamp));
        }
      }
    }
    stored.sort(Comparator.comparingLong((Stored one) -> one.stamp().modified()).reversed());
    long oldest = TimeUnit.MILLISECONDS.toNanos(Instant.now().minus(age).toEpochMilli());
    long total = 0;
    int count = 0;
    for (Stored one : stored) {
      boolean journal = one.file().toString().endsWith(Format.SUFFIX);
      total += one.stamp().size();
      count += journal ? 1 : 0;
      if (one.stamp().modified() < oldest || (journal && (total > bytes || count > journals))) {
        delete(one.file());
      }
    }
    for (Path directory : directories) {
      Stamp stamp = Stamp.of(OsText.of(directory));
      if (stamp != null && stamp.isDirectory() && stamp.modified() < oldest) {
        delete(directory);
      }
    }
  }

  /** A real directory's entries. Empty for a link, and for what cannot be listed. */
  static List<Path> list(Path directory) {
    if (!Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  private static void delete(Path path) {
    try {
      Files.delete(path);
    } catch (IOException e) {
      // Still in use, or another supervisor was first. The next round sees to it.
    }
  }
}
