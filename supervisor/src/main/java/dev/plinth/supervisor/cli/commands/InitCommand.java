package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.cli.init.Proposal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code plinth init}. */
@Command(
    name = "init",
    description = {
      "Propose a profile for this project.",
      "It allows the registries that your own tool settings name for the project's ecosystems."
    },
    footer = {
      "%nExamples:",
      "  plinth init",
      "  plinth init --write",
      "  plinth init > ~/.plinth/profiles/web.toml"
    })
public final class InitCommand extends WorkspaceSubcommand {
  @Option(
      names = "--write",
      description = "Save it as .plinth/config.toml and trust it, without asking.")
  private boolean write;

  @Override
  protected int run() throws IOException {
    Surroundings where = surroundings();
    if (Files.isSameFile(where.workspace(), where.home())) {
      return fail("this is your home, not a project. Run plinth init in the project's folder.");
    }
    Path file = ProfileLoader.projectConfig(where.workspace());
    Path folder = Objects.requireNonNull(file.getParent());
    boolean taken = Files.exists(file, LinkOption.NOFOLLOW_LINKS) || Files.isSymbolicLink(folder);
    if (write && taken) {
      return fail(
          OsText.of(file)
              + " exists or lies behind a link, so nothing was written. Run plinth init and copy what you need.");
    }
    Proposal proposal = Proposal.of(where);
    printVisibly(proposal.toml());
    proposal.notes().forEach(this::warn);
    if (write
        || (!taken
            && invocation().isTerminal(StandardStream.OUT)
            && agrees("Save and trust it as .plinth/config.toml?"))) {
      Files.createDirectories(folder);
      Files.write(file, OsText.encode(proposal.toml()), StandardOpenOption.CREATE_NEW);
      nest().directory("trust");
      ProfileLoader.system().trust(where);
      warn("saved and trusted " + OsText.of(file) + ".");
    } else {
      warn(
          taken
              ? "nothing was written: the project has settings already."
              : "nothing was written. To save it: plinth init --write");
    }
    return 0;
  }
}
