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
  THERE,
  ABSENT,
  /** A folder above it cannot be searched. */
  CLOSED,
  /** Its path is too long, or the filesystem failed. */
  UNKNOWN;

  static Presence of(Path path) {
    try {
      Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return THERE;
    } catch (NoSuchFileException e) {
      return ABSENT;
    } catch (AccessDeniedException e) {
      return CLOSED;
    } catch (IOException e) {
      return isBelowFile(path) ? ABSENT : UNKNOWN;
    }
  }

  static boolean mayExist(Path path) {
    return of(path) != ABSENT;
  }

  /** Java has no exception of its own for ENOTDIR. */
  private static boolean isBelowFile(Path path) {
    Path above = path.getParent();
    while (above != null && !Files.exists(above)) {
      above = above.getParent();
    }
    return above != null && !Files.isDirectory(above);
  }
}
