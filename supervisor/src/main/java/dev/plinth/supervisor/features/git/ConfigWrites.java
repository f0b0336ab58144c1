package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;


/** Which changes to a repository's configuration may pass the gate. */
final class ConfigWrites {
  /** What git itself sets for a branch, a remote or a submodule, and who commits. */
  private static final Pattern VETTED =
      Pattern.compile(
          "branch\\..+\\.(?!mergeoptions$)[\\w-]+"
              + "|remote\\..+\\.(url|fetch|tagopt|promisor|partialclonefilter)"
              + "|submodule\\.(.+\\.)?(url|active|update)"
              + "|core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase"
              + "|precomposeunicode|symlinks|worktree)"
              + "|extensions\\.\\w+|user\\.(name|email)");

  private ConfigWrites() {}

  /** Whether git config would write the value that is already in force. */
  static boolean changesNothing(GitInvocation invocation, GitArguments arguments) {
    String key = GitConfig.normalised(arguments.operand(0, ""));
    String current = EffectiveConfig.of(invocation.call(), invocation.repository()).last(key);
    return arguments.all().size() == 2 && arguments.all().get(1).equals(current);
  }

  /** Refuses git config, but for naming the author in a repository that Plinth made. */
  static void vet(GitInvocation invocation, GitArguments arguments, OwnershipRecord made) {
    if (!made.repository()
        || arguments.has("--global")
        || !arguments.operand(0, "").matches("(?i)user\\.(name|email)")) {
      throw new GitDenied(
          "git.config",
          "git's configuration is on the floor, since it can name programs to run",
          "For one command use git -c. To keep it, the person can run: "
              + invocation.commandForPerson());
    }
  }

  /** Whether the new text of a config file differs from the old in vetted keys alone. */
  static boolean isVetted(Path old, Path draft, boolean keepsRemotes) {
    try {
      Set<GitConfig.Entry> before = Files.exists(old) ? settingsIn(old) : Set.of();
      Set<GitConfig.Entry> after = settingsIn(draft);
      return Stream.concat(before.stream(), after.stream())
          .filter(setting -> before.contains(setting) != after.contains(setting))
          .allMatch(
              setting ->
                  VETTED.matcher(setting.key()).matches()
                      && !(setting.key().startsWith("submodule.")
                          && setting.value().startsWith("!"))
                      && !(keepsRemotes && setting.key().startsWith("remote.")));
    } catch (IOException e) {
      return false;
    }
  }

  private static Set<GitConfig.Entry> settingsIn(Path file) throws IOException {
    GitConfig config = GitConfig.parse(OsText.decode(Files.readAllBytes(file)));
    if (!config.wellFormed()) {
      throw new IOException("git would refuse " + file);
    }
    return new HashSet<>(config.entries());
  }
}
