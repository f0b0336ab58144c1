package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.Zone;
import java.io.File;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The shell that runs the text of {@code -c}. */
final class Shell {
  private Shell() {}

  /** Bash, else sh; never one that a command could have put on the PATH. */
  static List<String> argv(String text, Map<String, String> environment, FileRules rules) {
    if (File.separatorChar == '\\') {
      return List.of("cmd.exe", "/d", "/s", "/c", text);
    }
    String bash =
        Arrays.stream((environment.getOrDefault("PATH", "") + ":/bin:/usr/bin").split(":", -1))
            .filter(folder -> folder.startsWith("/"))
            .map(folder -> OsText.path(folder).resolve("bash"))
            .filter(Files::isExecutable)
            .map(OsText::of)
            .filter(program -> rules.zoneOf(program) == Zone.OUTSIDE)
            .findFirst()
            .orElse("/bin/sh");
    return List.of(bash, "-c", "--", text);
  }
}
