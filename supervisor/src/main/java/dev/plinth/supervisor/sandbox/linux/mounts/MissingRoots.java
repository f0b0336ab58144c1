package dev.plinth.supervisor.sandbox.linux.mounts;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.Caches;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.FileTrees;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Makes the caches and granted folders that do not exist, since only what exists can be mounted
 * writable. Removing one would take it from commands that have it mounted, so those that stay empty
 * go when the last session of any supervisor ends. A file lists them, and sessions share its lock.
 */
public final class MissingRoots implements AutoCloseable {
  private record Listing(FileChannel file, FileLock shared, Set<MissingRoots> users) {}

  /** One for the process, to which the lock belongs. */
  private static final Map<Path, Listing> OPEN = new HashMap<>();

  private final Path list;

  /** One for each session. */
  public MissingRoots(Path store) {
    list = store.resolve("made-roots-v1");
  }

  /** What cannot be made stays out of the command's reach. */
  public void make(FileRules rules) throws IOException {
    FileLayout layout = rules.layout();
    List<String> roots =
        Stream.concat(layout.writable().stream(), layout.caches().stream()).toList();
    // Once joined, nothing is removed. A root may lie on a stalled mount, so no lock is held.
    FileChannel file = join().file();
    for (String root : roots) {
      boolean cache = layout.caches().contains(root);
      Path path = OsText.path(root);
      if (Files.notExists(path, LinkOption.NOFOLLOW_LINKS)
          && !(cache ? Caches.isDatabase(path) : root.matches("(?s).*/\\.?[^/.][^/]*\\.\\w+"))
          && !root.startsWith("/dev/")
          && roots.stream().noneMatch(up -> !up.equals(root) && Subtrees.contains(up, root))
          && !rules.exception().covers(root)
          && rules.judgeWrite(root, Act.MODIFY) == null) {
        try {
          create(path, cache && Caches.isLockFile(path), file);
        } catch (IOException e) {
          LoggerFactory.getLogger(MissingRoots.class).debug("cannot make {}", root, e);
        }
      }
    }
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      Listing listing = OPEN.get(list);
      if (listing == null || !listing.users().remove(this) || !listing.users().isEmpty()) {
        return;
      }
      OPEN.remove(list);
      try (FileChannel file = listing.file()) {
        listing.shared().release();
        if (file.tryLock() != null) {
          String paths = OsText.decode(Channels.newInputStream(file.position(0)).readAllBytes());
          Stream.of(paths.split("\0", -1))
              .filter(path -> path.startsWith("/"))
              .sorted(Comparator.reverseOrder())
              .forEach(MissingRoots::removeIfEmpty);
          file.truncate(0);
        }
      } catch (IOException e) {
        LoggerFactory.getLogger(MissingRoots.class).warn("cannot remove unused caches", e);
      }
    }
  }

  private Listing join() throws IOException {
    synchronized (OPEN) {
      Listing listing = OPEN.get(list);
      if (listing == null) {
        FileChannel file = FileChannel.open(list, CREATE, READ, WRITE);
        try {
          listing = new Listing(file, file.lock(0, Long.MAX_VALUE, true), new HashSet<>());
        } catch (IOException e) {
          file.close();
          throw new IOException("lock " + OsText.of(list) + " (" + e.getMessage() + ")", e);
        }
        OPEN.put(list, listing);
      }
      listing.users().add(this);
      return listing;
    }
  }

  private static void create(Path path, boolean asFile, FileChannel list) throws IOException {
    Path parent = Objects.requireNonNull(path.getParent());
    if (Files.notExists(parent, LinkOption.NOFOLLOW_LINKS)) {
      try {
        create(parent, false, list);
      } catch (FileAlreadyExistsException byAnotherSession) {
        // It is on the list.
      }
    }
    if (asFile) {
      Files.createFile(path);
    } else {
      Files.createDirectory(path);
    }
    synchronized (OPEN) {
      list.write(ByteBuffer.wrap(OsText.encode(OsText.of(path) + "\0")), list.size());
    }
  }

  private static void removeIfEmpty(String name) {
    Path path = OsText.path(name);
    try {
      BasicFileAttributes found =
          Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      // A lock file is empty even in use, so it stays where its tool has kept anything.
      if (found.isDirectory() || (Caches.isLockFile(path) && isBesideNothing(path))) {
        Files.delete(path);
      }
    } catch (IOException inUseOrGone) {
      // It is the person's now.
    }
  }

  private static boolean isBesideNothing(Path file) {
    return FileTrees.entriesOf(OsText.of(Objects.requireNonNull(file.getParent()))).stream()
        .allMatch(other -> Caches.isLockFile(OsText.path(other)));
  }
}
