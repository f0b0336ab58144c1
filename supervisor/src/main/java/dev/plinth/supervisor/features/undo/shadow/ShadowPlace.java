package dev.plinth.supervisor.features.undo.shadow;

import static dev.plinth.supervisor.workspace.authorship.WorkspaceData.readText;
import static dev.plinth.supervisor.workspace.authorship.WorkspaceData.writeText;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.Retention;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A shadow's directory, locked by this supervisor. Supervisors that work in one workspace at the
 * same time each take their own. While commands run it holds a note, so that the next supervisor
 * can make the comparison that a killed one did not.
 */
public final class ShadowPlace implements AutoCloseable {
  /** The format's version is part of the name, so no build reads a newer one's shadow. */
  private static final String NAME = Retention.SHADOW + "1-";

  private static final String NOTE = "running";

  /** Who was running where. */
  public record Note(JournalHeader header, ShadowScope scope) {}

  private final Path directory;
  private final FileChannel lock;

  private ShadowPlace(Path directory, FileChannel lock) {
    this.directory = directory;
    this.lock = lock;
  }

  /** The first that is free. The lock is the process's, so it must not hold one of them already. */
  public static ShadowPlace take(Path workspaceData) throws IOException {
    for (int number = 0; ; number++) {
      ShadowPlace place = tryToTake(workspaceData.resolve(NAME + number));
      if (place != null) {
        return place;
      }
    }
  }

  /** Null if another supervisor has it. */
  public static @Nullable ShadowPlace tryToTake(Path directory) throws IOException {
    FileChannel lock =
        FileChannel.open(Nest.createPrivate(directory).resolve("lock"), CREATE, WRITE);
    boolean taken = false;
    try {
      taken = lock.tryLock() != null;
      return taken ? new ShadowPlace(directory, lock) : null;
    } finally {
      if (!taken) {
        lock.close();
      }
    }
  }

  public static List<Path> withNotes(Path workspaceData) {
    return FileTrees.entriesOf(OsText.of(workspaceData)).stream()
        .map(OsText::path)
        .filter(path -> OsText.of(path.getFileName()).startsWith(NAME))
        .filter(path -> Files.exists(path.resolve(NOTE)))
        .toList();
  }

  public Path directory() {
    return directory;
  }

  public @Nullable Note note() throws IOException {
    try (var in =
        new DataInputStream(
            new BufferedInputStream(Files.newInputStream(directory.resolve(NOTE))))) {
      JournalHeader header =
          new JournalHeader(
              readText(in),
              readText(in),
              Instant.EPOCH.plusNanos(in.readLong()),
              readText(in),
              readText(in),
              readList(in),
              List.of());
      return new Note(header, new ShadowScope(header.roots(), Set.copyOf(readList(in))));
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  public void leave(Note note) throws IOException {
    JournalHeader header = note.header();
    AtomicFile.replace(
        directory.resolve(NOTE),
        draft -> {
          try (var out =
              new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
            writeText(out, header.id());
            writeText(out, header.session());
            out.writeLong(Instant.EPOCH.until(header.time(), ChronoUnit.NANOS));
            writeText(out, header.subject());
            writeText(out, header.workspace());
            writeList(out, note.scope().roots());
            writeList(out, note.scope().excluded());
          }
        });
  }

  public void removeNote() throws IOException {
    Files.deleteIfExists(directory.resolve(NOTE));
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private static void writeList(DataOutputStream out, Collection<String> paths) throws IOException {
    writeText(out, String.join("\0", paths));
  }

  private static List<String> readList(DataInputStream in) throws IOException {
    String joined = readText(in);
    return joined.isEmpty() ? List.of() : List.of(joined.split("\0"));
  }
}
