package dev.plinth.supervisor.pipeline.bash;

import org.jspecify.annotations.Nullable;

/**
 * A file that a command visibly touches.
 *
 * @param source for a copy or move, what is copied: if {@code path} turns out to be a folder, the
 *     file of that name in it is the one touched
 */
public record FileUse(Kind kind, Word path, @Nullable Word source) {
  /** How the file is touched. */
  public enum Kind {
    READ,
    /** An argument that may or may not be a path, and would be read if it is. */
    MENTION,
    /** Creates or edits, through a link if it is one. */
    WRITE,
    MAKE_DIRECTORY,
    /** Puts another file in its place, losing what was there. */
    REPLACE,
    MOVE_AWAY,
    DELETE,
    DELETE_TREE
  }

  public FileUse(Kind kind, Word path) {
    this(kind, path, null);
  }

  public boolean changes() {
    return kind != Kind.READ && kind != Kind.MENTION;
  }
}
