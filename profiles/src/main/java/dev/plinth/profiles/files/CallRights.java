package dev.plinth.profiles.files;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.Floor;
import dev.plinth.profiles.floor.HiddenFiles;
import dev.plinth.profiles.floor.LinkedRepositories;
import dev.plinth.profiles.floor.NestedSettings;
import dev.plinth.profiles.floor.ProtectedPath;
import dev.plinth.profiles.floor.WritableRoots;
import dev.plinth.profiles.floor.WritableRoots.Root;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of the file rules that one call can vary: what is writable, and what is revealed. */
final class CallRights {
  final GuardTables tables;
  final WritableRoots roots;
  final HiddenFiles hidden;
  final NestedSettings nested;
  final LinkedRepositories linked;
  final Floor floor;
  final PathTable<Path> instructions;

  private final ResolvedProfile resolved;
  private final List<Path> revealed;
  private final List<Path> removed;
  private final PathTable<Path> readable;
  private volatile @Nullable CallRights readOnly;
  private volatile @Nullable FileLayout layout;
  private volatile @Nullable FilteredFiles filtered;

  CallRights(GuardTables tables) {
    this(
        tables,
        new WritableRoots(tables.resolved.roots, false),
        tables.resolved.unhidden,
        List.of());
  }

  private CallRights(
      GuardTables tables, WritableRoots roots, List<Path> revealed, List<Path> removed) {
    this.removed = removed;
    this.tables = tables;
    resolved = tables.resolved;
    this.roots = roots;
    this.revealed = revealed;
    NameMatching matching = resolved.matching;
    hidden =
        new HiddenFiles(
            tables.hidden,
            resolved.hiddenNames.stream().map(matching::key).toList(),
            resolved.nest,
            PathTable.of(resolved.openInNest, matching),
            revealed,
            PathTable.of(revealed, matching));
    nested = new NestedSettings(resolved.snapshot.where(), resolved.nest, matching, roots);
    linked = new LinkedRepositories(resolved.home, resolved.nest, matching, roots);
    floor =
        new Floor(
            tables.floor,
            roots,
            hidden,
            nested,
            linked,
            new Floor.Removal(removed, resolved.additions.inGit()));
    instructions = PathTable.of(resolved.instructions, matching);
    readable = PathTable.of(resolved.readable, matching);
  }

  CallRights readOnly() {
    CallRights known = readOnly;
    if (known == null) {
      known = new CallRights(tables, new WritableRoots(roots.all, true), revealed, removed);
      readOnly = known;
    }
    return known;
  }

  /** The same rights where more is guarded. */
  CallRights in(GuardTables other) {
    return new CallRights(other, roots, revealed, removed);
  }

  CallRights granting(List<Path> paths) {
    List<Root> more = new ArrayList<>(roots.all);
    for (Path path : paths) {
      if (path.getParent() != null && roots.rootOf(OsText.of(path)) == null) {
        more.add(new Root(path, Zone.GRANTED));
      }
    }
    return new CallRights(tables, new WritableRoots(more, roots.readOnly), revealed, removed);
  }

  CallRights revealing(List<Path> paths) {
    return new CallRights(
        tables, roots, Stream.concat(revealed.stream(), paths.stream()).toList(), removed);
  }

  CallRights removing(List<Path> trees) {
    return new CallRights(tables, roots, revealed, trees);
  }

  /** Whether a path outside every root may be read. */
  boolean mayRead(List<String> names) {
    return resolved.readable.isEmpty()
        || readable.covers(names)
        || hidden.revealedTable().covers(names);
  }

  FileLayout layout() {
    FileLayout known = layout;
    if (known != null) {
      return known;
    }
    Carving carving = new Carving();
    FileLayout made =
        new FileLayout(
            texts(rootsIn(EnumSet.of(Zone.WORKSPACE, Zone.GRANTED))),
            texts(rootsIn(EnumSet.of(Zone.CACHE))),
            floorPaths(carving),
            List.copyOf(resolved.floorNames),
            readablePaths(),
            hiddenPaths(carving),
            List.copyOf(resolved.hiddenNames),
            substitutes());
    // Nothing watches the folders that carving lists.
    layout = carving.listed ? null : made;
    return made;
  }

  private Stream<Path> rootsIn(Set<Zone> zones) {
    return roots.all.stream()
        .filter(root -> !roots.readOnly && zones.contains(root.zone()))
        .map(Root::path);
  }

  private Map<String, String> floorPaths(Carving carving) {
    Map<String, String> paths = new LinkedHashMap<>();
    for (ProtectedPath entry : tables.floorPaths) {
      for (Path path :
          carving.without(
              entry.path(),
              floor.sparesWorkspace(entry) ? List.of(resolved.workspace) : List.of())) {
        paths.putIfAbsent(OsText.of(path), entry.refusal().rule());
      }
    }
    Path head = resolved.workspace.resolve("HEAD");
    if (!Files.isDirectory(head)) {
      paths.put(OsText.of(head), DenialReason.BARE_REPOSITORY.rule());
    }
    return Collections.unmodifiableMap(paths);
  }

  private List<String> readablePaths() {
    if (resolved.readable.isEmpty()) {
      return List.of(OsText.of(Objects.requireNonNull(resolved.workspace.getRoot())));
    }
    Stream<Path> open = Stream.concat(roots.all.stream().map(Root::path), revealed.stream());
    return texts(Stream.concat(resolved.readable.stream(), open));
  }

  private List<String> hiddenPaths(Carving carving) {
    List<Path> paths = new ArrayList<>();
    for (ProtectedPath entry : tables.hiddenPaths) {
      if (entry.refusal() != DenialReason.SECRET) {
        paths.add(entry.path());
      } else if (!hidden.isRevealed(entry.origin())) {
        paths.addAll(carving.without(entry.path(), revealed));
      }
    }
    return texts(paths.stream());
  }

  private Map<String, String> substitutes() {
    Map<String, String> texts = new LinkedHashMap<>();
    resolved.substitutes.forEach(
        (path, text) -> {
          if (isReadFiltered(path)) {
            texts.put(OsText.of(path), text);
          }
        });
    return Collections.unmodifiableMap(texts);
  }

  FilteredFiles filtered() {
    FilteredFiles known = filtered;
    if (known == null) {
      List<String> paths = texts(resolved.filtered.keySet().stream().filter(this::isReadFiltered));
      known = new FilteredFiles(Set.copyOf(paths), resolved.filter);
      filtered = known;
    }
    return known;
  }

  private boolean isReadFiltered(Path path) {
    List<String> names = PathTable.names(OsText.of(path), resolved.matching);
    return !hidden.isRevealed(path)
        && tables.hidden.covering(names, each -> each.refusal() == DenialReason.HIDDEN) == null;
  }

  private static List<String> texts(Stream<Path> paths) {
    return paths.map(OsText::of).distinct().toList();
  }

  /** A layout has no exceptions, so a tree with holes is given as the entries around them. */
  private static final class Carving {
    boolean listed;

    List<Path> without(Path tree, List<Path> holes) {
      boolean holed = false;
      for (Path hole : holes) {
        if (tree.startsWith(hole)) {
          return List.of();
        }
        holed |= hole.startsWith(tree);
      }
      if (!holed) {
        return List.of(tree);
      }
      listed = true;
      List<Path> rest = new ArrayList<>();
      for (Path child : FilesystemSnapshot.list(tree, path -> !Files.isSymbolicLink(path))) {
        rest.addAll(without(child, holes));
      }
      return rest;
    }
  }
}
