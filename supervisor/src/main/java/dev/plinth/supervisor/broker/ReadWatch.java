package dev.plinth.supervisor.broker;

/** Which opens for reading the broker handles. */
public enum ReadWatch {
  /** None: the kernel hides all that is hidden. */
  NONE,
  /** It serves substitutes for files that the kernel hides. */
  SUBSTITUTES,
  /** It performs all of them, since something hidden lies where the kernel must allow reads. */
  ALL
}
