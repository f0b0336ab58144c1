package dev.plinth.supervisor.workspace.repository;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The git that each recent session uses. It runs uncontained, so no session may control it. */
final class SessionGits {
  private static final int MAX_SESSIONS = 256;
  private static final Map<String, Use> USES = new LinkedHashMap<>();

  private record Use(Path workspace, Path git, Predicate<Path> controls) {}

  private SessionGits() {}

  static synchronized void note(
      String session, Path workspace, Path git, Predicate<Path> controls) {
    USES.remove(session);
    USES.put(session, new Use(workspace, git, controls));
    if (USES.size() > MAX_SESSIONS) {
      USES.remove(USES.keySet().iterator().next());
    }
  }

  /**
   * The git of the latest session that works in or around the tree, if no session can change it.
   */
  static @Nullable Path forTree(Path root) {
    List<Use> uses;
    synchronized (SessionGits.class) {
      uses = new ArrayList<>(USES.values());
    }
    Collections.reverse(uses);
    return uses.stream()
        .filter(use -> root.startsWith(use.workspace()) || use.workspace().startsWith(root))
        .map(Use::git)
        .distinct()
        .filter(git -> uses.stream().noneMatch(use -> use.controls().test(git)))
        .findFirst()
        .orElse(null);
  }
}
