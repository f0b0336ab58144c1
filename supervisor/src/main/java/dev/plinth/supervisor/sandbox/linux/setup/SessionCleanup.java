package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * What a session made on the host and must remove. A locked journal in the nest lists it, so that
 * the next supervisor can clear up after one that was killed.
 */
public final class SessionCleanup implements AutoCloseable {
  private static final String JOURNAL_SUFFIX = ".leftovers-v1";
  private static final Set<Path> SWEPT = new HashSet<>();

  /** An inode number soon passes to another file. With the birth time it names just one. */
  private final Map<String, String> identities = new HashMap<>();

  private final Path file;
  private @Nullable FileChannel journal;

  public SessionCleanup(Path directory) {
    sweepOnce(directory);
    file =
        directory.resolve(
            Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), 36) + JOURNAL_SUFFIX);
  }

  /** Notes what is at the path now, or forgets the path if nothing is. */
  public synchronized void add(String path) {
    String identity = identityOf(path);
    if (identity == null) {
      identities.remove(path);
    } else if (!identity.equals(identities.put(path, identity))) {
      record(identity + " " + path + "\0");
    }
  }

  public synchronized boolean owns(String path) {
    String identity = identities.get(path);
    return identity != null && identity.equals(identityOf(path));
  }

  @Override
  public synchronized void close() {
    identities.forEach(SessionCleanup::removeIfSame);
    identities.clear();
    if (journal != null) {
      FileTrees.remove(file);
      try {
        journal.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void record(String entry) {
    try {
      if (journal == null) {
        Nest.createPrivate(Objects.requireNonNull(file.getParent()));
        journal = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        journal.lock();
      }
      journal.write(ByteBuffer.wrap(OsText.encode(entry)));
    } catch (IOException fullDisk) {
      // The session still clears up after itself. Only a crash would now leave this behind.
    }
  }

  /** Once, before this process has a journal there: closing any descriptor would drop its lock. */
  private static synchronized void sweepOnce(Path directory) {
    if (SWEPT.add(directory)) {
      FileTrees.entriesOf(OsText.of(directory)).stream()
          .filter(entry -> entry.endsWith(JOURNAL_SUFFIX))
          .map(OsText::path)
          .forEach(SessionCleanup::sweep);
    }
  }

  private static void sweep(Path journal) {
    try (FileChannel channel = FileChannel.open(journal, StandardOpenOption.WRITE);
        FileLock abandoned = channel.tryLock()) {
      if (abandoned != null) {
        for (String entry : OsText.decode(Files.readAllBytes(journal)).split("\0", -1)) {
          String[] fields = entry.split(" ", 2);
          if (fields.length == 2) {
            removeIfSame(fields[1], fields[0]);
          }
        }
        Files.delete(journal);
      }
    } catch (IOException sweptByAnother) {
      // Two supervisors started at once.
    }
  }

  private static void removeIfSame(String path, String identity) {
    if (identity.equals(identityOf(path))) {
      FileTrees.remove(OsText.path(path));
    }
  }

  public static @Nullable String identityOf(String path) {
    try {
      return Stat.lifeOf(OsText.encode(path));
    } catch (ErrnoException absent) {
      return null;
    }
  }
}
