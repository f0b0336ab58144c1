package dev.plinth.supervisor.sandbox.linux;

import java.util.Locale;

/** The ways to contain a command, best first. */
enum Tier {
  FULL,
  LANDLOCK,
  MOUNTS,
  /** No containment: only the lifetime of processes is held. Only the person chooses it. */
  NONE;

  boolean hasNamespaces() {
    return this == FULL || this == MOUNTS;
  }

  boolean hasBroker() {
    return this == FULL || this == LANDLOCK;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
