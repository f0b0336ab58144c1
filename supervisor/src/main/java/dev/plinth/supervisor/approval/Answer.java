package dev.plinth.supervisor.approval;

/** How a question ended. */
public enum Answer {
  ONCE,
  /** Approves the question's grants until the session ends. */
  SESSION,
  /** Approves every later shell call of the session that only the mode would ask about. */
  SESSION_SHELL,
  /** Approves the question's grants in this workspace, until revoked. */
  ALWAYS,
  /** The person took the question's other offer, such as making a branch first. */
  ALTERNATIVE,
  NO,
  NO_FOR_SESSION,
  /** No, and end the call. */
  CANCEL,
  /** Nobody was there to ask. */
  NOBODY,
  EXPIRED;

  public boolean isYes() {
    return this == ONCE || this == SESSION || this == SESSION_SHELL || this == ALWAYS;
  }

  /** Why the thing was not approved, as a clause for a denial. */
  public String whyNot() {
    return switch (this) {
      case NOBODY -> "nobody is there to approve it";
      case EXPIRED -> "the prompt expired unanswered";
      case CANCEL -> "the person cancelled the call";
      case NO_FOR_SESSION -> "the person said no for this session";
      default -> "the person said no";
    };
  }
}
