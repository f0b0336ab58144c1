package dev.plinth.supervisor.features.git.arguments;

import dev.plinth.profiles.Denial;

/** Ends a gated command before it changes anything. */
public final class GitDenied extends RuntimeException {
  private static final long serialVersionUID = 1;
  public static final String BY_HAND = "Ask the person to run it in their own terminal.";

  private final String rule;
  private final String remedy;

  public GitDenied(String rule, String reason, String remedy) {
    super(reason, null, false, false);
    this.rule = rule;
    this.remedy = remedy;
  }

  public static GitDenied unclear(String cause) {
    return new GitDenied(
        "git.unclear",
        "the git gate could not tell what it would change (" + cause + ")",
        "Correct that, or ask the person to run it.");
  }

  public Denial of(String commandLine) {
    return new Denial(Denial.Kind.GIT, commandLine, rule, String.valueOf(getMessage()), remedy);
  }
}
