package dev.plinth.supervisor.cli.commands;

import dev.plinth.supervisor.agents.rpc.RpcServer;
import dev.plinth.supervisor.agents.stdio.JsonLines;
import dev.plinth.supervisor.cli.Subcommand;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code plinth serve}. */
@Command(
    name = "serve",
    description = {
      "Serve JSON-RPC 2.0 to an agent's harness, one message to a line.",
      "The options fix the limits, which the client can only tighten. See docs/serve.md."
    },
    footer = {"%nExample:", "  plinth serve --stdio --mode auto --workspace ~/app"})
public final class ServeCommand extends Subcommand {
  @Option(names = "--stdio", description = "Use standard input and output. Required.")
  private boolean stdio;

  @Mixin private final ServerLimitOptions options = new ServerLimitOptions();

  @Override
  protected int run() throws IOException {
    if (!stdio) {
      return fail("say how to serve: plinth serve --stdio.");
    }
    JsonLines lines = new JsonLines(invocation().in(), invocation().out());
    RpcServer.serve(options.terms(supervisor(), invocation()), lines);
    return 0;
  }
}
