package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.agents.mcp.ToolServer;
import dev.plinth.supervisor.agents.stdio.JsonLines;
import dev.plinth.supervisor.agents.stdio.ServerLimits;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.session.Session;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code plinth mcp}. */
@Command(
    name = "mcp",
    description = {
      "Serve contained tools to an MCP client on standard input and output.",
      "The options fix the limits of its one session. See docs/mcp.md."
    },
    footer = {"%nExample:", "  plinth mcp --mode auto --workspace ~/app"})
public final class McpCommand extends Subcommand {
  @Mixin private final ServerLimitOptions options = new ServerLimitOptions();

  @Override
  protected int run() throws IOException {
    ServerLimits terms = options.terms(supervisor(), invocation());
    try (Session session = terms.open(null, false)) {
      session.fileTools().shareHostTemp();
      warn("serving MCP in session " + session.id() + ", for " + OsText.of(session.workspace()));
      ToolServer.serve(terms, session, new JsonLines(invocation().in(), invocation().out()));
    }
    return 0;
  }
}
