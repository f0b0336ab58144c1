package dev.plinth.supervisor.cli.commands;

import dev.plinth.supervisor.agents.hooks.Agent;
import dev.plinth.supervisor.agents.ring.AgentArguments;
import dev.plinth.supervisor.agents.ring.AgentClient;
import dev.plinth.supervisor.agents.ring.AgentStart;
import dev.plinth.supervisor.cli.ModeOption;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.SessionOptions;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code plinth agent}. */
@Command(
    name = "agent",
    customSynopsis = "plinth agent [OPTIONS] claude|codex|gemini|opencode [ARGUMENT...]",
    description = {
      "Run a whole coding agent contained.",
      "Each of its shell commands is a call of its own, without the agent's key. Everything after"
          + " the agent's name goes to the agent."
    },
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  plinth agent claude",
      "  plinth agent --mode full-auto codex exec 'fix the tests'"
    })
public final class AgentRingCommand extends Subcommand {
  @Mixin private ModeOption mode = new ModeOption();
  @Mixin private ProfileOption profile = new ProfileOption();
  @Mixin private WorkspaceOption workspace = new WorkspaceOption();

  @Parameters(
      hidden = true,
      arity = "1..*",
      paramLabel = "AGENT",
      parameterConsumer = RunCommand.Rest.class)
  private List<String> words = List.of();

  @Override
  protected int run() {
    Agent agent = Agent.parse(words.isEmpty() ? "" : words.get(0));
    if (!(invocation() instanceof AgentClient client)) {
      throw AgentStart.unsupported(agent);
    }
    Caller person = caller(false);
    SessionOptions options =
        new SessionOptions(
            person.directory(),
            person.environment(),
            workspace.value().orElse(null),
            profile.value().orElse(null),
            mode.value().orElse(null));
    AgentArguments arguments = new AgentArguments(agent, words.subList(1, words.size()));
    return new AgentStart(supervisor(), nest(), distribution(), arguments, client, person)
        .run(options, invocation().commandStreams(person.control()));
  }
}
