package dev.plinth.supervisor.sandbox;

import org.jspecify.annotations.Nullable;

/**
 * One change to a host path. Paths are absolute {@link dev.plinth.profiles.OsText} strings.
 *
 * @param source the old name of a rename, the other name of an exchange, or the existing name of a
 *     new hard link
 * @param directory whether the thing that is made, changed, removed or moved is a directory
 */
public record FileChange(Kind kind, String path, @Nullable String source, boolean directory) {
  /** What happens at the path. */
  public enum Kind {
    /** Nothing was there before. */
    CREATE,
    /** An existing file is opened for writing, or truncated. */
    WRITE,
    METADATA,
    DELETE,
    /** {@code source} moves here, replacing whatever was here. */
    RENAME,
    EXCHANGE
  }
}
