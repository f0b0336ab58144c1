package dev.plinth.supervisor.features.undo;

import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.features.undo.journal.NetChanges.Entry;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import dev.plinth.supervisor.workspace.authorship.PathTree.Found;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What taking back some changes involves. Making it touches nothing. */
final class UndoPlan {
  /** A file with several names, as one journal knows it. */
  private record Inode(Path journal, long device, long number) {
    static Inode of(JournalStep.Kept kept) {
      return new Inode(kept.journal(), kept.stat().device(), kept.stat().inode());
    }
  }

  private final NetChanges changes;

  /** What exists and differs, by its present path, a directory before what it holds. */
  private final List<Found<Entry>> present = new ArrayList<>();

  private final PathTree<String> presentByOrigin = new PathTree<>();
  private final Map<String, Entry> goneByOrigin = new HashMap<>();
  private final Set<String> takenSlots = new HashSet<>();
  private final Map<Inode, JournalStep.Kept> firstOfLinked = new HashMap<>();
  private final boolean lostOriginal;

  UndoPlan(NetChanges changes) {
    this.changes = changes;
    changes.gone().forEach(entry -> goneByOrigin.merge(entry.origin(), entry, UndoPlan::earlier));
    changes.forEach(
        (path, entry) -> {
          if (!entry.isMade()) {
            presentByOrigin.put(entry.origin(), path);
          }
          boolean newcomer = entry.isMade() || changes.isDisplaced(path, entry);
          if (newcomer) {
            takenSlots.add(changes.slotOf(path));
          }
          noteLinked(entry);
          if (entry.isMade() ? !changes.isSkipped(path) : newcomer || !entry.isIntact()) {
            present.add(new Found<>(path, entry));
          }
        });
    changes.gone().forEach(this::noteLinked);
    lostOriginal =
        changes.gone().stream().anyMatch(UndoPlan::isLost)
            || present.stream()
                .map(Found::value)
                .anyMatch(entry -> !entry.isMade() && mayBeEdited(entry) && isLost(entry));
  }

  /** Whether the commands destroyed content that was not kept. */
  boolean hasLostOriginal() {
    return lostOriginal;
  }

  /** Whether the journal lacks the content that the entry had. */
  static boolean isLost(Entry entry) {
    JournalStep.Kept kept = entry.kept();
    return kept == null || (kept.isLost() && kept.stat().hasContent());
  }

  /** What the entry held at first. A hard link may have been changed through another name. */
  JournalStep.@Nullable Kept originalOf(Entry entry) {
    JournalStep.Kept kept = entry.kept();
    return kept == null ? null : firstOfLinked.getOrDefault(Inode.of(kept), kept);
  }

  NetChanges changes() {
    return changes;
  }

  List<Found<Entry>> present() {
    return present;
  }

  /** The deleted file whose name this new one has taken, which makes the two an edit. */
  @Nullable Entry predecessorOf(String path, Entry entry) {
    return entry.isMade() ? goneByOrigin.get(changes.slotOf(path)) : null;
  }

  /** Whether other content came to have the name that it had. */
  boolean wasEdited(Entry entry) {
    return takenSlots.contains(entry.origin()) || presentByOrigin.get(entry.origin()) != null;
  }

  /** Where an original path is now, given the directories that have moved. */
  String locate(String origin) {
    Found<String> above = presentByOrigin.nearest(PathTree.parentOf(origin), path -> true);
    return above == null ? origin : above.value() + origin.substring(above.path().length());
  }

  /** The nearest directory above the path that undo neither removes nor moves. */
  String firmGroundAbove(String path) {
    String outermost = path;
    for (String at = path; !at.isEmpty(); at = PathTree.parentOf(at)) {
      Entry entry = changes.at(at);
      if (entry != null && (entry.isMade() || changes.isDisplaced(at, entry))) {
        outermost = at;
      }
    }
    return PathTree.parentOf(outermost);
  }

  private void noteLinked(Entry entry) {
    JournalStep.Kept kept = entry.kept();
    if (kept != null && kept.stat().isFile() && kept.stat().links() > 1) {
      firstOfLinked.merge(
          Inode.of(kept),
          kept,
          (one, other) -> one.stat().changed() <= other.stat().changed() ? one : other);
    }
  }

  /** False if it is intact or only has another mode. */
  private static boolean mayBeEdited(Entry entry) {
    JournalStep.Kept kept = entry.kept();
    JournalStep.Sealed left = entry.left();
    return kept != null
        && !entry.isIntact()
        && (left == null
            || left.version() != kept.stat().version()
            || left.mode() == kept.stat().mode());
  }

  private static Entry earlier(Entry one, Entry other) {
    return one.order() < other.order() ? one : other;
  }
}
