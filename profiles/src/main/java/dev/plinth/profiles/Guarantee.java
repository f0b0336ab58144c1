package dev.plinth.profiles;

/** What a host can enforce, and so what a profile's {@code require} can ask for. */
public enum Guarantee {
  /** The whole floor holds, also for paths that do not exist yet. */
  FLOOR,
  /** Nothing outside the workspace and the granted paths can be changed. */
  FILESYSTEM,
  /** Only granted hosts, ports and sockets can be reached. */
  NETWORK,
  /** The content of hidden paths cannot be read. */
  SECRETS,
  /** Outside processes are out of reach, and none outlives its session. */
  PROCESSES,
  /** Each change is seen before it happens, which undo and the deletion guard need. */
  UNDO
}
