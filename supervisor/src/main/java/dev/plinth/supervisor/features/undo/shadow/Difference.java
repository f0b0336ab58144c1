package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the files differ from their shadow.
 *
 * @param present the names whose stat is new, a folder before what it holds
 * @param gone what no present name comes from, by its old path
 * @param closed the folders that could not be read, all of whose content is among what is gone
 */
public record Difference(List<Present> present, Map<String, ShadowEntry> gone, Set<String> closed) {
  /**
   * A name as it is now.
   *
   * @param origin where it was, or null if it was made
   */
  public record Present(String path, FileStat stat, @Nullable Origin origin) {}

  /**
   * What a present name was.
   *
   * @param displaced it has moved, and not only along with its folder
   * @param sameContent it is the same file, and holds the same
   */
  public record Origin(String path, ShadowEntry entry, boolean displaced, boolean sameContent) {
    public boolean isIntactAs(FileStat now) {
      return sameContent && entry.stat().mode() == now.mode();
    }
  }
}
