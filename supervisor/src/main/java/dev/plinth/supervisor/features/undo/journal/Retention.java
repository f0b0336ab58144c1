package dev.plinth.supervisor.features.undo.journal;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.WorkspaceData;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Keeps the store within its caps, oldest journals out first. Each workspace has the caps to
 * itself, and so has the store as a whole, but a recent journal goes only for its own workspace's
 * sake. Cleaning up walks no tree and follows no link.
 */
public record Retention(Duration age, long bytes, int journals) {
  public static final Retention STANDARD = new Retention(Duration.ofDays(14), 10L << 30, 5_000);

  /** Starts the name of a directory that holds a shadow. */
  public static final String SHADOW = "shadow-";

  /** Ends the name of what an evicted journal leaves behind: its header. */
  static final String EVICTED = ".evicted";

  /** Long enough for a weekend. */
  private static final Duration RECENT = Duration.ofDays(3);

  private static final Duration MAX_EVICTED_AGE = Duration.ofDays(90);
  private static final int MAX_EVICTED = 1_000;
  private static final Comparator<Stored> NEWEST_FIRST =
      Comparator.comparingLong(Stored::modified).reversed();

  private record Stored(Path file, long modified, long size) {}

  public void enforce(Nest nest) {
    List<Path> directories = list(WorkspaceData.store(nest));
    // To share out the chunks, every journal must be read. Below the cap that can be spared.
    boolean crowded = directories.stream().mapToLong(Retention::bytesIn).sum() > bytes;
    List<Stored> remaining = new ArrayList<>();
    for (Path directory : directories) {
      List<Stored> own = journalsIn(directory);
      remaining.addAll(evict(crowded ? withChunks(own) : own, Long.MAX_VALUE));
    }
    remaining.sort(NEWEST_FIRST);
    evict(remaining, ago(RECENT));
    directories.forEach(this::tidy);
  }

  /**
   * Takes journals newest first, and returns those that stay. The newest stays whatever its size.
   *
   * @param spared from when on a journal is exempt from the caps
   */
  private List<Stored> evict(List<Stored> stored, long spared) {
    List<Stored> staying = new ArrayList<>();
    long oldest = ago(age);
    long total = 0;
    for (Stored one : stored) {
      total += one.size();
      boolean excess = !staying.isEmpty() && (total > bytes || staying.size() >= journals);
      if (one.modified() < oldest || (excess && one.modified() < spared)) {
        evict(one.file());
      } else {
        staying.add(one);
      }
    }
    return staying;
  }

  private static void evict(Path file) {
    try {
      Journal journal = Journal.open(file);
      Files.delete(file);
      if (journal != null) {
        Path trace = file.resolveSibling(file.getFileName() + EVICTED);
        try (var out =
            new DataOutputStream(
                new BufferedOutputStream(
                    Files.newOutputStream(trace, StandardOpenOption.CREATE_NEW)))) {
          JournalFormat.write(out, journal.header());
        }
      }
    } catch (IOException | PlinthException e) {
      // Another supervisor was first, or the journal is a newer Plinth's to look after.
    }
  }

  private static List<Stored> journalsIn(Path directory) {
    return filesIn(directory).stream()
        .filter(one -> one.file().toString().endsWith(JournalFormat.SUFFIX))
        .toList();
  }

  private static long bytesIn(Path directory) {
    return Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)
        ? new Chunks(directory).bytes() + filesIn(directory).stream().mapToLong(Stored::size).sum()
        : 0;
  }

  /** Charges each chunk to the newest journal that names it, whose eviction would free it. */
  private static List<Stored> withChunks(List<Stored> newestFirst) {
    Set<String> charged = new HashSet<>();
    List<Stored> sized = new ArrayList<>();
    for (Stored one : newestFirst) {
      long size = one.size();
      for (Map.Entry<String, Integer> chunk : Chunks.usedBy(one.file()).entrySet()) {
        size += charged.add(chunk.getKey()) ? chunk.getValue() : 0;
      }
      sized.add(new Stored(one.file(), one.modified(), size));
    }
    return sized;
  }

  private void tidy(Path directory) {
    if (!Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    new Chunks(directory).sweep();
    list(directory).forEach(this::removeIfUnusedShadow);
    int traces = 0;
    for (Stored one : filesIn(directory)) {
      boolean trace = one.file().toString().endsWith(EVICTED);
      boolean expired =
          trace
              ? ++traces > MAX_EVICTED || one.modified() < ago(MAX_EVICTED_AGE)
              : one.modified() < ago(age) && !one.file().toString().endsWith(JournalFormat.SUFFIX);
      if (expired) {
        delete(one.file());
      }
    }
    FileStat stat = FileStat.of(OsText.of(directory));
    if (stat != null && stat.isDirectory() && stat.modified() < ago(age)) {
      delete(directory);
    }
  }

  /** Each command leaves a note in its shadow for a while, which renews the directory's time. */
  private void removeIfUnusedShadow(Path path) {
    FileStat stat =
        path.getFileName().toString().startsWith(SHADOW) ? FileStat.of(OsText.of(path)) : null;
    if (stat != null && stat.modified() < ago(age)) {
      list(path).forEach(Retention::delete);
      delete(path);
    }
  }

  private static List<Stored> filesIn(Path directory) {
    List<Stored> stored = new ArrayList<>();
    for (Path file : list(directory)) {
      FileStat stat = FileStat.of(OsText.of(file));
      if (stat != null && stat.isFile()) {
        stored.add(new Stored(file, stat.modified(), stat.size()));
      }
    }
    stored.sort(NEWEST_FIRST);
    return stored;
  }

  private static long ago(Duration span) {
    return TimeUnit.MILLISECONDS.toNanos(Instant.now().minus(span).toEpochMilli());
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
