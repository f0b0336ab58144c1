package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import java.util.ArrayList;
import java.util.List;

/** Whether every layer of the profile loads. */
final class ConfigCheck implements Check {
  @Override
  public String name() {
    return "config";
  }

  @Override
  public Finding examine(CheckTarget target) {
    String error = target.configError();
    if (error != null) {
      return Finding.of(
          Severity.CRITICAL,
          "no command runs until this is fixed",
          error,
          "The other checks use the built-in default profile.");
    }
    Profile profile = target.profile();
    List<String> details = new ArrayList<>(profile.notices());
    profile.files().forEach(file -> details.add("read " + OsText.of(file)));
    return new Finding(
        profile.notices().isEmpty() ? Severity.OK : Severity.WARNING,
        "profile " + profile.name() + " loads",
        details);
  }
}
