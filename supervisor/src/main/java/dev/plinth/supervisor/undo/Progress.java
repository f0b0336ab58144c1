package dev.plinth.supervisor.undo;

import dev.plinth.supervisor.journal.Changes;
import dev.plinth.supervisor.journal.Journal;
import dev.plinth.supervisor.journal.Step;
import dev.plinth.supervisor.work.Stamp;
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
record Progress(List<Step> steps, Step.@Nullable Moved correction) {
  static final Progress NONE = new Progress(List.of(), null);

  static Progress of(List<Journal> attempts) {
    List<Step> steps = new ArrayList<>();
    attempts.forEach(journal -> journal.read(steps::add));
    Step last = steps.stream().filter(Progress::isAct).reduce((one, next) -> next).orElse(null);
    boolean missed =
        last instanceof Step.Moved moved
            && Stamp.of(moved.source()) != null
            && Stamp.of(moved.path()) == null;
    return new Progress(
        steps,
        missed && last instanceof Step.Moved moved
            ? new Step.Moved(/* source= */ moved.path(), /* path= */ moved.source())
            : null);
  }

  /** False if it was still keeping what it would overwrite. */
  boolean hasBegun() {
    return steps.stream().anyMatch(Progress::isAct);
  }

  /** The commands' changes, with a last rename whose record a kill has prevented. */
  Changes changesOf(List<Journal> commands) {
    Changes changes = new Changes();
    for (Journal journal : commands) {
      AtomicReference<Step> last = new AtomicReference<>(new Step.Ended());
      boolean whole =
          journal.read(
              step -> {
                changes.apply(step);
                last.set(step);
              });
      if (!whole && last.get() instanceof Step.Moving cutOff && hasHappened(cutOff)) {
        changes.apply(new Step.Moved(cutOff.source(), cutOff.path()));
      }
    }
    return changes;
  }

  /** Brings the changes up to date with where things are now, and returns them. */
  Changes applyTo(Changes changes) {
    for (Step step : steps) {
      if (step instanceof Step.Moved moved) {
        apply(moved, changes);
      }
    }
    if (correction != null) {
      apply(correction, changes);
    }
    return changes;
  }

  /** The files show it, unless this undo has already begun to move them back. */
  private boolean hasHappened(Step.Moving rename) {
    return steps.stream()
            .anyMatch(
                step ->
                    step instanceof Step.Moved back
                        && back.source().equals(rename.path())
                        && !back.path().contains(Restoration.ASIDE))
        || (Stamp.of(rename.source()) == null && Stamp.of(rename.path()) != null);
  }

  /**
   * What the undo itself has changed. It destroys nothing that it failed to keep, so such a failure
   * counts only where the file was given another mode.
   */
  Changes changes() {
    Map<Long, Integer> modes = new HashMap<>();
    for (Step step : steps) {
      if (step instanceof Step.Sealed left) {
        modes.put(left.version(), left.mode());
      }
    }
    Changes changes = new Changes();
    for (Step step : steps) {
      Stamp unkept = unkeptIn(step);
      if (unkept == null || modes.getOrDefault(unkept.version(), unkept.mode()) != unkept.mode()) {
        changes.apply(step);
      }
    }
    return changes;
  }

  /** The file that the step failed to keep, or null if it is no such step. */
  static @Nullable Stamp unkeptIn(Step step) {
    return step instanceof Step.Kept kept && kept.isLost() && kept.stamp().hasContent()
        ? kept.stamp()
        : null;
  }

  private static void apply(Step.Moved moved, Changes changes) {
    Changes.Entry entry = changes.at(moved.source());
    Step.Kept original = entry == null ? null : entry.kept();
    if (original != null
        && original.stamp().hasContent()
        && moved.path().startsWith(moved.source() + Restoration.ASIDE)) {
      // The edited version has made way for the original, and is not to come back.
      changes.apply(new Step.Removed(moved.source()));
      changes.apply(new Step.Made(moved.path()));
    } else if (entry != null) {
      changes.apply(moved);
    }
  }

  private static boolean isAct(Step step) {
    return !(step instanceof Step.Kept || step instanceof Step.Skipped);
  }
}
