package dev.plinth.profiles.paths;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * Directory trees, named by resolved absolute paths. An instance answers in time that depends on a
 * path's depth alone, for lists that grow with the person's files.
 */
public final class Subtrees {
  private final Set<String> roots = new HashSet<>();
  private final Set<String> ancestors = new HashSet<>();

  public static Subtrees of(Collection<String> roots) {
    Subtrees trees = new Subtrees();
    roots.forEach(trees::add);
    return trees;
  }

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

  public void add(String root) {
    roots.add(root);
    String folder = root;
    while (folder.length() > 1 && ancestors.add(parentOf(folder))) {
      folder = parentOf(folder);
    }
  }

  /** Whether the path is one of the roots or lies below one. */
  public boolean covers(String path) {
    String folder = path;
    while (folder.length() > 1 && !roots.contains(folder)) {
      folder = parentOf(folder);
    }
    return roots.contains(folder);
  }

  /** Whether one of the roots lies below the path. */
  public boolean hasRootBelow(String path) {
    return ancestors.contains(path);
  }

  public static String parentOf(String path) {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }
}
