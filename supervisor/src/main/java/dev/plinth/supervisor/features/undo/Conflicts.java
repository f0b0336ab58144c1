package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.features.undo.journal.NetChanges.Entry;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the later edits that an undo would overwrite. */
record Conflicts(UndoPlan plan, Versions versions, DataLossCheck lossCheck) {

  /** What happened since, by path. */
  Map<String, String> find() {
    NetChanges changes = plan.changes();
    Map<String, String> conflicts = new TreeMap<>();
    for (PathTree.Found<Entry> found : plan.present()) {
      String path = found.path();
      String change = changeSince(path, found.value());
      if (change != null && holdsOriginal(path, found.value())) {
        continue;
      }
      if (change != null && !(found.value().isMade() && lossCheck.outputRootOf(path) != null)) {
        conflicts.put(path, change);
      }
      if (changes.isDisplaced(path, found.value())) {
        checkVacant(found.value(), conflicts);
      }
    }
    changes.gone().forEach(entry -> checkVacant(entry, conflicts));
    for (NetChanges.Gap gap : changes.gaps()) {
      if (!versions.isBridged(gap) && lossCheck.outputRootOf(gap.found().path()) == null) {
        conflicts.put(gap.found().path(), "was changed by someone else between the commands");
      }
    }
    return conflicts;
  }

  private @Nullable String changeSince(String path, Entry entry) {
    JournalStep.Sealed left = entry.left();
    FileStat now = FileStat.of(path);
    if (left == null) {
      return null;
    }
    if (now == null) {
      return entry.isMade() || left.mode() == 0 ? null : "has been deleted or moved since";
    }
    if (!now.hasTypeOf(left.mode())) {
      return "has been replaced since";
    }
    if (entry.isIntact() || (entry.isMade() && now.isDirectory())) {
      // Moving it back, or removing it only if it is empty, overwrites nothing.
      return null;
    }
    boolean stillWritten = left.open() && lossCheck.isAsCommandsLeftIt(path);
    if (now.hasContent() && !stillWritten && !versions.stillHolds(left, path, now)) {
      return "has been changed since";
    }
    return now.mode() == left.mode() ? null : "has been given another mode since";
  }

  /** As when the person has switched back to the first branch. */
  private boolean holdsOriginal(String path, Entry entry) {
    Entry original = entry.isMade() ? plan.predecessorOf(path, entry) : entry;
    JournalStep.Kept kept = original == null ? null : original.kept();
    FileStat now = FileStat.of(path);
    return kept != null
        && now != null
        && now.mode() == kept.stat().mode()
        && !plan.changes().isDisplaced(path, entry)
        && isAlreadyBack(kept, path, now);
  }

  private void checkVacant(Entry entry, Map<String, String> conflicts) {
    NetChanges changes = plan.changes();
    String place = plan.locate(entry.origin());
    FileStat occupant = FileStat.of(place);
    Entry known = changes.at(place);
    if (occupant == null
        || !changes.slotOf(place).equals(entry.origin())
        || (known != null && (known.isMade() || changes.isDisplaced(place, known)))) {
      return;
    }
    JournalStep.Kept kept = entry.kept();
    if (kept == null || !isAlreadyBack(kept, place, occupant)) {
      conflicts.put(place, "has been made anew since");
    }
  }

  private static boolean isAlreadyBack(JournalStep.Kept kept, String place, FileStat occupant) {
    try {
      return occupant.isDirectory()
          ? kept.stat().isDirectory()
          : Journal.matches(kept, OsText.path(place), occupant);
    } catch (IOException e) {
      return false;
    }
  }
}
