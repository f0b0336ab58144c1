package dev.plinth.profiles.floor;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** A command can close a folder with chmod, or bury it, and go on working in it. */
enum Presence {
  FOLDER,
  LINK,
  FILE,
  ABSENT,
  /** A folder above it cannot be searched. */
  CLOSED,
  /** Its path is too long, or the filesystem failed. */
  UNKNOWN;

  static Presence of(Path path) {
    try {
      BasicFileAttributes found =
          Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return found.isSymbolicLink() ? LINK : found.isDirectory() ? FOLDER : FILE;
    } catch (NoSuchFileException e) {
      return ABSENT;
    } catch (AccessDeniedException e) {
      return CLOSED;
    } catch (IOException e) {
      return isBelowFile(path) ? ABSENT : UNKNOWN;
    }
  }

  boolean isOutOfSight() {
    return this == CLOSED || this == UNKNOWN;
  }

  static boolean mayExist(Path path) {
    return of(path) != ABSENT;
  }

  /** Java has no exception of its own for ENOTDIR. */
  private static boolean isBelowFile(Path path) {
    for (Path above = path.getParent(); above != null; above = above.getParent()) {
      try {
        return !Files.readAttributes(above, BasicFileAttributes.class).isDirectory();
      } catch (IOException alsoBelowIt) {
        // The file lies further up.
      }
    }
    return false;
  }
}
