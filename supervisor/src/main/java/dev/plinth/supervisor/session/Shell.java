package dev.plinth.supervisor.session;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.TempFolders;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The shell that runs the text of {@code -c}. */
final class Shell {
  /** On one line, so that errors keep the text's own line numbers. */
  private static final String FOLLOWER =
      "exec 9>&0 </dev/null; plinth_text=$1; shift; eval \" $plinth_text\" 9>&-;"
          + " { plinth_status=$?; command pwd -P >&9; exit $plinth_status; } 2>/dev/null";

  /** Linux takes 128 KiB in one argument, and a character may need four bytes. */
  private static final int MAX_ARGUMENT_CHARACTERS = 32_000;

  private static final String JOINER =
      "plinth_text=; for plinth_part do plinth_text=$plinth_text$plinth_part; done; set --;"
          + " eval \" $plinth_text\"";

  private Shell() {}

  /** The words for a {@link Program.FollowedScript}. */
  static List<String> followed(String text, Surroundings where, FileRules rules) {
    List<String> words = new ArrayList<>(argv(FOLLOWER, where, rules));
    words.addAll(List.of(words.get(0), text));
    return words;
  }

  /** Bash, else sh; never one that a command could have put on the PATH. */
  static List<String> argv(String text, Surroundings where, FileRules rules) {
    if (HostSystem.WINDOWS.isCurrent()) {
      return List.of("cmd.exe", "/d", "/s", "/c", text);
    }
    FilesystemSnapshot snapshot = new FilesystemSnapshot(where);
    String bash =
        Arrays.stream(
                (where.environment().getOrDefault("PATH", "") + ":/bin:/usr/bin").split(":", -1))
            .filter(folder -> folder.startsWith("/"))
            .map(folder -> OsText.path(folder).resolve("bash"))
            .filter(Files::isExecutable)
            .filter(program -> isOutOfReach(snapshot.resolve(program), rules))
            .map(OsText::of)
            .findFirst()
            .orElse("/bin/sh");
    if (OsText.encode(text).length <= 4 * MAX_ARGUMENT_CHARACTERS) {
      return List.of(bash, "-c", "--", text);
    }
    List<String> words = new ArrayList<>(List.of(bash, "-c", "--", JOINER, bash));
    int[] characters = text.codePoints().toArray();
    for (int at = 0; at < characters.length; at += MAX_ARGUMENT_CHARACTERS) {
      words.add(
          new String(characters, at, Math.min(MAX_ARGUMENT_CHARACTERS, characters.length - at)));
    }
    return words;
  }

  /** Whoever can change one step of the way chooses the program. */
  private static boolean isOutOfReach(LinkResolver.Route route, FileRules rules) {
    return Stream.of(List.of(route.target()), route.links(), route.detours())
        .flatMap(List::stream)
        .allMatch(
            path ->
                rules.zoneOf(OsText.of(path)) == Zone.OUTSIDE
                    && !TempFolders.contain(OsText.of(path))
                    && !path.startsWith("/dev")
                    && !path.startsWith("/proc"));
  }
}
