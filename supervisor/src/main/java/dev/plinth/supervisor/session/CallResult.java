package dev.plinth.supervisor.session;

/** What a call did. */
public record CallResult(Outcome outcome) {
  public int exitStatus() {
    return outcome.exitStatus();
  }
}
