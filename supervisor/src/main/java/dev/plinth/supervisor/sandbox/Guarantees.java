package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.Guarantee;
import java.util.List;
import java.util.Set;

/**
 * What a backend enforces on this host, for {@code doctor} and for every result.
 *
 * @param tier such as {@code full} or {@code landlock}
 * @param contained false where commands run with the person's own rights
 * @param limits what is not guaranteed, a sentence each
 * @param obstacles why each better tier is unavailable, with its narrow fix
 */
public record Guarantees(
    String tier,
    boolean contained,
    Set<Guarantee> given,
    List<String> limits,
    List<String> obstacles) {
  /** Whether undo works by comparing files after a command, as no change is seen coming. */
  public boolean comparesChanges() {
    return given.contains(Guarantee.FILESYSTEM) && !given.contains(Guarantee.UNDO);
  }

  /** Whether there is a diff and an undo, in one way or the other. */
  public boolean recordsChanges() {
    return comparesChanges() || given.contains(Guarantee.UNDO);
  }
}
