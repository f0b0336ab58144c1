package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.Subtrees;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where files are compared.
 *
 * @param excluded the caches in the roots, and what commands cannot change there
 */
public record ShadowScope(List<String> roots, Set<String> excluded) {
  public static final ShadowScope NONE = new ShadowScope(List.of(), Set.of());

  public static ShadowScope of(FileRules rules) {
    FileLayout layout = rules.layout();
    List<String> roots =
        layout.writable().stream()
            .filter(root -> !root.startsWith("/dev/") || root.startsWith("/dev/shm/"))
            .filter(root -> rules.judgeWrite(root, Act.MODIFY) == null)
            .distinct()
            .toList();
    Set<String> excluded = new HashSet<>(layout.caches());
    Stream.concat(layout.floorPaths().keySet().stream(), layout.hidden().stream())
        .filter(path -> Subtrees.anyContains(roots, path))
        .filter(path -> rules.judgeWrite(path, Act.MODIFY) != null)
        .forEach(excluded::add);
    excluded.removeIf(path -> roots.contains(path) || !Subtrees.anyContains(roots, path));
    return new ShadowScope(roots, excluded);
  }

  /** What either of the two covers. */
  public ShadowScope and(ShadowScope other) {
    Set<String> both = new HashSet<>(excluded);
    both.addAll(other.excluded);
    both.removeIf(path -> covers(path) || other.covers(path));
    return new ShadowScope(
        Stream.concat(roots.stream(), other.roots.stream()).distinct().toList(), both);
  }

  public boolean covers(String path) {
    return roots.stream()
        .filter(root -> Subtrees.contains(root, path))
        .anyMatch(
            root ->
                !(path.substring(root.length()) + "/").contains("/.git/")
                    && excluded.stream()
                        .noneMatch(
                            out -> Subtrees.contains(root, out) && Subtrees.contains(out, path)));
  }

  /** Whether a walk from a root above stops short of the path. */
  boolean skips(String path) {
    return path.endsWith("/.git") || excluded.contains(path) || roots.contains(path);
  }
}
