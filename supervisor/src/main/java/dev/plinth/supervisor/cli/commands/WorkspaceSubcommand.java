package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.cli.init.Confirmation;
import dev.plinth.supervisor.session.Workspaces;
import java.util.stream.Collectors;
import picocli.CommandLine.Mixin;

/** A subcommand that reads the settings of one workspace. */
abstract class WorkspaceSubcommand extends Subcommand {
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

  final Surroundings surroundings() {
    return new Surroundings(
        nest().home(),
        Workspaces.choose(invocation().directory(), workspace.value().orElse(null)),
        invocation().environment());
  }

  /** Prints text of several lines, which may hold a project's words. */
  final void printVisibly(String text) {
    print(text.lines().map(line -> SafeText.line(line) + "\n").collect(Collectors.joining()));
  }

  /** Whether the person agrees; false if there is no terminal to ask on. */
  final boolean agrees(String question) {
    return invocation()
        .terminal()
        .map(terminal -> Confirmation.ask(terminal, question, invocation().disconnected()::isDone))
        .orElse(false);
  }
}
