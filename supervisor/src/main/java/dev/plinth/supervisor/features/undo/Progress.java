package dev.plinth.supervisor.features.undo;

import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * How far an undo had come when it was cut off. Only its moves matter for what is left to do, since
 * removing and restoring can be repeated.
 *
 * @param correction takes back its last step, if that announced a move which never happened
 */
record Progress(List<JournalStep> steps, JournalStep.@Nullable Moved correction) {
  static final Progress NONE = new Progress(List.of(), null);

  static Progress of(List<Journal> attempts) {
    List<JournalStep> steps = new ArrayList<>();
    attempts.forEach(journal -> journal.read(steps::add));
    JournalStep last =
        steps.stream().filter(Progress::isAct).reduce((one, next) -> next).orElse(null);
    boolean missed =
        last instanceof JournalStep.Moved moved
            && FileStat.of(moved.source()) != null
            && FileStat.of(moved.path()) == null;
    return new Progress(
        steps,
        missed && last instanceof JournalStep.Moved moved
            ? new JournalStep.Moved(/* source= */ moved.path(), /* path= */ moved.source())
            : null);
  }

  /** False if it was still keeping what it would overwrite. */
  boolean hasBegun() {
    return steps.stream().anyMatch(Progress::isAct);
  }

  /** The commands' changes, with a last rename whose record a kill has prevented. */
  NetChanges changesOf(List<Journal> commands) {
    NetChanges changes = new NetChanges();
    for (Journal journal : commands) {
      AtomicReference<JournalStep> last = new AtomicReference<>(new JournalStep.Ended());
      boolean whole =
          journal.read(
              step -> {
                changes.apply(step);
                last.set(step);
              });
      if (!whole && last.get() instanceof JournalStep.Moving cutOff && hasHappened(cutOff)) {
        changes.apply(new JournalStep.Moved(cutOff.source(), cutOff.path()));
      }
    }
    return changes;
  }

  /** Brings the changes up to date with where things are now, and returns them. */
  NetChanges applyTo(NetChanges changes) {
    for (JournalStep step : steps) {
      if (step instanceof JournalStep.Moved moved) {
        apply(moved, changes);
      }
    }
    if (correction != null) {
      apply(correction, changes);
    }
    return changes;
  }

  /** The files show it, unless this undo has already begun to move them back. */
  private boolean hasHappened(JournalStep.Moving rename) {
    return steps.stream()
            .anyMatch(
                step ->
                    step instanceof JournalStep.Moved back
                        && back.source().equals(rename.path())
                        && !back.path().contains(Restoration.ASIDE))
        || (FileStat.of(rename.source()) == null && FileStat.of(rename.path()) != null);
  }

  /**
   * What the undo itself has changed. It destroys nothing that it failed to keep, so such a failure
   * counts only where the file was given another mode.
   */
  NetChanges changes() {
    Map<Long, Integer> modes = new HashMap<>();
    for (JournalStep step : steps) {
      if (step instanceof JournalStep.Sealed left) {
        modes.put(left.version(), left.mode());
      }
    }
    NetChanges changes = new NetChanges();
    for (JournalStep step : steps) {
      FileStat unkept = unkeptIn(step);
      if (unkept == null || modes.getOrDefault(unkept.version(), unkept.mode()) != unkept.mode()) {
        changes.apply(step);
      }
    }
    return changes;
  }

  /** The file that the step failed to keep, or null if it is no such step. */
  static @Nullable FileStat unkeptIn(JournalStep step) {
    return step instanceof JournalStep.Kept kept && kept.isLost() && kept.stat().hasContent()
        ? kept.stat()
        : null;
  }

  private static void apply(JournalStep.Moved moved, NetChanges changes) {
    NetChanges.Entry entry = changes.at(moved.source());
    JournalStep.Kept original = entry == null ? null : entry.kept();
    if (original != null
        && original.stat().hasContent()
        && moved.path().startsWith(moved.source() + Restoration.ASIDE)) {
      // The edited version has made way for the original, and is not to come back.
      changes.apply(new JournalStep.Removed(moved.source()));
      changes.apply(new JournalStep.Made(moved.path()));
    } else if (entry != null) {
      changes.apply(moved);
    }
  }

  private static boolean isAct(JournalStep step) {
    return !(step instanceof JournalStep.Kept || step instanceof JournalStep.Skipped);
  }
}
