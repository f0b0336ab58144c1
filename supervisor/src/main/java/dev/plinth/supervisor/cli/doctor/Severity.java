package dev.plinth.supervisor.cli.doctor;

import java.util.Locale;

/** How much a finding matters, least first. */
public enum Severity {
  OK(0),
  /** A fact worth knowing, which needs no action. */
  NOTE(0),
  WARNING(1),
  CRITICAL(2);

  private final int exitStatus;

  Severity(int exitStatus) {
    this.exitStatus = exitStatus;
  }

  public int exitStatus() {
    return exitStatus;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
