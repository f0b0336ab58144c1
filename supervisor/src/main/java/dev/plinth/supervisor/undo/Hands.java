package dev.plinth.supervisor.undo;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.Act;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.host.Trees;
import dev.plinth.supervisor.journal.Journal;
import dev.plinth.supervisor.journal.Step;
import dev.plinth.supervisor.work.Author;
import dev.plinth.supervisor.work.PathTree;
import dev.plinth.supervisor.work.Stamp;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Everything that undo does to files. Undo has the person's rights, so each act is judged against
 * the recorded roots and the floor, follows no link, and is journalled like a command's.
 */
record Hands(List<String> roots, FileRules rules, Recording recording, Author author) {
  static final int OWNER_ACCESS = 0700;

  /** Throws unless the act is allowed. */
  void judge(String path, Act act) throws IOException {
    if (path.contains("/../") || path.endsWith("/..") || !Trees.anyContains(roots, path)) {
      throw new IOException("it lies outside the folders that the command could change");
    }
    refuse(rules.judgeWrite(path, act));
  }

  /** What is at the path, or null. Throws if a link is on the way. */
  @Nullable Stamp look(String path) throws IOException {
    try (Place place = Place.of(path)) {
      return place.stamp();
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  /** Removes a file, a link or an empty directory. */
  void remove(String path) throws IOException {
    try (Place place = enter(path, Act.REMOVE)) {
      Files.delete(place.path());
      recording.removed(path);
      author.forget(path);
    }
  }

  /** Nothing may be at the target. */
  void move(String source, String target, boolean directory) throws IOException {
    judge(source, Act.MOVE_AWAY);
    try (Place from = Place.of(source);
        Place to = enter(target, Act.REPLACE)) {
      if (to.stamp() != null) {
        throw new IOException("something else has its name");
      }
      Files.move(from.path(), to.path(), ATOMIC_MOVE);
      recording.moved(source, target);
      author.moved(source, target, directory);
    }
  }

  /** Makes the directory and those missing above it. */
  void makeDirectories(String path) throws IOException {
    if (path.isEmpty() || look(path) != null) {
      return;
    }
    makeDirectories(PathTree.parentOf(path));
    try (Place place = enter(path, Act.MAKE_DIRECTORY)) {
      Files.createDirectory(place.path());
      recording.made(path);
    }
  }

  void setMode(String path, int permissions) throws IOException {
    modify(path, file -> Files.setAttribute(file, "unix:mode", permissions));
  }

  /**
   * Puts back a kept file or link, over anything but a directory.
   *
   * @param edited other content had the name meanwhile. The file then gets the present time, or a
   *     build would take what it compiled from that content to be up to date.
   */
  void restore(String path, Step.Kept kept, boolean edited) throws IOException {
    Stamp old = kept.stamp();
    Stamp now = look(path);
    boolean sameFile = now != null && now.isFile() && now.inode() == old.inode();
    if (now != null && (now.version() == old.version() || holds(path, kept, now))) {
      if (now.isFile() && now.mode() != old.mode()) {
        setMode(path, old.permissions());
      }
    } else if (kept.isLost()) {
      throw new IOException("it was not kept: " + kept.loss());
    } else if (sameFile && old.links() > 1) {
      // Its other names were changed with it, so they are put back with it.
      setMode(path, old.permissions() | 0200);
      modify(path, file -> fill(file, kept, StandardOpenOption.TRUNCATE_EXISTING));
      setMode(path, old.permissions());
    } else {
      replace(path, kept, now != null, edited);
    }
  }

  private void replace(String path, Step.Kept kept, boolean existed, boolean edited)
      throws IOException {
    Stamp old = kept.stamp();
    String draftName = spareName();
    try (Place place =
        enter(path, old.isLink() ? Act.REPLACE : existed ? Act.MODIFY : Act.CREATE)) {
      Path draft = place.sibling(draftName);
      try {
        if (old.isLink()) {
          place.link(draftName, Journal.contentOf(kept));
        } else {
          place.create(
              draftName,
              file -> {
                fill(file, kept, StandardOpenOption.WRITE);
                if (!edited) {
                  Files.setLastModifiedTime(
                      file, FileTime.from(old.modified(), TimeUnit.NANOSECONDS));
                }
                Files.setAttribute(file, "unix:mode", old.permissions());
              });
        }
        Files.move(draft, place.path(), ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
      recording.made(path);
      author.forget(path);
    }
  }

  /** A name that nothing has, for what is on its way. */
  static String spareName() {
    return ".plinth-undo-" + UUID.randomUUID();
  }

  private void modify(String path, Place.Action action) throws IOException {
    try (Place place = enter(path, Act.MODIFY)) {
      Stamp now = place.stamp();
      if (now == null) {
        throw new NoSuchFileException(path);
      }
      if (now.isFile() && now.links() > 1) {
        refuse(rules.judgeHardLinked(path, now.device(), now.inode()));
      }
      place.with(now, action);
    }
  }

  private Place enter(String path, Act act) throws IOException {
    judge(path, act);
    Place place = Place.of(path);
    recording.keep(path);
    return place;
  }

  private static boolean holds(String path, Step.Kept kept, Stamp now) {
    try {
      return Journal.matches(kept, OsText.path(path), now);
    } catch (IOException unreadable) {
      return false;
    }
  }

  private static void fill(Path file, Step.Kept kept, StandardOpenOption how) throws IOException {
    try (FileChannel content = FileChannel.open(file, StandardOpenOption.WRITE, how)) {
      Journal.copy(kept, content);
    }
  }

  private static void refuse(@Nullable Denial denial) throws IOException {
    if (denial != null) {
      throw new IOException(denial.reason());
    }
  }
}
