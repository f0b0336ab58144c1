package dev.plinth.profiles.paths;

import dev.plinth.profiles.HostSystem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The system's temporary folders, in which a session may write without a grant. */
public final class TempFolders {
  public static final List<String> ROOTS =
      HostSystem.MACOS.isCurrent() ? List.of("/tmp", "/private/tmp") : List.of("/tmp", "/dev/shm");

  private TempFolders() {}

  /** The temporary folder that is at or above a resolved path, if any. */
  public static @Nullable String rootOf(String path) {
    for (String root : ROOTS) {
      if (Subtrees.contains(root, path)) {
        return root;
      }
    }
    return null;
  }

  public static boolean contain(String path) {
    return rootOf(path) != null;
  }
}
