package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.session.ModeControl;
import dev.plinth.supervisor.session.ModeState;
import dev.plinth.supervisor.session.SavedMode;
import dev.plinth.supervisor.session.Session;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth mode}. */
@Command(
    name = "mode",
    description = "Show the mode, or change it for a live session and for new ones.",
    footer = {
      "%nExamples:",
      "  plinth mode auto",
      "  plinth mode --plan-first",
      "  plinth mode --reset"
    })
public final class ModeCommand extends Subcommand {
  @Mixin private final SessionOption session = new SessionOption();

  @Parameters(
      arity = "0..1",
      paramLabel = "MODE",
      description = "plan, ask, auto-edit, asks-first, auto, full-auto or yolo.")
  private @Nullable String name;

  @Option(
      names = "--plan-first",
      negatable = true,
      description = "Act as plan until a plan is approved.")
  private @Nullable Boolean planFirst;

  @Option(
      names = "--remember",
      negatable = true,
      description = "Keep the choice for new sessions. The default, except for yolo.")
  private @Nullable Boolean remember;

  @Option(names = "--reset", description = "Forget the remembered choice, and follow the profile.")
  private boolean reset;

  @Override
  protected int run() {
    if (reset) {
      if (name != null || planFirst != null) {
        return fail("--reset goes alone. Leave it out to choose a mode.");
      }
      supervisor().remember(new SavedMode(null, false));
      println("New sessions follow the profile's mode.");
      return 0;
    }
    Session live = SessionChoice.find(supervisor(), session.value().orElse(null), invocation());
    Session subject =
        live != null ? live : supervisor().preview(SessionChoice.defaults(invocation()));
    ModeState old = subject.modeControl().modeState();
    if (name == null && planFirst == null) {
      println(show(old));
      return 0;
    }
    try {
      change(subject, old);
    } catch (PlinthException e) {
      return fail(e.getMessage() + " The mode stays " + show(old) + ".");
    }
    ModeState fresh =
        supervisor().preview(SessionChoice.defaults(invocation())).modeControl().modeState();
    println("New sessions here start in " + show(fresh) + ".");
    return 0;
  }

  private void change(Session subject, ModeState old) {
    Mode mode = name == null ? old.mode() : Mode.parse(name);
    ModeControl.requireAllowed(subject.profile(), mode);
    boolean keep = remember != null ? remember : name == null || mode != Mode.YOLO;
    if (!keep && !subject.isLasting()) {
      throw new PlinthException(
          "there is no live session to change. Name one with --session, or add --remember to start new sessions this way.");
    }
    SavedMode before = SavedMode.read(nest());
    if (keep) {
      supervisor()
          .remember(
              new SavedMode(
                  name == null ? before.mode() : mode,
                  planFirst == null ? before.planFirst() : planFirst));
    }
    if (subject.isLasting()) {
      try {
        subject.modeControl().change(mode, planFirst == null ? old.planFirst() : planFirst);
      } catch (PlinthException e) {
        before.save(nest());
        throw e;
      }
      println(
          "Session "
              + subject.id()
              + " is in "
              + show(subject.modeControl().modeState())
              + " from its next call.");
    } else if (!supervisor().sessions().isEmpty()) {
      println("Open sessions keep their mode; change one with --session.");
    }
  }

  static String show(ModeState modeState) {
    return modeState.mode() + (modeState.planFirst() ? " (plan first)" : "");
  }
}
