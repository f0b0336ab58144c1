package dev.plinth.profiles.floor;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The trees and files that a command may change, wherever the floor does not hold. */
public final class WritableRoots {
  /** Folding a root's name would widen it, so only systems that always fold get that. */
  private static final NameMatching MATCHING =
      HostSystem.WINDOWS.isCurrent() ? NameMatching.FOLDED : NameMatching.EXACT;

  /** A writable tree or file. */
  public record Root(Path path, Zone zone, int depth) {
    public Root(Path path, Zone zone) {
      this(path, zone, PathTable.names(OsText.of(path), NameMatching.EXACT).size());
    }
  }

  private record Lookup(String path, @Nullable Root root) {}

  public final List<Root> all;

  /** Whether nothing but temp may change, in spite of the roots. */
  public final boolean readOnly;

  private final PathTable<Root> table = new PathTable<>(MATCHING);

  /** One change to a file has its root looked up by the floor and by each watcher. */
  private volatile @Nullable Lookup latest;

  public WritableRoots(List<Root> roots, boolean readOnly) {
    all = List.copyOf(roots);
    this.readOnly = readOnly;
    all.forEach(root -> table.put(root.path(), root));
  }

  /** The innermost root that holds the path. */
  public @Nullable Root rootOf(String path) {
    Lookup known = latest;
    if (known == null || !known.path().equals(path)) {
      known = new Lookup(path, table.covering(PathTable.names(path, MATCHING), any -> true));
      latest = known;
    }
    return known.root();
  }

  boolean leadsToRoot(String path) {
    return table.atOrBelow(PathTable.names(path, MATCHING)) != null;
  }
}
