package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.approval.Durations;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.ModeOption;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.session.ModeState;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth session}. */
@Command(
    name = "session",
    description = "Start, list and end sessions, and list and stop their jobs.",
    footer = {
      "%nExamples:",
      "  export PLINTH_SESSION=$(plinth session start --mode auto)",
      "  plinth run -c 'npm run dev > dev.log 2>&1 &'",
      "  plinth session jobs",
      "  plinth session end"
    },
    subcommands = {
      SessionCommand.Start.class,
      SessionCommand.Listing.class,
      SessionCommand.End.class,
      SessionCommand.Jobs.class,
      SessionCommand.Stop.class
    })
public final class SessionCommand extends Subcommand {
  @Override
  protected int run() {
    return fail("say what to do: plinth session start, list, end, jobs or stop.");
  }

  static Json describe(Session session) {
    ModeState modeState = session.modeControl().modeState();
    return new Json()
        .put("session", session.isLasting() ? session.id() : null)
        .put(
            "started",
            session.isLasting()
                ? session.started().truncatedTo(ChronoUnit.SECONDS).toString()
                : null)
        .put("workspace", OsText.of(session.workspace()))
        .put("mode", modeState.mode().label())
        .put("plan_first", modeState.planFirst())
        .put("profile", session.profile().name())
        .put("jobs", session.jobs().size());
  }

  @Command(name = "start", description = "Start a session and print its id.")
  static final class Start extends Subcommand {
    @Mixin private final ModeOption mode = new ModeOption();
    @Mixin private final ProfileOption profile = new ProfileOption();
    @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

    @Option(names = "--plan-first", description = "Act as plan until a plan is approved.")
    private boolean planFirst;

    @Override
    protected int run() {
      Session session =
          supervisor()
              .open(
                  new SessionOptions(
                      invocation().directory(),
                      invocation().environment(),
                      workspace.value().orElse(null),
                      profile.value().orElse(null),
                      mode.value().orElse(null),
                      planFirst,
                      List.of()));
      Mode given = session.modeControl().modeState().mode();
      if (mode.value().orElse(given) != given) {
        warn("the administrator's policy caps the mode at " + given + ".");
      }
      println(session.id());
      return 0;
    }
  }

  @Command(name = "list", description = "List the open sessions.")
  static final class Listing extends Subcommand {
    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    protected int run() {
      List<Json> sessions = supervisor().sessions().stream().map(SessionCommand::describe).toList();
      if (json) {
        println(new Json().put("version", 1).put("sessions", sessions).toString());
        return 0;
      }
      for (Json session : sessions) {
        println(
            SafeText.line(
                "%s  %-10s  jobs: %d  %s"
                    .formatted(
                        session.text("session"),
                        session.flag("plan_first") ? "plan first" : session.text("mode"),
                        session.number("jobs"),
                        session.text("workspace"))));
      }
      return 0;
    }
  }

  @Command(name = "end", description = "End a session and all its processes.")
  static final class End extends Subcommand {
    @Mixin private final SessionOption session = new SessionOption();

    @Parameters(arity = "0..1", paramLabel = "ID", description = "The same as --session.")
    private @Nullable String id;

    @Override
    protected int run() {
      SessionChoice.require(
              supervisor(), id != null ? id : session.value().orElse(null), invocation())
          .close();
      return 0;
    }
  }

  @Command(name = "jobs", description = "List a session's running commands and background jobs.")
  static final class Jobs extends Subcommand {
    @Mixin private final SessionOption session = new SessionOption();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    protected int run() {
      List<Session.Job> jobs =
          SessionChoice.require(supervisor(), session.value().orElse(null), invocation()).jobs();
      if (json) {
        println(
            new Json()
                .put("version", 1)
                .put("jobs", jobs.stream().map(Jobs::describe).toList())
                .toString());
        return 0;
      }
      for (Session.Job job : jobs) {
        Duration age =
            Duration.between(job.started(), Instant.now()).truncatedTo(ChronoUnit.SECONDS);
        println(
            "%s  %-10s  %6s  processes: %d  %s"
                .formatted(
                    job.id(),
                    state(job),
                    Durations.show(age),
                    job.processIds().size(),
                    SafeText.line(job.command())));
      }
      return 0;
    }

    private static String state(Session.Job job) {
      return job.background() ? "background" : "running";
    }

    private static Json describe(Session.Job job) {
      return new Json()
          .put("job", job.id())
          .put("state", state(job))
          .put("started", job.started().truncatedTo(ChronoUnit.SECONDS).toString())
          .put("command", job.command())
          .put("pids", job.processIds());
    }
  }

  @Command(name = "stop", description = "End one job's processes. The session goes on.")
  static final class Stop extends Subcommand {
    @Mixin private final SessionOption session = new SessionOption();

    @Parameters(paramLabel = "JOB", description = "A handle from plinth session jobs.")
    private String job = "";

    @Override
    protected int run() {
      Session named = supervisor().named(session.value().orElse(null), invocation().environment());
      for (Session open : named == null ? supervisor().sessions() : List.of(named)) {
        if (open.stop(job)) {
          return 0;
        }
      }
      return fail("there is no job \"" + job + "\"; it may have ended. See `plinth session jobs`.");
    }
  }
}
