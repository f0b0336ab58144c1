package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.profiles.paths.TempFolders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The trees that are locked during one attempt at a call. Where a path leads is known only once it
 * has been followed, so the broker locks a guess, and starts again if the path lies elsewhere. A
 * name that is read under the lock of a tree above it stays true: whoever would move the file needs
 * a tree that overlaps.
 */
public final class LockScope {
  /** The call has changed nothing, and must be judged anew under {@link LockScope#needed}. */
  public static final class WrongTree extends IOException {
    private static final long serialVersionUID = 1;

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private final FileLayout layout;
  private final List<String> locked;
  private final List<String> needed = new ArrayList<>(2);

  public LockScope(CommandState commandState, List<String> locked) {
    this.layout = commandState.files().layout();
    this.locked = locked;
  }

  /** The trees that the attempt has asked for so far. */
  public List<String> needed() {
    return needed;
  }

  /** For a call whose path the kernel follows again, by any route. */
  public void requireEverything() throws WrongTree {
    require("/");
  }

  void requireForChange(String path) throws WrongTree {
    if (path.startsWith("/")) {
      String root = rootOf(path);
      require(root != null ? root : folderOf(path));
    }
  }

  /** Outside its writable roots, a command cannot move what it reads. */
  void requireForRead(String path) throws WrongTree {
    String root = rootOf(path);
    if (root != null) {
      require(root);
    }
  }

  private void require(String tree) throws WrongTree {
    if (!needed.contains(tree)) {
      needed.add(tree);
    }
    for (String held : locked) {
      if (TreeLocks.contains(held, tree)) {
        return;
      }
    }
    throw new WrongTree();
  }

  private @Nullable String rootOf(String path) {
    String root = innermost(layout.writable(), path);
    return root != null ? root : innermost(layout.caches(), path);
  }

  private static @Nullable String innermost(List<String> roots, String path) {
    String found = null;
    for (String root : roots) {
      if (TreeLocks.contains(root, path) && (found == null || root.length() > found.length())) {
        found = root;
      }
    }
    return found;
  }

  /** In temp, a whole tree at the top, so that the next guess is likely to be right. */
  private static String folderOf(String path) {
    for (String temp : TempFolders.ROOTS) {
      int end = TreeLocks.contains(temp, path) ? path.indexOf('/', temp.length() + 1) : -1;
      if (end > 0) {
        return path.substring(0, end);
      }
    }
    return Subtrees.parentOf(path);
  }
}
