package dev.plinth.supervisor.cli.commands;

import dev.plinth.supervisor.cli.CommandTable;
import dev.plinth.supervisor.cli.Subcommand;
import java.util.Locale;
import java.util.stream.Stream;

/** Every subcommand, in the order of the help. */
public enum CommandName {
  RUN,
  AGENT,
  CHECK,
  SESSION,
  MODE,
  PLAN,
  APPROVE,
  ALLOW,
  STATUS,
  GRANTS,
  LOG,
  REPLAY,
  DIFF,
  UNDO,
  INIT,
  PROFILE,
  DOCTOR,
  HOOK,
  INSTALL,
  MCP,
  SERVE,
  STOP,
  COMPLETION;

  public static CommandTable table() {
    return new CommandTable(
        Stream.of(values()).map(name -> name.name().toLowerCase(Locale.ROOT)).toList(),
        name -> (Subcommand) valueOf(name.toUpperCase(Locale.ROOT)).create());
  }

  /** Were the result declared as a Subcommand, the JVM's verifier would load every class here. */
  private Object create() {
    return switch (this) {
      case RUN -> new RunCommand();
      case AGENT -> new AgentRingCommand();
      case CHECK -> new CheckCommand();
      case SESSION -> new SessionCommand();
      case MODE -> new ModeCommand();
      case PLAN -> new PlanCommand();
      case APPROVE -> new ApproveCommand();
      case ALLOW -> new AllowCommand();
      case STATUS -> new StatusCommand();
      case GRANTS -> new GrantsCommand();
      case LOG -> new LogCommand();
      case REPLAY -> new ReplayCommand();
      case DIFF -> new DiffCommand();
      case UNDO -> new UndoCommand();
      case INIT -> new InitCommand();
      case PROFILE -> new ProfileCommand();
      case DOCTOR -> new DoctorCommand();
      case HOOK -> new HookCommand();
      case INSTALL -> new InstallCommand();
      case MCP -> new McpCommand();
      case SERVE -> new ServeCommand();
      case STOP -> new StopCommand();
      case COMPLETION -> new CompletionCommand();
    };
  }
}
