package dev.plinth.supervisor.base;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** Lists and removes directory trees. */
public final class FileTrees {
  private FileTrees() {}

  /** The paths of a directory's entries. None if it cannot be listed. */
  public static List<String> entriesOf(String directory) {
    try (Stream<Path> entries = Files.list(OsText.path(directory))) {
      return entries.map(OsText::of).toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  /**
   * Removes a tree that no command is working in any more. Links are removed, never followed.
   *
   * @return whether it is gone
   */
  public static boolean remove(Path root) {
    Deque<Path> pending = new ArrayDeque<>(List.of(root));
    try {
      while (!pending.isEmpty()) {
        Path path = pending.peek();
        try {
          Files.deleteIfExists(path);
          pending.pop();
        } catch (DirectoryNotEmptyException e) {
          // Go leaves its module cache read-only.
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
          try (Stream<Path> entries = Files.list(path)) {
            entries.forEach(pending::push);
          }
        }
      }
      return true;
    } catch (IOException | UncheckedIOException e) {
      return false;
    }
  }
}
