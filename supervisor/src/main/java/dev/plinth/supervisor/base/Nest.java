package dev.plinth.supervisor.base;

import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Plinth's directory in a home. Commands cannot change it, and can read only {@link #scratch}. */
public record Nest(Path home) {
  public Path root() {
    return home.resolve(".plinth");
  }

  /** The parent of each session's scratch directory. */
  public Path scratch() {
    return root().resolve("scratch");
  }

  /** A directory of the nest, made owner-only if it is missing. */
  public Path directory(String name) {
    return createPrivate(root().resolve(name));
  }

  /** Makes the directory and its missing parents, owner-only. */
  public static Path createPrivate(Path directory) {
    try {
      if (Files.isDirectory(directory)) {
        return directory;
      }
      if (!FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
        return Files.createDirectories(directory);
      }
      return Files.createDirectories(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (IOException e) {
      throw new PlinthException(
          "cannot make "
              + directory
              + " ("
              + e
              + "). Check that its disk is writable and not full.",
          e);
    }
  }
}
