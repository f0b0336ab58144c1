package dev.plinth.profiles.files;

import java.nio.file.Path;

/**
 * A resolved path on the floor, hidden or pinned.
 *
 * @param origin the listed path that led here
 * @param sparesWorkspace whether a workspace that lies below it stays writable
 */
record Guarded(Path path, Refusal refusal, Path origin, boolean sparesWorkspace) {
  /** The same thing under another name. */
  Guarded at(Path alias) {
    return new Guarded(alias, refusal, origin, sparesWorkspace);
  }
}
