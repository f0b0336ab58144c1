package dev.plinth.supervisor.cli.commands;

import dev.plinth.supervisor.cli.Subcommand;
import picocli.CommandLine.Command;

/** {@code plinth stop}. The client serves that exact word itself, so that no JVM has to start. */
@Command(
    name = "stop",
    description = {
      "End this home's supervisors, with their sessions and commands.",
      "Waits until they are gone. The next command starts a new one.",
      ""
    })
public final class StopCommand extends Subcommand {
  @Override
  protected int run() {
    return fail("stop takes no arguments. Run exactly: plinth stop");
  }
}
