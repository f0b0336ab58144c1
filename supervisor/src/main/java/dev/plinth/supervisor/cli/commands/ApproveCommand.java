package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.approval.TerminalApprover;
import dev.plinth.supervisor.cli.Subcommand;
import picocli.CommandLine.Command;

/** {@code plinth approve}. */
@Command(
    name = "approve",
    description = "Answer prompts here, for agents that own another terminal or have none.",
    footer = {"%nIt runs until Ctrl-C or q. A prompt that is left stays pending until it expires."})
public final class ApproveCommand extends Subcommand {
  @Override
  protected int run() throws InterruptedException {
    PersonTerminal terminal =
        invocation()
            .terminal()
            .orElseThrow(
                () -> new PlinthException("plinth approve needs a terminal. Run it in one."));
    TerminalApprover approver = new TerminalApprover(terminal, invocation().environment());
    supervisor()
        .promptQueue()
        .attend(
            () -> println("Waiting for prompts. Ctrl-C quits."),
            approver,
            invocation().disconnected());
    return 0;
  }
}
