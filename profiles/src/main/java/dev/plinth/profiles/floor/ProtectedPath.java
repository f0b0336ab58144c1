package dev.plinth.profiles.floor;

import java.nio.file.Path;

/**
 * A resolved path on the floor, hidden or pinned.
 *
 * @param origin the listed path that led here
 * @param sparesWorkspace whether a workspace that lies below it stays writable
 */
public record ProtectedPath(Path path, DenialReason refusal, Path origin, boolean sparesWorkspace) {
  /** The same thing under another name. */
  public ProtectedPath at(Path alias) {
    return new ProtectedPath(alias, refusal, origin, sparesWorkspace);
  }
}
