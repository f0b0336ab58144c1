package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.session.SavedMode;

/** Whether new sessions start in a mode that runs anything unasked. */
final class ModeCheck implements Check {
  @Override
  public String name() {
    return "mode";
  }

  @Override
  public Finding examine(CheckTarget target) {
    Mode mode = SavedMode.read(target.nest()).modeUnder(target.profile());
    String summary = "new sessions start in " + mode.label();
    return mode == Mode.FULL_AUTO || mode == Mode.YOLO
        ? Finding.of(
            Severity.WARNING,
            summary + ", which runs unknown commands unasked",
            "`plinth mode auto` steps back, and --mode sets a mode for one run only.")
        : Finding.of(Severity.OK, summary);
  }
}
