package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.sandbox.macos.SeatbeltPolicy;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code plinth profile export}. */
@Command(
    name = "export",
    description = "Print the policy that a system would enforce in this workspace.")
final class ProfileExport extends ProfileCommand.OnProfile {
  @Option(
      names = "--target",
      required = true,
      paramLabel = "SYSTEM",
      description = "macos, for a policy in Seatbelt's language.")
  private String target = "";

  @Override
  protected int run() throws IOException {
    if (!target.equalsIgnoreCase("macos")) {
      return fail(
          "there is no policy to export for '" + SafeText.line(target) + "'. Use --target macos.");
    }
    Surroundings where = surroundings();
    Profile profile = load(where);
    FileRules scope = FileRules.of(profile, where, distribution().root());
    println(
        SeatbeltPolicy.export(
                profile, profile.mode() == Mode.PLAN ? scope.readOnly() : scope, where.home())
            .stripTrailing());
    return 0;
  }
}
