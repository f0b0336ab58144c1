package dev.plinth.profiles.floor;

import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.PathTable;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a command can neither read nor change.
 *
 * @param globs for names at any depth of the workspace, spelled as tables compare them
 * @param openInNest what commands may read of the nest
 * @param revealed the built-in secret paths that a profile or an approval makes readable
 */
public record HiddenFiles(
    PathTable<ProtectedPath> entries,
    List<String> globs,
    Path nest,
    PathTable<Path> openInNest,
    List<Path> revealed,
    PathTable<Path> revealedTable) {

  /** Why the path is hidden, or null. */
  public @Nullable DenialReason reasonAt(List<String> names, WritableRoots.@Nullable Root root) {
    ProtectedPath entry =
        entries.covering(
            names,
            each ->
                each.refusal() == DenialReason.SECRET
                    ? !revealedTable.covers(names) && !isRevealed(each.origin())
                    : !(each.path().equals(nest) && openInNest.covers(names)));
    if (entry != null) {
      return entry.refusal();
    }
    if (root != null && root.zone() == Zone.WORKSPACE) {
      for (String glob : globs) {
        for (String name : names.subList(root.depth(), names.size())) {
          if (Glob.matchesName(glob, name)) {
            return DenialReason.HIDDEN;
          }
        }
      }
    }
    return null;
  }

  public boolean isRevealed(Path path) {
    return revealed.stream().anyMatch(path::startsWith);
  }
}
