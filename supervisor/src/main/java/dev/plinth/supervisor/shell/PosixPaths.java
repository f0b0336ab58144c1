package dev.plinth.supervisor.shell;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Resolves paths that need not exist. */
final class PosixPaths {
  private static final int MAX_LINKS = 40;
  private static final int MAX_LENGTH = 8192;

  private PosixPaths() {}

  static @Nullable Path locate(String word, Path directory, boolean follow) {
    if (word.isEmpty() || word.length() > MAX_LENGTH) {
      return null;
    }
    try {
      return walk(directory.resolve(OsText.path(word)), follow || word.endsWith("/"));
    } catch (InvalidPathException | IOException e) {
      return null;
    }
  }

  private static @Nullable Path walk(Path path, boolean follow) throws IOException {
    // Links there lead to the supervisor's own descriptors and folders, not the command's.
    if (isPerProcess(path.normalize())) {
      return path.normalize();
    }
    Deque<Path> names = new ArrayDeque<>();
    path.forEach(names::add);
    Path at = Objects.requireNonNull(path.getRoot());
    for (int links = 0; !names.isEmpty(); ) {
      Path next = at.resolve(names.remove()).normalize();
      if ((names.isEmpty() && !follow) || isPerProcess(next) || !Files.isSymbolicLink(next)) {
        at = next;
      } else if (++links > MAX_LINKS) {
        return null;
      } else {
        Path target = Files.readSymbolicLink(next);
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          names.addFirst(target.getName(i));
        }
        at = target.isAbsolute() ? Objects.requireNonNull(target.getRoot()) : at;
      }
    }
    return at;
  }

  private static boolean isPerProcess(Path path) {
    return path.startsWith("/dev") || path.startsWith("/proc");
  }
}
