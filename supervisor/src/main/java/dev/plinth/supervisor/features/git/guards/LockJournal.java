package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Removes the lock files that a killed gated git leaves, and no others. Each is noted in the nest
 * before it is made, so that the next supervisor can clean up after one that was killed as well.
 */
public final class LockJournal {
  private static final String PREFIX = "v1-";

  /** How long after taking a lock git may still be writing to it. A later one is someone else's. */
  private static final Duration WRITING_TIME = Duration.ofMinutes(1);

  private final Nest nest;
  private final AtomicLong counter = new AtomicLong();
  private boolean recovered;

  public LockJournal(Nest nest) {
    this.nest = nest;
  }

  /** Follows one gated git. Close it when that has no process left. */
  public synchronized Entry open() throws IOException {
    Path directory = nest.directory("git-locks");
    if (!recovered) {
      boolean all = true;
      try (DirectoryStream<Path> journals = Files.newDirectoryStream(directory, PREFIX + "*")) {
        for (Path journal : journals) {
          all &= recover(journal);
        }
      }
      recovered = all;
    }
    String name = PREFIX + ProcessHandle.current().pid() + "-" + counter.incrementAndGet();
    return new Entry(directory.resolve(name));
  }

  /** Returns false if the journal is another supervisor's, which may yet turn out to be dying. */
  private boolean recover(Path journal) throws IOException {
    String[] name = OsText.of(journal.getFileName()).split("-", -1);
    long owner = name.length == 3 && name[1].matches("\\d{1,18}") ? Long.parseLong(name[1]) : 0;
    if (owner == ProcessHandle.current().pid()) {
      // Before the first entry, this is a dead supervisor whose number was used again.
      if (counter.get() > 0) {
        return true;
      }
    } else if (ProcessHandle.of(owner).flatMap(it -> it.info().command()).isPresent()) {
      // A zombie has no command.
      return false;
    }
    Set<String> held = new HashSet<>();
    for (String note : OsText.decode(Files.readAllBytes(journal)).split("\0", -1)) {
      if (note.startsWith("+")) {
        held.add(note.substring(1));
      } else if (note.startsWith("-")) {
        held.remove(note.substring(1));
      }
    }
    Instant latest = Files.getLastModifiedTime(journal).toInstant().plus(WRITING_TIME);
    for (String lock : held) {
      Path file = OsText.path(lock);
      if (Files.exists(file)
          && Files.getLastModifiedTime(file).compareTo(FileTime.from(latest)) < 0) {
        Files.deleteIfExists(file);
      }
    }
    Files.deleteIfExists(journal);
    return true;
  }

  /** The locks of one gated git. It is shown changes to git's data only. */
  public static final class Entry implements ChangeWatcher, AutoCloseable {
    private final Path journal;
    private final OutputStream notes;
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    private Entry(Path journal) throws IOException {
      this.journal = journal;
      notes = Files.newOutputStream(journal);
    }

    @Override
    public void before(FileChange change) {
      if (isNewLock(change)) {
        note("+" + change.path());
      }
    }

    @Override
    public void after(FileChange change) {
      String gone = change.kind() == FileChange.Kind.DELETE ? change.path() : change.source();
      if (isNewLock(change)) {
        held.add(change.path());
      } else if (gone != null && held.remove(gone)) {
        note("-" + gone);
      }
    }

    @Override
    public void close() throws IOException {
      notes.close();
      for (String lock : held) {
        Files.deleteIfExists(OsText.path(lock));
      }
      Files.deleteIfExists(journal);
    }

    private static boolean isNewLock(FileChange change) {
      return change.kind() == FileChange.Kind.CREATE
          && (change.path().endsWith(".lock") || change.path().endsWith("/packed-refs.new"));
    }

    private synchronized void note(String text) {
      try {
        notes.write(OsText.encode(text + "\0"));
      } catch (IOException e) {
        // A full nest must not fail the commit. Only the clean-up after a crash is lost.
      }
    }
  }
}
