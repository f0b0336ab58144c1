package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.session.ModeControl;
import dev.plinth.supervisor.session.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth plan}. */
@Command(
    name = "plan",
    description = "Submit, show, approve or reject the plan of a session that plans first.",
    footer = {
      "%nExamples:",
      "  plinth plan submit plan.md",
      "  plinth plan show",
      "  plinth plan approve"
    },
    subcommands = {
      PlanCommand.Submit.class,
      PlanCommand.Show.class,
      PlanCommand.Approve.class,
      PlanCommand.Reject.class
    })
public final class PlanCommand extends Subcommand {
  @Override
  protected int run() {
    return fail("say what to do: plinth plan submit, show, approve or reject.");
  }

  /** A subcommand about one session's plan. */
  abstract static class Step extends Subcommand {
    @Mixin private final SessionOption option = new SessionOption();

    final Session session() {
      return SessionChoice.require(supervisor(), option.value().orElse(null), invocation());
    }

    final String planOf(Session session) {
      String plan = session.modeControl().modeState().plan();
      if (plan == null) {
        throw new PlinthException(
            "session " + session.id() + " has no plan. Send one with `plinth plan submit`.");
      }
      return plan;
    }

    final void show(String plan) {
      plan.lines().forEach(line -> println(SafeText.line(line.replace("\t", "    "))));
    }
  }

  @Command(name = "submit", description = "Put a plan before the person.")
  static final class Submit extends Step {
    private static final int MAX_BYTES = 4 * ModeControl.MAX_PLAN_CHARACTERS + 1;

    @Parameters(
        arity = "0..1",
        paramLabel = "FILE",
        description = "The plan. Default: standard input.")
    private String file = "-";

    @Option(
        names = {"-m", "--message"},
        paramLabel = "TEXT",
        description = "The plan itself.")
    private @Nullable String message;

    @Override
    protected int run() throws IOException {
      Session session = session();
      if (message != null && !file.equals("-")) {
        return fail("give the plan either as a file or with --message.");
      }
      String plan = message != null ? message : OsText.decode(read()).replaceFirst("^\uFEFF", "");
      var unused = session.modeControl().submit(plan, Approver.NOBODY);
      println(
          "Submitted. The person approves it with: plinth plan approve --session " + session.id());
      return 0;
    }

    private byte[] read() throws IOException {
      if (file.equals("-")) {
        return invocation().in().readNBytes(MAX_BYTES);
      }
      Path path = invocation().resolve(file);
      if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
        throw new PlinthException(
            file + " is not a readable file. Name one, or give the plan with --message.");
      }
      try (InputStream in = Files.newInputStream(path)) {
        return in.readNBytes(MAX_BYTES);
      }
    }
  }

  @Command(name = "show", description = "Print the plan.")
  static final class Show extends Step {
    @Override
    protected int run() {
      show(planOf(session()));
      return 0;
    }
  }

  @Command(
      name = "approve",
      description = "Approve the plan, so that the session's own mode applies.")
  static final class Approve extends Step {
    @Override
    protected int run() {
      Session session = session();
      String plan = planOf(session);
      session.modeControl().settle(plan, true);
      show(plan);
      println(
          "\nApproved. The session is in "
              + session.modeControl().modeState().mode()
              + " from its next call.");
      return 0;
    }
  }

  @Command(name = "reject", description = "Reject the plan. The session goes on planning.")
  static final class Reject extends Step {
    @Override
    protected int run() {
      Session session = session();
      session.modeControl().settle(planOf(session), false);
      println("Rejected. The session acts as plan until another is approved.");
      return 0;
    }
  }
}
