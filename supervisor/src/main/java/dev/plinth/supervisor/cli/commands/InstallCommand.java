package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.supervisor.agents.hooks.Agent;
import dev.plinth.supervisor.agents.hooks.Installation;
import dev.plinth.supervisor.base.Diff;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.session.SavedMode;
import dev.plinth.supervisor.session.Workspaces;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth install}. */
@Command(
    name = "install",
    description = {
      "Put an agent under Plinth, by adding a hook to its user settings.",
      "Shows the diff and keeps every other setting. `plinth doctor` checks the result."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  plinth install claude --dry-run",
      "  plinth install codex",
      "  plinth install gemini --uninstall"
    })
public final class InstallCommand extends Subcommand {
  @Parameters(paramLabel = "AGENT", description = "claude, codex, gemini or opencode.")
  private String agent = "";

  @Option(names = "--dry-run", description = "Show the diff and change nothing.")
  private boolean dryRun;

  @Option(names = "--uninstall", description = "Take the hook out again.")
  private boolean uninstall;

  @Override
  protected int run() {
    Installation before = look();
    String next = uninstall ? before.uninstalled() : before.installed();
    String name = SafeText.line(OsText.of(before.file()));
    if (next.equals(before.text())) {
      println((uninstall ? "Not installed in " : "Already installed in ") + name + ".");
    } else {
      Palette palette = invocation().usesColour(StandardStream.OUT) ? Palette.ANSI : Palette.PLAIN;
      println("--- " + name + "\n+++ " + name);
      new Diff(palette, 500, 2000)
          .lines(name, OsText.encode(before.text()), OsText.encode(next))
          .forEach(this::println);
      if (dryRun) {
        println("Dry run: nothing was changed.");
        return 0;
      }
      before.save(next);
      println(uninstall ? "Uninstalled." : "Installed. " + before.nextStep());
    }
    String fault = uninstall ? null : look().fault();
    if (fault != null) {
      warn(fault);
    }
    if (!uninstall) {
      println(modeAdvice());
    }
    return 0;
  }

  private String modeAdvice() {
    Mode mode;
    try {
      Surroundings where =
          new Surroundings(
              nest().home(),
              Workspaces.choose(invocation().directory(), null),
              invocation().environment());
      mode =
          SavedMode.read(nest())
              .modeUnder(ProfileLoader.system().load(where, null, invocation().directory()));
    } catch (PlinthException e) {
      return "The mode cannot be told: " + SafeText.line(String.valueOf(e.getMessage()));
    }
    String advice =
        switch (mode) {
          case ASK ->
              "every command needs approval. `plinth mode auto` runs familiar ones unasked, and `plinth mode full-auto` suits unattended work.";
          case AUTO ->
              "unfamiliar commands need approval. `plinth mode full-auto` suits unattended work.";
          default -> "`plinth mode NAME` changes it.";
        };
    return "New sessions start in mode " + mode.label() + ": " + advice;
  }

  private Installation look() {
    return new Installation(Agent.parse(agent), nest(), distribution(), invocation().environment());
  }
}
