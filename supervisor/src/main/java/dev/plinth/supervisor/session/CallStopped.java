package dev.plinth.supervisor.session;

/** Ends a call that was refused or interrupted before its work. */
final class CallStopped extends RuntimeException {
  private static final long serialVersionUID = 1;

  final transient Outcome outcome;

  CallStopped(Outcome outcome) {
    super(null, null, false, false);
    this.outcome = outcome;
  }
}
