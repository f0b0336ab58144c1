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
 * only its own file.
 */
final class Restoration {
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

  /** Keeps all that is about to be overwritten, so that a store without room is found out first. */
  void prepare(Set<String> laterEdits) {
    laterEdits.forEach(this::keep);
    for (Found<Entry> found : plan.present()) {
      if (!found.value().isIntact()) {
        keep(found.path());
      }
    }
  }

  /** Returns what could not be put back, with the reason, by path. */
  Map<String, String> run() {
    List<Entry> returning = new ArrayList<>(changes.gone());
    changes.forEach((path, entry) -> attempt(path, () -> loosen(path, entry)));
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
      if (hands.look(path) != null) {
        hands.recording().keep(path);
      }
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
    }
  }

  private void removeMade(String path, Entry entry) throws IOException {
    Entry predecessor = plan.predecessorOf(path, entry);
    Step.Kept old = predecessor == null ? null : predecessor.kept();
    Stamp now = hands.look(path);
    if (now == null || (old != null && old.isLost() && old.stamp().hasContent())) {
      // With the old version not kept, the new one is all there is.
      return;
    }
    try {
      hands.remove(path);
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
    Step.Kept kept = entry.kept();
    if (kept == null) {
      if (spare == null) {
        throw new IOException("it was not kept");
      }
    } else if (kept.stamp().isDirectory()) {
      clear(origin, occupant -> !occupant.isDirectory());
      hands.makeDirectories(origin);
    } else if (spare == null || !entry.isIntact()) {
      clear(origin, occupant -> occupant.isDirectory() && !kept.isLost());
      hands.restore(origin, kept, plan.wasEdited(entry));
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
      String aside = path + Hands.spareName();
      hands.move(path, aside, true);
      problems.put(aside, "holds later files that were in the way");
    }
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
