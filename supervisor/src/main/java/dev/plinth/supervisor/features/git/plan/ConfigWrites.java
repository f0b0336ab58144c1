package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.floor.ConfigVetting;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import java.util.Objects;

/** Which changes to a repository's configuration may pass the gate. */
public final class ConfigWrites {
  private ConfigWrites() {}

  /** Whether git config would write the value that is already in force. */
  public static boolean changesNothing(GitInvocation invocation, GitArguments arguments) {
    String key = GitConfig.normalised(arguments.operand(0, ""));
    String current = EffectiveConfig.of(invocation.call(), invocation.repository()).last(key);
    return !arguments.has("--unset", "--unset-all", "--add")
        && arguments.all().size() == 2
        && arguments.all().get(1).equals(current);
  }

  /**
   * Refuses a template, and config that could run code, for a repository that is yet to be made.
   */
  public static void vetNew(GitArguments arguments) {
    for (GitArguments.Given option : arguments.options()) {
      String value = Objects.requireNonNullElse(option.value(), "");
      if ((option.name().equals("--template") && !value.isEmpty())
          || (option.name().equals("--config")
              && !ConfigVetting.isHarmless(GitConfig.Entry.of(value, "=").key()))) {
        throw new GitDenied(
            "git.option",
            option.name() + "=" + value + " could give the new repository a program to run",
            "Leave it out, or make the repository in temp.");
      }
    }
  }

  /** Refuses git config, but for a harmless key of the repository's own. */
  public static void vet(GitArguments arguments, String commandForPerson) {
    if (arguments.has("--global")
        || !ConfigVetting.isHarmless(GitConfig.normalised(arguments.operand(0, "")))) {
      throw new GitDenied(
          "git.config",
          "git's configuration is on the floor, since it can name programs to run",
          "For one command use git -c. To keep it, the person can run: " + commandForPerson);
    }
  }
}
