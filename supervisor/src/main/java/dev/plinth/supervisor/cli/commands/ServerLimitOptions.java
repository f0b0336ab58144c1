package dev.plinth.supervisor.cli.commands;

import dev.plinth.supervisor.agents.stdio.ServerLimits;
import dev.plinth.supervisor.cli.Invocation;
import dev.plinth.supervisor.cli.ModeOption;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Supervisor;
import dev.plinth.supervisor.session.Workspaces;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that fix a server's limits, as a picocli mixin. */
final class ServerLimitOptions {
  @Mixin private final ModeOption mode = new ModeOption();
  @Mixin private final ProfileOption profile = new ProfileOption();
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

  @Option(names = "--plan-first", description = "Act as plan until a plan is approved.")
  private boolean planFirst;

  @Option(names = "--unattended", description = "Deny at once whatever would need a prompt.")
  private boolean unattended;

  ServerLimits terms(Supervisor supervisor, Invocation invocation) {
    SessionOptions options =
        new SessionOptions(
            invocation.directory(),
            invocation.environment(),
            Workspaces.choose(invocation.directory(), workspace.value().orElse(null)),
            profile.value().orElse(null),
            mode.value().orElse(null),
            planFirst,
            List.of());
    return new ServerLimits(supervisor, options, invocation.umask(), unattended);
  }
}
