package dev.plinth.supervisor.cli;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.hooks.AgentHooks;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.session.Supervisor;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The command line of one home, on any system. It owns the supervisor. Safe for concurrent use. */
public final class Cli implements AutoCloseable {
  private final Nest nest;
  private final Distribution distribution;
  private final CommandTable commands;
  private final Map<String, Deque<SubcommandParser>> spareParsers = new ConcurrentHashMap<>();
  private @Nullable Supervisor supervisor;
  private @Nullable AgentHooks hooks;
  private boolean closed;

  public Cli(Nest nest, Distribution distribution, CommandTable commands) {
    this.nest = nest;
    this.distribution = distribution;
    this.commands = commands;
  }

  /** Serves one invocation on this thread and returns its exit status. */
  public int execute(Invocation invocation) {
    CliContext context = new CliContext(invocation, this);
    List<String> words = invocation.arguments();
    try {
      if (words.isEmpty()) {
        context.notice(commands.model().getUsageMessage(CommandLine.Help.Ansi.OFF).strip());
        return Subcommand.FAILED;
      }
      switch (words.get(0)) {
        case "--version" -> context.print("plinth " + version() + "\n");
        case "--help", "-h" -> SubcommandParser.printHelp(commands.model(), context);
        default -> {
          return execute(words.get(0), words.subList(1, words.size()), context);
        }
      }
      return 0;
    } catch (PlinthException | CliContext.OutputLost e) {
      context.warn(String.valueOf(e.getMessage()));
      return Subcommand.FAILED;
    }
  }

  private int execute(String name, List<String> arguments, CliContext context) {
    Deque<SubcommandParser> spares = spareParsers.get(name);
    SubcommandParser parser = spares == null ? null : spares.poll();
    if (parser == null) {
      parser = new SubcommandParser(commands.create(name));
    }
    int status = parser.execute(arguments, context);
    keep(name, parser);
    return status;
  }

  /** Builds a subcommand's model ahead of its first use. */
  public void prepare(String name) {
    keep(name, new SubcommandParser(commands.create(name)));
  }

  private void keep(String name, SubcommandParser parser) {
    spareParsers.computeIfAbsent(name, unused -> new ConcurrentLinkedDeque<>()).push(parser);
  }

  /** Whether no session is open and no call is under way. */
  public synchronized boolean isIdle() {
    return supervisor == null || supervisor.isIdle();
  }

  /** Ends every session. */
  @Override
  public void close() {
    Supervisor open;
    synchronized (this) {
      closed = true;
      open = supervisor;
    }
    if (open != null) {
      open.close();
    }
  }

  synchronized Supervisor supervisor() {
    if (closed) {
      throw new PlinthException("the supervisor is stopping, so nothing ran. Try again.");
    }
    if (supervisor == null) {
      supervisor = new Supervisor(nest, distribution);
    }
    return supervisor;
  }

  synchronized AgentHooks hooks() {
    if (hooks == null) {
      hooks = new AgentHooks(supervisor(), nest, distribution);
    }
    return hooks;
  }

  Nest nest() {
    return nest;
  }

  Distribution distribution() {
    return distribution;
  }

  private static String version() {
    return Objects.requireNonNullElse(Cli.class.getPackage().getImplementationVersion(), "unknown");
  }
}
