package dev.plinth.supervisor.cli;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Spelling;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The subcommands by name, in the order of the help. The factory makes one when it is used. */
public record CommandTable(List<String> names, Function<String, Subcommand> factory) {
  /** The whole command line, for help and completion. It loads every subcommand. */
  public CommandLine model() {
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
    for (String name : names) {
      whole.addSubcommand(name, new SubcommandParser(create(name)).model());
    }
    return whole;
  }

  /**
   * A new instance of the named subcommand.
   *
   * @throws PlinthException if there is none
   */
  Subcommand create(String name) {
    if (!names.contains(name)) {
      throw new PlinthException(
          "there is no command '"
              + name
              + "'. The nearest is '"
              + Spelling.nearest(name, names)
              + "'; see 'plinth --help'.");
    }
    return factory.apply(name);
  }
}
