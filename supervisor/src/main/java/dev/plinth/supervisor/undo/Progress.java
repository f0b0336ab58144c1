package dev.plinth.supervisor.undo;

import dev.plinth.supervisor.journal.Changes;
import dev.plinth.supervisor.journal.Journal;
import dev.plinth.supervisor.journal.Step;
import dev.plinth.supervisor.work.Stamp;
import java.util.ArrayList;
import java.util.List;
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

  /** Brings the commands' changes up to date with where things are now. */
  void applyTo(Changes changes) {
    for (Step step : steps) {
      if (step instanceof Step.Moved moved && changes.at(moved.source()) != null) {
        changes.apply(moved);
      }
    }
    if (correction != null && changes.at(correction.source()) != null) {
      changes.apply(correction);
    }
  }

  private static boolean isAct(Step step) {
    return !(step instanceof Step.Kept || step instanceof Step.Skipped);
  }
}
