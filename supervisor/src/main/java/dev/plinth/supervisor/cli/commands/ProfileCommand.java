package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.Subcommand;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth profile}. */
@Command(
    name = "profile",
    description = "List, show, validate, trust, learn and export profiles.",
    footer = {
      "%nExamples:",
      "  plinth profile show strict",
      "  plinth profile validate team.toml",
      "  plinth profile learn -- npm ci"
    },
    subcommands = {
      ProfileCommand.Listing.class,
      ProfileCommand.Show.class,
      ProfileCommand.Validate.class,
      ProfileCommand.Trust.class,
      ProfileLearning.class,
      ProfileExport.class
    })
public final class ProfileCommand extends Subcommand {
  @Override
  protected int run() {
    return fail(
        "name what to do: list, show, validate, trust, learn or export. See plinth profile --help.");
  }

  @Command(name = "list", description = "List the built-in and saved profiles.")
  static final class Listing extends Subcommand {
    @Override
    protected int run() {
      for (String name : ProfileLoader.names(nest().home())) {
        String about =
            switch (name) {
              case "default" ->
                  "built in: the workspace and package caches writable, secrets hidden, no network";
              case "strict" ->
                  "built in: reads limited to workspace and toolchains, private caches, .env hidden";
              case "ci" ->
                  "built in: unattended, with a step's output and summary writable, earlier steps' files hidden";
              default -> "~/.plinth/profiles/" + name + ".toml";
            };
        println(SafeText.line("%-10s %s".formatted(name, about)));
      }
      return 0;
    }
  }

  /** Takes the profile as an argument, or with --profile as other commands do. */
  abstract static class OnProfile extends WorkspaceSubcommand {
    @Mixin private final ProfileOption option = new ProfileOption();

    @Parameters(
        arity = "0..1",
        paramLabel = "NAME|FILE",
        description = "Default: what a command here would get.")
    private @Nullable String argument;

    final Profile load(Surroundings where) {
      if (argument != null && option.value().isPresent()) {
        throw new PlinthException("name one profile, with or without --profile.");
      }
      Profile profile =
          ProfileLoader.system()
              .load(where, option.value().orElse(argument), invocation().directory());
      profile.notices().forEach(this::warn);
      return profile;
    }
  }

  @Command(
      name = "show",
      description = "Print the effective profile, with the source of each entry.")
  static final class Show extends OnProfile {
    @Option(
        names = "--paths",
        description = "List the resolved paths instead, the built-in ones too.")
    private boolean paths;

    @Override
    protected int run() {
      Surroundings where = surroundings();
      Profile profile = load(where);
      if (paths) {
        list(FileRules.of(profile, where, distribution().root()).layout());
      } else {
        printVisibly(ProfileText.withSources(profile));
        println("\n# The built-in floor, secret paths and caches: plinth profile show --paths");
      }
      return 0;
    }

    private void list(FileLayout layout) {
      list("write", layout.writable());
      list("cache", layout.caches());
      list("read", layout.readable());
      list("hidden", layout.hidden());
      list("hidden name", layout.hiddenNames());
      list("without tokens", List.copyOf(layout.substitutes().keySet()));
      list("floor name", layout.floorNames());
      layout.floorPaths().forEach((path, rule) -> list(rule, List.of(path)));
    }

    private void list(String kind, List<String> entries) {
      entries.forEach(entry -> println("%-15s %s".formatted(kind, SafeText.line(entry))));
    }
  }

  @Command(
      name = "validate",
      description = "Check a profile and the layers under it. Exits 0 if they are valid.")
  static final class Validate extends OnProfile {
    @Override
    protected int run() {
      Surroundings where = surroundings();
      Profile profile = load(where);
      FileRules.of(profile, where, distribution().root());
      profile.files().forEach(file -> println("valid: " + SafeText.line(OsText.of(file))));
      if (profile.files().isEmpty()) {
        println("valid: built-in " + profile.name());
      }
      return 0;
    }
  }

  @Command(
      name = "trust",
      description = "Let this project's .plinth/config.toml grant things, until it changes.")
  static final class Trust extends WorkspaceSubcommand {
    @Option(names = "--revoke", description = "Take the trust back.")
    private boolean revoke;

    @Override
    protected int run() throws IOException {
      Surroundings where = surroundings();
      String file = SafeText.line(OsText.of(ProfileLoader.projectConfig(where.workspace())));
      if (revoke) {
        println(
            file
                + (ProfileLoader.system().distrust(where)
                    ? " is no longer trusted."
                    : " was not trusted."));
        return 0;
      }
      nest().directory("trust");
      List<Setting> grants = ProfileLoader.system().trust(where);
      println(
          "Trusted "
              + file
              + " as it is now. "
              + (grants.isEmpty() ? "It only tightens." : "That allows:\n"));
      printVisibly(ProfileText.write(grants, true));
      return 0;
    }
  }
}
