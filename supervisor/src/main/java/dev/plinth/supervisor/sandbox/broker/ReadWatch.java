package dev.plinth.supervisor.sandbox.broker;

/** Which opens for reading the broker handles. */
public enum ReadWatch {
  /** None: mounts hide all that is hidden. */
  NONE,
  /**
   * Landlock does the hiding, and the broker serves the harmless files that it has no rule for: the
   * filtered ones, and those that are newer than the command. It sees only opens by path, which
   * leaves a walk of a tree by descriptors at full speed.
   */
  GAPS,
  /** It performs all of them, since something hidden lies where the kernel must allow reads. */
  ALL
}
