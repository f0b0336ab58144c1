package dev.plinth.supervisor.cli.commands;

import dev.plinth.supervisor.agents.hooks.Agent;
import dev.plinth.supervisor.cli.Subcommand;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth hook}. */
@Command(
    name = "hook",
    description = {
      "Answer an agent's hook for one tool call, given as JSON on standard input.",
      "Judges shell, file and fetch calls, and rewrites a shell call to run contained."
          + " `plinth install` sets the agent up to call this."
    },
    footer = "%nExit status: 0 with the answer on standard output, or 2, which blocks the call.")
public final class HookCommand extends Subcommand {
  /** The only failure that every agent takes for a block. */
  private static final int BLOCK = 2;

  @Parameters(paramLabel = "AGENT", description = "claude, codex, gemini or opencode.")
  private String agent = "";

  /** Only in commands that this has rewritten. */
  @Option(names = "--directory-after", hidden = true)
  private @Nullable String ticket;

  @Override
  protected int run() throws InterruptedException {
    println(
        ticket != null
            ? hooks().directoryAfter(ticket)
            : hooks()
                .answer(
                    Agent.parse(agent),
                    invocation().in(),
                    invocation().directory(),
                    invocation().environment(),
                    invocation().disconnected(),
                    invocation().hosted().orElse(null))
                .toString());
    return 0;
  }

  @Override
  protected int fail(String message) {
    warn(message);
    return BLOCK;
  }
}
