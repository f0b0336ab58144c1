package dev.plinth.supervisor.git;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which changes to a repository's configuration may pass the gate. */
final class ConfigWrites {
  /** What git itself sets for a branch, a remote or a submodule, and who commits. */
  private static final Pattern VETTED =
      Pattern.compile(
          "branch\\..+\\.(?!mergeoptions=)[\\w-]+=.*"
              + "|remote\\..+\\.(url|fetch|tagopt|promisor|partialclonefilter)=.*"
              + "|submodule\\.(.+\\.)?(url|active|update)=(?!\"?!).*"
              + "|core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase"
              + "|precomposeunicode|symlinks|worktree)=.*"
              + "|extensions\\.\\w+=.*|user\\.(name|email)=.*",
          Pattern.DOTALL);

  private static final Pattern SECTION = Pattern.compile("\\[([\\w.-]+)(?:\\s+\"(.*)\")?]");

  private ConfigWrites() {}

  /** Whether git config would write the value that is already in force. */
  static boolean changesNothing(Scene scene, Arguments arguments) {
    String key = GitConfig.normalised(arguments.operand(0, ""));
    String current = GitConfig.of(scene.gate(), scene.repository()).last(key);
    if (arguments.all().size() != 2 || !arguments.all().get(1).equals(current)) {
      return false;
    }
    if (key.equals("core.hookspath")) {
      scene.gate().decoys.expectReinstall(Places.resolved(Hooks.directory(scene)));
    }
    return true;
  }

  /** Refuses git config, but for naming the author in a repository that Plinth made. */
  static void vet(Scene scene, Arguments arguments, Made made) {
    if (!made.repository()
        || arguments.has("--global")
        || !arguments.operand(0, "").matches("(?i)user\\.(name|email)")) {
      throw new Refusal(
          "git.config",
          "git's configuration is on the floor, since it can name programs to run",
          "For one command use git -c. To keep it, the person can run: "
              + scene.commandForPerson());
    }
  }

  /** Whether the new text of a config file differs from the old in vetted keys alone. */
  static boolean isVetted(Path old, Path draft, boolean keepsRemotes) {
    try {
      Set<String> before = Files.exists(old) ? settingsIn(old) : Set.of();
      Set<String> after = settingsIn(draft);
      return Stream.concat(before.stream(), after.stream())
          .filter(setting -> before.contains(setting) != after.contains(setting))
          .allMatch(
              setting ->
                  VETTED.matcher(setting).matches()
                      && !(keepsRemotes && setting.startsWith("remote.")));
    } catch (IOException e) {
      return false;
    }
  }

  /** Git leaves other lines as they are, so only those that it writes itself need to parse. */
  private static Set<String> settingsIn(Path file) throws IOException {
    Set<String> settings = new HashSet<>();
    String section = "";
    for (String raw : OsText.decode(Files.readAllBytes(file)).split("\n", -1)) {
      String line = raw.strip();
      Matcher header = SECTION.matcher(line);
      if (header.matches()) {
        section = header.group(1) + (header.group(2) == null ? "" : "." + header.group(2));
      } else if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith(";")) {
        String[] sides = line.split("\\s*=\\s*", 2);
        settings.add(
            GitConfig.normalised(section + "." + sides[0]) + "=" + sides[sides.length - 1]);
      }
    }
    return settings;
  }
}
