package dev.plinth.profiles.catalogue;

import java.util.Locale;

/** The class of what a call does, from the mildest to the most severe. */
public enum Effect {
  READ("reads a file"),
  SAFE_READ("only reads"),
  ROUTINE("is a routine command"),
  GIT("is ordinary git work"),
  WRITE("writes a file"),
  UNKNOWN("is not a command that Plinth knows"),
  UNCLEAR("cannot be read beforehand"),
  CHANGE("changes files or processes"),
  HISTORY("changes git history"),
  NETWORK("reaches the network"),
  INSTRUCTIONS("changes the instructions that agents follow"),
  DELETE("deletes or replaces work that cannot be restored"),
  DESTRUCTIVE_GIT("discards work or history"),
  DATABASE("wipes a database or its volumes"),
  PUSH_DEFAULT("pushes to the default branch"),
  FLAGGED("is on the profile's always-ask list"),
  INSTALL("installs software on the system"),
  DEPLOY("deploys or publishes"),
  MESSAGE("sends a message or a change to another service"),
  MACHINE("changes a machine or device"),
  SIGN_IN("signs in");

  private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');
  private final String clause;

  Effect(String clause) {
    this.clause = clause;
  }

  /** The stable name that JSON and the ledger use. */
  public String label() {
    return label;
  }

  /** Completes a sentence whose subject is the command. */
  public String clause() {
    return clause;
  }

  public boolean alwaysAsks() {
    return compareTo(INSTRUCTIONS) >= 0;
  }

  public Effect orGraver(Effect other) {
    return compareTo(other) >= 0 ? this : other;
  }

  @Override
  public String toString() {
    return label;
  }
}
