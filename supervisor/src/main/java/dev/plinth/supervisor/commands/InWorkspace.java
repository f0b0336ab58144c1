package dev.plinth.supervisor.commands;

import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.host.Visible;
import dev.plinth.supervisor.session.Places;
import dev.plinth.supervisor.tuning.YesOrNo;
import java.util.stream.Collectors;
import picocli.CommandLine.Mixin;

/** A subcommand that reads the settings of one workspace. */
abstract class InWorkspace extends Subcommand {
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

  final Surroundings surroundings() {
    return new Surroundings(
        nest().home(),
        Places.workspace(invocation().directory(), workspace.value().orElse(null)),
        invocation().environment());
  }

  /** Prints text of several lines, which may hold a project's words. */
  final void printVisibly(String text) {
    print(text.lines().map(line -> Visible.line(line) + "\n").collect(Collectors.joining()));
  }

  /** Whether the person says yes; false if there is no terminal to ask on. */
  final boolean agrees(String question) {
    return invocation()
        .terminal()
        .map(terminal -> YesOrNo.ask(terminal, question, invocation().disconnected()::isDone))
        .orElse(false);
  }
}
