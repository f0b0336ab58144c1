package dev.plinth.supervisor.base;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** Directory trees, named by resolved absolute paths. */
public final class FileTrees {
  private FileTrees() {}

  /** Whether the path is the root or lies below it. */
  public static boolean contains(String root, String path) {
    return path.startsWith(root)
        && (path.length() == root.length()
            || root.endsWith("/")
            || path.charAt(root.length()) == '/');
  }

  public static boolean anyContains(Collection<String> roots, String path) {
    for (String root : roots) {
      if (contains(root, path)) {
        return true;
      }
    }
    return false;
  }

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
