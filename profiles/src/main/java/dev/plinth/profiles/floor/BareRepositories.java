package dev.plinth.profiles.floor;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.NameMatching;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Git takes any directory with a {@code HEAD} and either {@code commondir} or both {@code objects}
 * and {@code refs} for a repository, and runs what its config names.
 */
public final class BareRepositories {
  private static final List<String> PARTS = List.of("HEAD", "commondir", "objects", "refs");

  /** Where git finds programs to run. */
  public static final List<String> CODE = List.of("hooks", "config", "config.worktree");

  private BareRepositories() {}

  /** Whether the act would put the last missing part in place, or rewrite a repository's HEAD. */
  public static boolean wouldComplete(
      String path, String name, Act act, boolean atWorkspaceRoot, NameMatching matching) {
    String part = partNamed(name, matching);
    if (part == null || act == Act.REMOVE || act == Act.MOVE_AWAY) {
      return false;
    }
    Path file = OsText.path(path);
    if (part.equals("HEAD")) {
      if (act == Act.MAKE_DIRECTORY || (act == Act.MODIFY && isDirectory(file))) {
        return false;
      }
      if (atWorkspaceRoot) {
        return true;
      }
    } else if (!has(file, "HEAD") || isDirectory(file.resolveSibling("HEAD"))) {
      return false;
    }
    Predicate<String> present = each -> each.equals(part) || has(file, each);
    return present.test("commondir") || (present.test("objects") && present.test("refs"));
  }

  /** Whether the path is the config of a repository below a depth, or lies in its hooks. */
  static boolean holdsCodeAt(String path, List<String> names, int minDepth) {
    for (int depth = minDepth; depth < names.size(); depth++) {
      if (CODE.contains(names.get(depth))) {
        Path entry = OsText.path(path);
        for (int below = names.size() - depth; below > 0; below--) {
          entry = Objects.requireNonNull(entry.getParent());
        }
        if (mayBeRepository(entry)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether git would take the folder for a repository's data. */
  public static boolean isRepository(Path folder) {
    return hasParts(folder, part -> Files.exists(folder.resolve(part), LinkOption.NOFOLLOW_LINKS));
  }

  /** Also true if the folder cannot be looked into. */
  static boolean mayBeRepository(Path folder) {
    return hasParts(folder, part -> Presence.mayExist(folder.resolve(part)));
  }

  private static boolean hasParts(Path folder, Predicate<String> present) {
    return present.test("HEAD")
        && !isDirectory(folder.resolve("HEAD"))
        && (present.test("commondir") || (present.test("objects") && present.test("refs")));
  }

  private static @Nullable String partNamed(String name, NameMatching matching) {
    for (String part : PARTS) {
      if (part.length() == name.length() && matching.key(part).equals(name)) {
        return part;
      }
    }
    return null;
  }

  private static boolean has(Path file, String sibling) {
    // One that cannot be looked at, as below a very long path, may be there.
    return !Files.notExists(file.resolveSibling(sibling), LinkOption.NOFOLLOW_LINKS);
  }

  private static boolean isDirectory(Path path) {
    return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS);
  }
}
