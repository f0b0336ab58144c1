package dev.plinth.supervisor.git;

import dev.plinth.profiles.Denial;

/** Ends a gated command before it changes anything. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;
  static final String BY_HAND = "Ask the person to run it in their own terminal.";

  private final String rule;
  private final String remedy;

  Refusal(String rule, String reason, String remedy) {
    super(reason, null, false, false);
    this.rule = rule;
    this.remedy = remedy;
  }

  static Refusal unclear(String cause) {
    return new Refusal(
        "git.unclear",
        "the git gate could not tell what it would change (" + cause + ")",
        "Correct that, or ask the person to run it.");
  }

  Denial of(String commandLine) {
    return new Denial(Denial.Kind.GIT, commandLine, rule, String.valueOf(getMessage()), remedy);
  }
}
