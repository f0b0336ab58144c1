package dev.plinth.supervisor.undo;

import dev.plinth.profiles.files.Act;
import dev.plinth.supervisor.host.Trees;
import dev.plinth.supervisor.journal.Changes;
import dev.plinth.supervisor.journal.Changes.Entry;
import dev.plinth.supervisor.journal.Step;
import dev.plinth.supervisor.work.PathTree;
import dev.plinth.supervisor.work.PathTree.Found;
import dev.plinth.supervisor.work.Stamp;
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

  private final Plan plan;
  private final Changes changes;
  private final Hands hands;
  private final Map<Entry, String> setAside = new HashMap<>();
  private final Set<Entry> stuck = new HashSet<>();
  private final Map<Entry, Integer> loosened = new HashMap<>();
  private final Map<String, String> problems = new TreeMap<>();

  private interface Attempt {
    void run() throws IOException;
  }

  Restoration(Plan plan, Hands hands) {
    this.plan = plan;
    this.changes = plan.changes();
    this.hands = hands;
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
    hands.journal().begin();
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
      hands.unlockAndKeep(path);
    } catch (IOException e) {
      // It is tried again, and reported, when its turn comes.
    }
  }

  /** A command may have shut its owner out of a directory. */
  private void loosen(String path, Entry entry) throws IOException {
    Step.Sealed left = entry.left();
    if (left != null
        && left.mode() != 0
        && (left.mode() & Hands.OWNER_ACCESS) == Hands.OWNER_ACCESS) {
      return;
    }
    Stamp now = Stamp.of(path);
    if (now != null
        && now.isDirectory()
        && (now.mode() & Hands.OWNER_ACCESS) != Hands.OWNER_ACCESS) {
      hands.setMode(path, now.permissions() | Hands.OWNER_ACCESS);
      loosened.put(entry, now.permissions());
    } else if (now != null
        && now.isDirectory()
        && left != null
        && now.mode() == (left.mode() | Hands.OWNER_ACCESS)) {
      // An earlier attempt has opened it.
      loosened.put(entry, left.mode() & 07777);
    }
  }

  /** What the commands made may be all that is left of a lost original, as its archive is. */
  private boolean stays(String path, Entry made) {
    Entry predecessor = plan.predecessorOf(path, made);
    return plan.hasLostOriginal() && (predecessor == null || Plan.isLost(predecessor));
  }

  private void removeMade(String path, Entry entry) throws IOException {
    Entry predecessor = plan.predecessorOf(path, entry);
    Step.Kept old = predecessor == null ? null : plan.originalOf(predecessor);
    Stamp now = hands.look(path);
    if (now == null || (old != null && now.hasContent() && Hands.holds(path, old, now))) {
      return;
    }
    if (stays(path, entry)) {
      if (predecessor == null && !now.isDirectory()) {
        throw new IOException("it may be all that is left of a file that was not kept");
      }
      return;
    }
    try {
      hands.remove(path);
    } catch (NotKeptException e) {
      // A returning original deals with what has its name.
      if (predecessor == null) {
        throw e;
      }
    } catch (DirectoryNotEmptyException e) {
      Integer mode = loosened.get(entry);
      if (mode != null) {
        hands.setMode(path, mode);
      }
      if (predecessor == null
          && problems.keySet().stream().noneMatch(at -> Trees.contains(path, at))) {
        throw new IOException("it holds a repository, or files that the command did not make", e);
      }
    }
  }

  private void setAside(String path, Entry entry) throws IOException {
    Stamp now = hands.look(path);
    if (now == null && entry.kept() == null) {
      throw new IOException("it is no longer there to be moved back");
    }
    if (now != null) {
      hands.judge(entry.origin(), Act.REPLACE);
      String spare = plan.firmGroundAbove(path) + "/" + Hands.spareName();
      hands.move(path, spare, now.isDirectory());
      setAside.put(entry, spare);
    }
  }

  private void putBack(Entry entry) throws IOException {
    String origin = entry.origin();
    hands.makeDirectories(PathTree.parentOf(origin));
    String spare = setAside.get(entry);
    if (spare != null) {
      Stamp returning = hands.look(spare);
      clear(origin, occupant -> true);
      hands.move(spare, origin, returning != null && returning.isDirectory());
      setAside.remove(entry);
    }
    Step.Kept kept = plan.originalOf(entry);
    if (kept == null) {
      if (spare == null) {
        throw new IOException("it was not kept");
      }
    } else if (kept.stamp().isDirectory()) {
      clear(origin, occupant -> !occupant.isDirectory());
      hands.makeDirectories(origin);
    } else if (spare == null || !entry.isIntact()) {
      clear(origin, occupant -> occupant.isDirectory() && !kept.isLost());
      try {
        hands.restore(origin, kept, plan.wasEdited(entry));
      } catch (NotKeptException e) {
        if (e.isLaterEdit()) {
          throw e;
        }
        moveOutOfTheWay(origin, false, "it was in the way, and " + e.getMessage());
        hands.restore(origin, kept, true);
      }
    }
  }

  private void clear(String path, Predicate<Stamp> inTheWay) throws IOException {
    Stamp occupant = hands.look(path);
    if (occupant == null || !inTheWay.test(occupant)) {
      return;
    }
    try {
      hands.remove(path);
    } catch (DirectoryNotEmptyException e) {
      moveOutOfTheWay(path, true, "holds later files that were in the way");
    } catch (NotKeptException e) {
      moveOutOfTheWay(path, false, "it was in the way, and " + e.getMessage());
    }
  }

  private void moveOutOfTheWay(String path, boolean directory, String why) throws IOException {
    String aside = path + ASIDE;
    for (int number = 2; hands.look(aside) != null; number++) {
      aside = path + ASIDE + "-" + number;
    }
    hands.move(path, aside, directory);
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
      Step.Kept kept = entry.kept();
      if (kept != null && kept.stamp().isDirectory()) {
        modes.put(entry.origin(), kept.stamp().permissions());
      }
    }
    modes.forEach(
        (path, mode) ->
            attempt(
                path,
                () -> {
                  Stamp now = hands.look(path);
                  if (now != null && now.isDirectory() && now.permissions() != mode) {
                    hands.setMode(path, mode);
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
