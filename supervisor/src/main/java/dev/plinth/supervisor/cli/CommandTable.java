package dev.plinth.supervisor.cli;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Spelling;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The subcommands' names. A class is loaded only when its name is used. */
public final class CommandTable {
  private static final List<String> NAMES =
      List.of(
          "run",
          "check",
          "session",
          "mode",
          "plan",
          "approve",
          "status",
          "grants",
          "log",
          "replay",
          "diff",
          "undo",
          "init",
          "profile",
          "doctor",
          "hook",
          "install",
          "mcp",
          "serve",
          "stop",
          "completion");

  private CommandTable() {}

  /** The whole command line, for help and completion. It loads every subcommand. */
  public static CommandLine model() {
    CommandSpec root = CommandSpec.create().name("plinth");
    root.addOption(SubcommandParser.helpOption());
    root.addOption(
        OptionSpec.builder("--version").versionHelp(true).description("Show the version.").build());
    root.usageMessage()
        .customSynopsis("plinth COMMAND [OPTIONS]")
        .description(
            "Runs a coding agent's shell commands under the operating system's containment.", "")
        .commandListHeading("%nCommands:%n")
        .footerHeading("%nExamples:%n")
        .footer(
            "  plinth run --mode full-auto -- make test",
            "  plinth check -c 'git push --force'",
            "  plinth run --help");
    CommandLine whole = new CommandLine(root);
    for (String name : names()) {
      whole.addSubcommand(name, new SubcommandParser(create(name)).model());
    }
    return whole;
  }

  /**
   * A new instance of the named subcommand.
   *
   * @throws PlinthException if there is none
   */
  static Subcommand create(String name) {
    Class<?> type = NAMES.contains(name) ? load(name) : null;
    if (type == null) {
      throw new PlinthException(
          "there is no command '"
              + name
              + "'. The nearest is '"
              + Spelling.nearest(name, names())
              + "'; see 'plinth --help'.");
    }
    try {
      return type.asSubclass(Subcommand.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot make " + type, e);
    }
  }

  private static List<String> names() {
    return NAMES.stream().filter(name -> load(name) != null).toList();
  }

  private static @Nullable Class<?> load(String name) {
    String simple = Character.toUpperCase(name.charAt(0)) + name.substring(1) + "Command";
    try {
      return Class.forName("dev.plinth.supervisor.cli.commands." + simple);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }
}
