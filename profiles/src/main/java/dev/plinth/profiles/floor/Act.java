package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;

/** A way of changing what is at a path. */
public enum Act {
  /** Makes a new file, FIFO or socket. */
  CREATE,
  /** Makes a new directory, which is also allowed on the way to a writable root. */
  MAKE_DIRECTORY,
  /** Changes the content or metadata of what exists, or gives it another hard link. */
  MODIFY,
  /** Removes a file, a link or an empty directory. */
  REMOVE,
  /** Renames it away, with all that lies below. */
  MOVE_AWAY,
  /** Puts something else there by rename, symlink or hard link, with all that lies below. */
  REPLACE;

  Denial.Kind kind() {
    return this == REMOVE ? Denial.Kind.DELETE : Denial.Kind.WRITE;
  }
}
