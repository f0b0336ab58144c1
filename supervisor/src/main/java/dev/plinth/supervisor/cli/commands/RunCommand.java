package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.ModeOption;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.RunRequest;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Streams;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth run}. */
@Command(
    name = "run",
    customSynopsis = "plinth run [OPTIONS] (-c STRING | -- PROGRAM [ARGUMENT...])",
    description = {"Run a command contained.", ""},
    sortOptions = false,
    exitCodeListHeading = "%nExit status, other than the command's own:%n",
    exitCodeList = {
      "124:Timed out",
      "125:Plinth failed or was misused",
      "126:Refused, or not executable",
      "127:Not found",
      "128+N:Ended by signal N"
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  plinth run -- npm test",
      "  plinth run --mode plan -c 'grep -rn TODO src | head'",
      "  plinth run --mode full-auto --timeout 10m --report run.json -- make"
    })
public final class RunCommand extends Subcommand {
  @Option(
      names = "-c",
      paramLabel = "STRING",
      description = "Shell text for bash, else sh (cmd on Windows).")
  private @Nullable String script;

  @Mixin private ModeOption mode = new ModeOption();
  @Mixin private ProfileOption profile = new ProfileOption();
  @Mixin private WorkspaceOption workspace = new WorkspaceOption();
  @Mixin private SessionOption session = new SessionOption();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "End the command and all that it started after this long, such as 30s or 10m.")
  private @Nullable Duration timeout;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Write the outcome, denials and changed files there as JSON.")
  private @Nullable Path report;

  @Option(names = "--unattended", description = "Deny at once whatever would need a prompt.")
  private boolean unattended;

  @Option(
      names = "--wsl",
      arity = "0..1",
      paramLabel = "DISTRO",
      description = "On Windows: run contained inside WSL2.")
  private @Nullable String wsl;

  /** Only in commands that {@code plinth hook} has rewritten. */
  @Option(names = "--ticket", hidden = true)
  private @Nullable String ticket;

  @Parameters(hidden = true, parameterConsumer = Rest.class)
  private List<String> words = List.of();

  @Override
  protected int run() {
    if (wsl != null) {
      throw new PlinthException("--wsl works on Windows only. Leave it out here.");
    }
    Program program = program();
    Caller caller = caller(unattended);
    if (ticket != null) {
      return redeem(ticket, caller);
    }
    Mode wanted = mode.value().orElse(null);
    SessionOptions options =
        new SessionOptions(
            caller.directory(),
            caller.environment(),
            workspace.value().orElse(null),
            profile.value().orElse(null),
            wanted);
    Streams streams = invocation().commandStreams(caller.control());
    RunRequest request = new RunRequest(program, streams, wanted, timeout, report);
    return supervisor().run(session.value().orElse(null), options, caller, request).exitStatus();
  }

  private int redeem(String id, Caller caller) {
    List<String> all = invocation().arguments();
    String text = all.get(all.size() - 1);
    if (!all.equals(List.of("run", "--ticket", id, script == null ? "--" : "-c", text))) {
      throw new PlinthException("--ticket goes with -c and nothing else, so nothing ran.");
    }
    Streams streams = invocation().commandStreams(caller.control());
    return hooks().run(id, text, caller, streams, invocation().hosted().orElse(null));
  }

  private Program program() {
    if (words.isEmpty() == (script == null)) {
      throw new PlinthException(
          "give exactly one command: -c 'shell text', or -- and a program with its arguments.");
    }
    if (script != null) {
      return new Program.Script(script);
    }
    List<String> all = invocation().arguments();
    if (!all.get(all.size() - words.size() - 1).equals("--")) {
      throw new PlinthException(
          "put -- before the program, as in: plinth run -- " + SafeText.line(words.get(0)));
    }
    return new Program.Argv(words);
  }

  /** Takes all remaining words at once. One by one, picocli needs quadratic time. */
  static final class Rest implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> remaining, ArgSpec target, CommandSpec command) {
      List<String> taken = new ArrayList<>(remaining);
      Collections.reverse(taken);
      remaining.clear();
      target.setValue(taken);
    }
  }
}
