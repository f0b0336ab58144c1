package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.features.undo.journal.NetChanges.Entry;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import dev.plinth.supervisor.workspace.authorship.PathTree.Found;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Carries out a plan. First what is new goes and what was moved is set aside, innermost first, so
 * that every present path stays valid. Then the originals return, outermost first. A failure spoils
 * only its own file. Each act can be repeated, so the same code finishes an undo that was cut off.
 */
final class Restoration {
  static final String ASIDE = ".before-undo";

  private final UndoPlan plan;
  private final NetChanges changes;
  private final UndoFileWriter fileWriter;
  private final Map<Entry, String> setAside = new HashMap<>();
  private final Set<Entry> stuck = new HashSet<>();
  private final Map<Entry, Integer> loosened = new HashMap<>();
  private final Map<String, String> problems = new TreeMap<>();

  private interface Attempt {
    void run() throws IOException;
  }

  Restoration(UndoPlan plan, UndoFileWriter fileWriter) {
    this.plan = plan;
    this.changes = plan.changes();
    this.fileWriter = fileWriter;
  }

  /** Returns what could not be put back, with the reason, by path. */
  Map<String, String> run() {
    List<Entry> returning = new ArrayList<>(changes.gone());
    changes.forEach((path, entry) -> attempt(path, () -> loosen(path, entry)));
    for (Found<Entry> found : plan.present()) {
      Entry entry = found.value();
      if (!entry.isIntact() && !(entry.isMade() && stays(found.path(), entry))) {
        keep(found.path());
      }
    }
    fileWriter.journal().begin();
    for (int i = plan.present().size() - 1; i >= 0; i--) {
      String path = plan.present().get(i).path();
      Entry entry = plan.present().get(i).value();
      if (entry.isMade()) {
        attempt(path, () -> removeMade(path, entry));
      } else if (!changes.isDisplaced(path, entry) || attempt(path, () -> setAside(path, entry))) {
        returning.add(entry);
      } else {
        stuck.add(entry);
      }
    }
    // Should two claim one name, the first that the commands met is the original, and comes last.
    returning.sort(Comparator.comparing(Entry::origin).thenComparing(entry -> -entry.order()));
    returning.forEach(entry -> attempt(entry.origin(), () -> putBack(entry)));
    restoreDirectoryModes(returning);
    setAside.values().forEach(path -> problems.put(path, "holds what could not be moved back"));
    return problems;
  }

  private void keep(String path) {
    try {
      fileWriter.unlockAndKeep(path);
    } catch (IOException e) {
      // It is tried again, and reported, when its turn comes.
    }
  }

  /** A command may have shut its owner out of a directory. */
  private void loosen(String path, Entry entry) throws IOException {
    JournalStep.Sealed left = entry.left();
    if (left != null
        && left.mode() != 0
        && (left.mode() & UndoFileWriter.OWNER_ACCESS) == UndoFileWriter.OWNER_ACCESS) {
      return;
    }
    FileStat now = FileStat.of(path);
    if (now != null
        && now.isDirectory()
        && (now.mode() & UndoFileWriter.OWNER_ACCESS) != UndoFileWriter.OWNER_ACCESS) {
      fileWriter.setMode(path, now.permissions() | UndoFileWriter.OWNER_ACCESS);
      loosened.put(entry, now.permissions());
    } else if (now != null
        && now.isDirectory()
        && left != null
        && now.mode() == (left.mode() | UndoFileWriter.OWNER_ACCESS)) {
      // An earlier attempt has opened it.
      loosened.put(entry, left.mode() & 07777);
    }
  }

  /** What the commands made may be all that is left of a lost original, as its archive is. */
  private boolean stays(String path, Entry made) {
    Entry predecessor = plan.predecessorOf(path, made);
    return plan.hasLostOriginal() && (predecessor == null || UndoPlan.isLost(predecessor));
  }

  private void removeMade(String path, Entry entry) throws IOException {
    Entry predecessor = plan.predecessorOf(path, entry);
    JournalStep.Kept old = predecessor == null ? null : plan.originalOf(predecessor);
    FileStat now = fileWriter.stat(path);
    if (now == null || (old != null && now.hasContent() && UndoFileWriter.holds(path, old, now))) {
      return;
    }
    if (stays(path, entry)) {
      if (predecessor == null && !now.isDirectory()) {
        throw new IOException("it may be all that is left of a file that was not kept");
      }
      return;
    }
    try {
      fileWriter.remove(path);
    } catch (NotKeptException e) {
      // A returning original deals with what has its name.
      if (predecessor == null) {
        throw e;
      }
    } catch (DirectoryNotEmptyException e) {
      Integer mode = loosened.get(entry);
      if (mode != null) {
        fileWriter.setMode(path, mode);
      }
      if (predecessor == null
          && problems.keySet().stream().noneMatch(at -> Subtrees.contains(path, at))) {
        throw new IOException("it holds a repository, or files that the command did not make", e);
      }
    }
  }

  private void setAside(String path, Entry entry) throws IOException {
    FileStat now = fileWriter.stat(path);
    if (now == null && entry.kept() == null) {
      throw new IOException("it is no longer there to be moved back");
    }
    if (now != null) {
      fileWriter.judge(entry.origin(), Act.REPLACE);
      String spare = plan.firmGroundAbove(path) + "/" + UndoFileWriter.spareName();
      fileWriter.move(path, spare, now.isDirectory());
      setAside.put(entry, spare);
    }
  }

  private void putBack(Entry entry) throws IOException {
    String origin = entry.origin();
    fileWriter.makeDirectories(PathTree.parentOf(origin));
    String spare = setAside.get(entry);
    if (spare != null) {
      FileStat returning = fileWriter.stat(spare);
      clear(origin, occupant -> true);
      fileWriter.move(spare, origin, returning != null && returning.isDirectory());
      setAside.remove(entry);
    }
    JournalStep.Kept kept = plan.originalOf(entry);
    if (kept == null) {
      if (spare == null) {
        throw new IOException("it was not kept");
      }
    } else if (kept.stat().isDirectory()) {
      clear(origin, occupant -> !occupant.isDirectory());
      fileWriter.makeDirectories(origin);
    } else if (spare == null || !entry.isIntact()) {
      clear(origin, occupant -> occupant.isDirectory() && !kept.isLost());
      try {
        fileWriter.restore(origin, kept, plan.wasEdited(entry));
      } catch (NotKeptException e) {
        if (e.isLaterEdit()) {
          throw e;
        }
        moveOutOfTheWay(origin, false, "it was in the way, and " + e.getMessage());
        fileWriter.restore(origin, kept, true);
      }
    }
  }

  private void clear(String path, Predicate<FileStat> inTheWay) throws IOException {
    FileStat occupant = fileWriter.stat(path);
    if (occupant == null || !inTheWay.test(occupant)) {
      return;
    }
    try {
      fileWriter.remove(path);
    } catch (DirectoryNotEmptyException e) {
      moveOutOfTheWay(path, true, "holds later files that were in the way");
    } catch (NotKeptException e) {
      moveOutOfTheWay(path, false, "it was in the way, and " + e.getMessage());
    }
  }

  private void moveOutOfTheWay(String path, boolean directory, String why) throws IOException {
    String aside = path + ASIDE;
    for (int number = 2; fileWriter.stat(aside) != null; number++) {
      aside = path + ASIDE + "-" + number;
    }
    fileWriter.move(path, aside, directory);
    problems.put(aside, why);
  }

  /** Last and innermost first, since a restored mode may forbid any further change. */
  private void restoreDirectoryModes(List<Entry> returned) {
    TreeMap<String, Integer> modes = new TreeMap<>(Comparator.reverseOrder());
    loosened.forEach(
        (entry, mode) -> {
          if (!entry.isMade() && !stuck.contains(entry)) {
            modes.put(entry.origin(), mode);
          }
        });
    for (Entry entry : returned) {
      JournalStep.Kept kept = entry.kept();
      if (kept != null && kept.stat().isDirectory()) {
        modes.put(entry.origin(), kept.stat().permissions());
      }
    }
    modes.forEach(
        (path, mode) ->
            attempt(
                path,
                () -> {
                  FileStat now = fileWriter.stat(path);
                  if (now != null && now.isDirectory() && now.permissions() != mode) {
                    fileWriter.setMode(path, mode);
                  }
                }));
  }

  private boolean attempt(String path, Attempt attempt) {
    try {
      attempt.run();
      return true;
    } catch (IOException e) {
      // The JDK's own message would name a descriptor's path.
      String reason = e instanceof FileSystemException failed ? failed.getReason() : e.getMessage();
      problems.putIfAbsent(path, Objects.requireNonNullElse(reason, e.getClass().getSimpleName()));
      return false;
    }
  }
}
