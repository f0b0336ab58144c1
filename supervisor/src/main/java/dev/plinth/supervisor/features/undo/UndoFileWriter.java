package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Everything that undo does to files. Undo has the person's rights, so each act is judged against
 * the recorded roots and the floor, follows no link, and is journalled. What the journal cannot
 * keep is neither removed nor overwritten.
 *
 * @param id the undo's
 */
record UndoFileWriter(
    String id, List<String> roots, FileRules rules, UndoJournal journal, MarkUpdater marks) {
  static final int OWNER_ACCESS = 0700;

  private static final int OWNER_READ = 0400;
  private static final String SPARE = ".plinth-undo-";

  private interface Modification {
    void apply(PinnedEntry place, FileStat seen) throws IOException;
  }

  /** Throws unless the act is allowed. */
  void judge(String path, Act act) throws IOException {
    if (path.contains("/../") || path.endsWith("/..") || !Subtrees.anyContains(roots, path)) {
      throw new IOException("it lies outside the folders that the command could change");
    }
    refuse(rules.judgeWrite(path, act));
  }

  /** What is at the path, or null. Throws if a link is on the way. */
  @Nullable FileStat stat(String path) throws IOException {
    try (PinnedEntry place = PinnedEntry.of(path)) {
      return place.stat();
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  /** Keeps what is at the path, if anything. */
  void keep(String path) throws IOException {
    FileStat now = stat(path);
    if (now != null) {
      journal.keep(path, now);
    }
  }

  /** As {@link #keep}, for a file that is about to go and that its owner may not read. */
  void unlockAndKeep(String path) throws IOException {
    FileStat now = stat(path);
    if (now == null) {
      return;
    }
    if (now.isFile() && (now.mode() & OWNER_READ) == 0) {
      modify(path, (place, seen) -> place.setMode(seen, now.permissions() | OWNER_READ));
    }
    journal.keep(path, now);
  }

  /** Removes a file, a link or an empty directory. */
  void remove(String path) throws IOException {
    try (PinnedEntry place = enter(path, Act.REMOVE)) {
      keep(path);
      place.delete();
      journal.removed(path);
      marks.forget(path);
    }
  }

  /** Nothing may be at the target. */
  void move(String source, String target, boolean directory) throws IOException {
    try (PinnedEntry from = enter(source, Act.MOVE_AWAY);
        PinnedEntry to = enter(target, Act.REPLACE)) {
      if (to.stat() != null) {
        throw new IOException("something else has its name");
      }
      journal.moving(source, target);
      if (!directory) {
        marks.moving(source, false);
      }
      try {
        from.moveTo(to);
      } catch (IOException e) {
        journal.moving(target, source);
        throw e;
      }
      marks.moved(source, target, directory);
    }
  }

  /** Makes the directory and those missing above it. */
  void makeDirectories(String path) throws IOException {
    if (path.isEmpty() || stat(path) != null) {
      return;
    }
    makeDirectories(PathTree.parentOf(path));
    try (PinnedEntry place = enter(path, Act.MAKE_DIRECTORY)) {
      journal.making(path);
      place.makeDirectory();
    }
  }

  void setMode(String path, int permissions) throws IOException {
    judge(path, Act.MODIFY);
    try {
      keep(path);
    } catch (NotKeptException e) {
      // The content stays, and the journal has the mode.
    }
    modify(path, (place, seen) -> place.setMode(seen, permissions));
  }

  /**
   * Puts back a kept file or link, over anything but a directory.
   *
   * @param edited other content had the name meanwhile. The file then gets the present time, or a
   *     build would take what it compiled from that content to be up to date.
   */
  void restore(String path, JournalStep.Kept kept, boolean edited) throws IOException {
    FileStat old = kept.stat();
    FileStat now = stat(path);
    boolean sameFile = now != null && now.isFile() && now.inode() == old.inode();
    if (now != null && holds(path, kept, now)) {
      if (now.isFile() && now.mode() != old.mode()) {
        setMode(path, old.permissions());
      }
    } else if (kept.isLost()) {
      throw new IOException("it was not kept: " + kept.loss());
    } else if (sameFile && old.links() > 1) {
      // Its other names were changed with it, so they are put back with it.
      keep(path);
      journal.rewriting(path);
      setMode(path, old.permissions() | 0200);
      modify(path, (place, seen) -> place.rewrite(seen, file -> Journal.copy(kept, file)));
      setMode(path, old.permissions());
    } else {
      replace(path, kept, now != null, edited);
    }
  }

  private void replace(String path, JournalStep.Kept kept, boolean existed, boolean edited)
      throws IOException {
    FileStat old = kept.stat();
    // The same in each attempt, so that the next one clears away what a kill has left.
    String draftName = SPARE + id;
    try (PinnedEntry place =
        enter(path, old.isLink() ? Act.REPLACE : existed ? Act.MODIFY : Act.CREATE)) {
      try {
        place.discard(draftName);
        keep(path);
        if (old.isLink()) {
          place.draftLink(draftName, Journal.contentOf(kept));
        } else {
          place.draftFile(
              draftName,
              file -> Journal.copy(kept, file),
              old.permissions(),
              edited ? null : old.modified());
        }
        // Writing the draft took time, in which the file may have been edited.
        keep(path);
        journal.making(path);
        place.adopt(draftName);
      } finally {
        place.discard(draftName);
      }
      journal.restored(path);
      marks.forget(path);
    }
  }

  /** A name that nothing has, for what is on its way. */
  static String spareName() {
    return SPARE + UUID.randomUUID();
  }

  private void modify(String path, Modification action) throws IOException {
    try (PinnedEntry place = enter(path, Act.MODIFY)) {
      FileStat now = place.stat();
      if (now == null) {
        throw new NoSuchFileException(path);
      }
      if (now.isFile() && now.links() > 1) {
        refuse(rules.judgeHardLinked(path, now.device(), now.inode()));
      }
      action.apply(place, now);
    }
  }

  private PinnedEntry enter(String path, Act act) throws IOException {
    judge(path, act);
    return PinnedEntry.of(path);
  }

  /** Whether the file has the old content. Size and time alone do not say so. */
  static boolean holds(String path, JournalStep.Kept kept, FileStat now) {
    FileStat old = kept.stat();
    if (kept.isLost()) {
      // With nothing to compare, only a change of mode accounts for a later ctime.
      return now.version() == old.version()
          && (now.changed() == old.changed() || now.mode() != old.mode());
    }
    try {
      return Journal.matches(kept, OsText.path(path), now);
    } catch (IOException unreadable) {
      return false;
    }
  }

  private static void refuse(@Nullable Denial denial) throws IOException {
    if (denial != null) {
      throw new IOException(denial.reason());
    }
  }
}
