package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.Palette.Ink;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.cli.doctor.CheckTarget;
import dev.plinth.supervisor.cli.doctor.Doctor;
import dev.plinth.supervisor.cli.doctor.Finding;
import dev.plinth.supervisor.cli.doctor.Severity;
import dev.plinth.supervisor.session.Workspaces;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code plinth doctor}. */
@Command(
    name = "doctor",
    description = {
      "Check that Plinth can keep its promises on this machine.",
      "Tries the floor in a throwaway folder, names the tier and the fix for a better one, and"
          + " checks the config, the nest, the ledger, the standing mode and agents' hooks."
    },
    footer = "%nExit status: 0 clean, 1 a warning, 2 critical.")
public final class DoctorCommand extends Subcommand {
  @Mixin private final ProfileOption profile = new ProfileOption();
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Override
  protected int run() {
    CheckTarget target =
        new CheckTarget(
            nest(),
            distribution(),
            invocation().environment(),
            workspace.value().orElse(invocation().directory()),
            this::loadProfile);
    Map<String, Finding> findings = Doctor.examine(target);
    Severity worst = Collections.max(findings.values().stream().map(Finding::severity).toList());
    if (json) {
      printJson(findings, worst == Severity.NOTE ? Severity.OK : worst, target.tier());
    } else {
      findings.forEach(this::printFinding);
    }
    return worst.exitStatus();
  }

  private Profile loadProfile() {
    Path directory = invocation().directory();
    Path root = Workspaces.choose(directory, workspace.value().orElse(null));
    Surroundings where = new Surroundings(nest().home(), root, invocation().environment());
    return ProfileLoader.system().load(where, profile.value().orElse(null), directory);
  }

  private void printJson(Map<String, Finding> findings, Severity worst, @Nullable String tier) {
    List<Json> checks = new ArrayList<>();
    findings.forEach(
        (name, finding) ->
            checks.add(
                new Json()
                    .put("name", name)
                    .put("status", finding.severity().label())
                    .put("summary", finding.summary())
                    .put("details", finding.details())));
    println(
        new Json()
            .put("version", 1)
            .put("status", worst.label())
            .put("tier", tier)
            .put("checks", checks)
            .toString());
  }

  private void printFinding(String name, Finding finding) {
    Palette palette = invocation().usesColour(StandardStream.OUT) ? Palette.ANSI : Palette.PLAIN;
    Ink ink =
        switch (finding.severity()) {
          case OK -> Ink.GREEN;
          case NOTE -> Ink.DIM;
          case WARNING -> Ink.YELLOW;
          case CRITICAL -> Ink.RED;
        };
    String status = palette.paint(ink, String.format("%-8s", finding.severity().label()));
    println(String.format("%s %-7s %s", status, name, SafeText.line(finding.summary())));
    finding.details().stream()
        .flatMap(String::lines)
        .forEach(line -> println(" ".repeat(17) + SafeText.line(line)));
  }
}
