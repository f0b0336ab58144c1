package dev.plinth.supervisor.linux;

import java.util.Locale;

/** The ways to contain a command, best first. */
enum Tier {
  FULL,
  LANDLOCK,
  MOUNTS;

  boolean hasNamespaces() {
    return this != LANDLOCK;
  }

  boolean hasBroker() {
    return this != MOUNTS;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
