package dev.plinth.supervisor.features.undo.journal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * The content of a workspace's large kept files, in pieces that its journals share, so that a small
 * edit to a database stores little. A piece is named by its checksums and reused only after a
 * comparison of every byte. A piece of zeros is not stored.
 */
public final class Chunks {
  static final int BYTES = 256 << 10;
  static final long ZEROS = 0;

  /** Time for a writer to name a piece in its journal. */
  private static final Duration GRACE = Duration.ofMinutes(10);

  private static final Duration BACKDATING = Duration.ofSeconds(10);

  private static final byte[] NOTHING = new byte[BYTES];

  private final Path journals;
  private final Path directory;

  public Chunks(Path workspaceDirectory) {
    journals = workspaceDirectory;
    directory = workspaceDirectory.resolve("chunks");
  }

  /** The size of each piece that a journal names, by the piece's file name. */
  public static Map<String, Integer> usedBy(Path journalFile) {
    Map<String, Integer> used = new HashMap<>();
    try {
      collect(journalFile, used);
    } catch (IOException | PlinthException e) {
      // For an estimate, what was read will do.
    }
    return used;
  }

  /** The room that the pieces take. */
  public long bytes() {
    long total = 0;
    for (Path file : Retention.list(directory)) {
      FileStat stat = FileStat.of(OsText.of(file));
      total += stat == null ? 0 : stat.size();
    }
    return total;
  }

  /** Removes the pieces that no journal names. It removes none if a journal cannot be read. */
  public void sweep() {
    sweep(Instant.now().minus(GRACE));
  }

  void sweep(Instant unusedSince) {
    if (!Files.isDirectory(directory, NOFOLLOW_LINKS)) {
      return;
    }
    Map<String, Integer> used = new HashMap<>();
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(journals, "*" + JournalFormat.SUFFIX)) {
      for (Path file : files) {
        collect(file, used);
      }
      for (Path piece : Retention.list(directory)) {
        if (!used.containsKey(piece.getFileName().toString())) {
          removeIfIdle(piece, unusedSince);
        }
      }
      Files.delete(directory);
    } catch (IOException | DirectoryIteratorException | PlinthException e) {
      // Pieces are still in use, or may be. The next sweep sees to the rest.
    }
  }

  /**
   * Stores so many bytes, and returns their pieces. After a failure it leaves no new piece behind.
   *
   * @param room is asked for the bytes of each new piece
   */
  List<Long> store(InputStream content, long size, LongPredicate room) throws IOException {
    List<Long> ids = new ArrayList<>();
    Map<Path, Instant> added = new HashMap<>();
    byte[] piece = new byte[BYTES];
    byte[] spare = new byte[BYTES + 1];
    try {
      for (long left = size; left > 0; left -= BYTES) {
        int count = (int) Math.min(left, BYTES);
        if (content.readNBytes(piece, 0, count) < count) {
          throw new IOException("it shrank while it was read");
        }
        boolean zeros = Arrays.equals(piece, 0, count, NOTHING, 0, count);
        ids.add(zeros ? ZEROS : put(piece, count, spare, room, added));
      }
      return ids;
    } catch (IOException e) {
      withdraw(added);
      throw e;
    }
  }

  /** A piece's bytes. Throws if they are not the ones that were stored. */
  byte[] read(long id, int size) throws IOException {
    if (id == ZEROS) {
      return new byte[size];
    }
    try (InputStream in = Files.newInputStream(fileOf(id), NOFOLLOW_LINKS)) {
      byte[] bytes = new byte[size];
      if (in.readNBytes(bytes, 0, size) < size || idOf(bytes, size) >>> 8 != id >>> 8) {
        throw new IOException("what was kept of it is damaged");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new IOException("what was kept of it is no longer in the store", e);
    }
  }

  private long put(
      byte[] piece, int count, byte[] spare, LongPredicate room, Map<Path, Instant> added)
      throws IOException {
    long first = idOf(piece, count);
    for (long id = first + 1; id != first + 256; id++) {
      Path file = fileOf(id);
      try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
        int found = in.readNBytes(spare, 0, spare.length);
        if (Arrays.equals(piece, 0, count, spare, 0, found)) {
          // The new time shields it from a sweep, and from withdrawal by its writer.
          Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
          return id;
        }
      } catch (NoSuchFileException e) {
        if (!room.test(count)) {
          throw new IOException("there is no room for it in the undo store", e);
        }
        // Any reuse from here on leaves a later time than this.
        Instant unused = Instant.now().minus(BACKDATING.dividedBy(2));
        write(file, piece, count);
        added.put(file, unused);
        return id;
      }
    }
    throw new IOException("too many pieces in the undo store have one checksum");
  }

  private void write(Path file, byte[] piece, int count) throws IOException {
    Nest.createPrivate(directory);
    AtomicFile.replace(
        file,
        draft -> {
          try (OutputStream out = Files.newOutputStream(draft)) {
            out.write(piece, 0, count);
          }
          // In the past by more than any filesystem's step, so that a reuse always shows.
          Files.setLastModifiedTime(draft, FileTime.from(Instant.now().minus(BACKDATING)));
        });
  }

  /** Frees the room at once, as the disk may be full. */
  private void withdraw(Map<Path, Instant> added) {
    for (Map.Entry<Path, Instant> piece : added.entrySet()) {
      try {
        removeIfIdle(piece.getKey(), piece.getValue());
      } catch (IOException e) {
        // A sweep will take it.
      }
    }
  }

  private void removeIfIdle(Path piece, Instant since) throws IOException {
    removeIf(piece, time -> time.isBefore(since));
  }

  /** Takes the name away before the last check, so that no writer reuses the piece in between. */
  private void removeIf(Path piece, Predicate<Instant> unused) throws IOException {
    if (unused.test(timeOf(piece))) {
      Path aside = Files.move(piece, spareName(), ATOMIC_MOVE);
      if (unused.test(timeOf(aside))) {
        Files.delete(aside);
      } else {
        Files.move(aside, piece, ATOMIC_MOVE);
      }
    }
  }

  private static void collect(Path journalFile, Map<String, Integer> used) throws IOException {
    if (!Files.isRegularFile(journalFile, NOFOLLOW_LINKS)) {
      return;
    }
    Journal.scan(
        journalFile,
        step -> {
          if (step instanceof JournalStep.Kept kept) {
            long left = kept.stat().size();
            for (long id : kept.chunks()) {
              if (id != ZEROS) {
                used.put(nameOf(id), (int) Math.min(left, BYTES));
              }
              left -= BYTES;
            }
          }
        });
  }

  /** The last byte is left for telling apart pieces with the same checksums. */
  private static long idOf(byte[] piece, int count) {
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    high.update(piece, 0, count);
    low.update(piece, 0, count);
    return (high.getValue() << 32 | low.getValue()) & ~0xFFL;
  }

  private static Instant timeOf(Path piece) throws IOException {
    return Files.getLastModifiedTime(piece, NOFOLLOW_LINKS).toInstant();
  }

  private Path spareName() {
    return directory.resolve(UUID.randomUUID().toString());
  }

  private Path fileOf(long id) {
    return directory.resolve(nameOf(id));
  }

  private static String nameOf(long id) {
    return HexFormat.of().toHexDigits(id);
  }
}
