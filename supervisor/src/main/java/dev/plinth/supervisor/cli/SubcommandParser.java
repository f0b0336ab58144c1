package dev.plinth.supervisor.cli;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Quantities;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;

/** A subcommand with its picocli model. It serves one invocation at a time, again and again. */
final class SubcommandParser {
  /** What a program ended by SIGPIPE would give. */
  private static final int READER_GONE = 141;

  private final Subcommand command;
  private final CommandLine model;
  private final List<Subcommand> family = new ArrayList<>();
  private @Nullable Invocation current;

  SubcommandParser(Subcommand command) {
    this.command = command;
    model =
        new CommandLine(command)
            // An @file would be read by the supervisor, and a command's own @word would be lost.
            .setExpandAtFiles(false)
            .registerConverter(Path.class, text -> Objects.requireNonNull(current).resolve(text))
            .registerConverter(Mode.class, Mode::parse)
            .registerConverter(Duration.class, Quantities::duration);
    adopt(model);
  }

  static OptionSpec helpOption() {
    return OptionSpec.builder("-h", "--help")
        .usageHelp(true)
        .description("Show this help.")
        .build();
  }

  static void printHelp(CommandLine command, CliContext context) {
    boolean colour = context.invocation().usesColour(StandardStream.OUT);
    context.print(command.getUsageMessage(colour ? Ansi.ON : Ansi.OFF));
  }

  CommandLine model() {
    return model;
  }

  int execute(List<String> arguments, CliContext context) {
    current = context.invocation();
    for (Subcommand member : family) {
      member.bind(context);
    }
    try {
      return parseAndRun(arguments, context);
    } catch (CommandLine.ExecutionException e) {
      return failure(Objects.requireNonNullElse(e.getCause(), e), context);
    } catch (RuntimeException | LinkageError | StackOverflowError | OutOfMemoryError e) {
      return failure(e, context);
    } finally {
      current = null;
      for (Subcommand member : family) {
        member.bind(null);
      }
    }
  }

  private int parseAndRun(List<String> arguments, CliContext context) {
    ParseResult parsed = model.parseArgs(arguments.toArray(new String[0]));
    for (CommandLine level : parsed.asCommandLineList()) {
      if (level.isUsageHelpRequested()) {
        printHelp(level, context);
        return 0;
      }
    }
    return new RunLast().execute(parsed);
  }

  private int failure(Throwable cause, CliContext context) {
    if (cause instanceof ParameterException misuse) {
      return command.fail(describe(misuse));
    }
    if (cause instanceof PlinthException) {
      return command.fail(String.valueOf(cause.getMessage()));
    }
    if (cause instanceof CliContext.OutputLost lost) {
      return lost.getCause() instanceof ReaderGoneException
          ? READER_GONE
          : command.fail(String.valueOf(lost.getMessage()));
    }
    if (cause instanceof ReaderGoneException) {
      return READER_GONE;
    }
    LoggerFactory.getLogger(SubcommandParser.class)
        .error("{} failed", model.getCommandName(), cause);
    return command.fail(
        "unexpected failure: " + cause + ". Details are in " + JvmSetup.log(context.cli().nest()));
  }

  private static String describe(ParameterException misuse) {
    String problem =
        misuse.getCause() instanceof PlinthException known
            ? known.getMessage()
            : misuse.getMessage();
    String name = misuse.getCommandLine().getCommandSpec().qualifiedName();
    return problem + "\nSee 'plinth " + name + " --help'.";
  }

  private void adopt(CommandLine level) {
    if (level.getCommandSpec().findOption("--help") == null) {
      level.getCommandSpec().addOption(helpOption());
    }
    if (level.getCommandSpec().userObject() instanceof Subcommand member) {
      family.add(member);
    }
    for (CommandLine nested : level.getSubcommands().values()) {
      adopt(nested);
    }
  }
}
