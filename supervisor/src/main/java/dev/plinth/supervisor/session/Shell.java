package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.Zone;
import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The shell that runs the text of {@code -c}. */
final class Shell {
  /** On one line, so that errors keep the text's own line numbers. */
  private static final String FOLLOWER =
      "exec 9>&0 </dev/null; plinth_text=$1; shift; eval \" $plinth_text\" 9>&-;"
          + " { plinth_status=$?; command pwd -P >&9; exit $plinth_status; } 2>/dev/null";

  private Shell() {}

  /** The words for a {@link Program.FollowedScript}. */
  static List<String> followed(String text, Map<String, String> environment, FileRules rules) {
    List<String> words = new ArrayList<>(argv(FOLLOWER, environment, rules));
    words.addAll(List.of(words.get(0), text));
    return words;
  }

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
