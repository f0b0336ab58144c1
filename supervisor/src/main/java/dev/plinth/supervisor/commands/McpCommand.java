package dev.plinth.supervisor.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.harness.Lines;
import dev.plinth.supervisor.harness.Terms;
import dev.plinth.supervisor.mcp.ToolServer;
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
  @Mixin private final TermsOptions options = new TermsOptions();

  @Override
  protected int run() throws IOException {
    Terms terms = options.terms(supervisor(), invocation());
    try (Session session = terms.open(null, false)) {
      warn("serving MCP in session " + session.id() + ", for " + OsText.of(session.workspace()));
      ToolServer.serve(terms, session, new Lines(invocation().in(), invocation().out()));
    }
    return 0;
  }
}
