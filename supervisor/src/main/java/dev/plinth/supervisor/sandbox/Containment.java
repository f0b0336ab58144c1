package dev.plinth.supervisor.sandbox;

/** A way to contain commands that has been probed and works on this host. */
public interface Containment {
  Guarantees guarantees();

  /** A hint that {@link #open} will follow soon. */
  default void expectSession() {}

  /**
   * Makes the place where one session's commands run.
   *
   * @throws dev.plinth.profiles.PlinthException if any step fails
   */
  Sandbox open(SandboxPaths paths);
}
