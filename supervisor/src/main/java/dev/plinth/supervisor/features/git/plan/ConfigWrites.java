package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;

/** Which changes to a repository's configuration may pass the gate. */
public final class ConfigWrites {
  private ConfigWrites() {}

  /** Whether git config would write the value that is already in force. */
  public static boolean changesNothing(GitInvocation invocation, GitArguments arguments) {
    String key = GitConfig.normalised(arguments.operand(0, ""));
    String current = EffectiveConfig.of(invocation.call(), invocation.repository()).last(key);
    return arguments.all().size() == 2 && arguments.all().get(1).equals(current);
  }

  /** Refuses git config, but for naming the author in a repository that Plinth made. */
  public static void vet(GitInvocation invocation, GitArguments arguments, OwnershipRecord made) {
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
}
