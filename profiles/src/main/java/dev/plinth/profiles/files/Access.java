package dev.plinth.profiles.files;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.FloorLists;
import dev.plinth.profiles.floor.NestedSettings;
import dev.plinth.profiles.floor.ProtectedPath;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a scope that one call can vary: what is writable, and what is lent. */
public final class Access {
  /** Folding a root's name would widen it, so only systems that always fold get that. */
  private static final NameMatching ROOTS =
      !HostSystem.WINDOWS.isCurrent() ? NameMatching.EXACT : NameMatching.FOLDED;

  final boolean writable;
  final NestedSettings nested;
  final PathTable<Path> inWorkspace;
  final PathTable<Path> instructions;
  final Map<String, DenialReason> floorNames = new HashMap<>();

  private final ResolvedProfile resolvedProfile;
  private final List<ResolvedProfile.Root> roots;
  private final List<Path> revealed;
  private final PathTable<ResolvedProfile.Root> rootTable = new PathTable<>(ROOTS);
  private final PathTable<Path> revealedTable;
  private final PathTable<Path> openInNest;
  private final PathTable<Path> readable;
  private final List<String> hiddenNames = new ArrayList<>();
  private volatile @Nullable Access readOnly;
  private volatile @Nullable FileLayout layout;
  private volatile @Nullable FilteredFiles filtered;

  Access(ResolvedProfile resolvedProfile) {
    this(resolvedProfile, true, resolvedProfile.roots, resolvedProfile.unhidden);
  }

  private Access(
      ResolvedProfile resolvedProfile,
      boolean writable,
      List<ResolvedProfile.Root> roots,
      List<Path> revealed) {
    this.resolvedProfile = resolvedProfile;
    this.writable = writable;
    this.roots = roots;
    this.revealed = revealed;
    nested = new NestedSettings(resolvedProfile, this);
    NameMatching matching = resolvedProfile.matching;
    roots.forEach(root -> rootTable.put(root.path(), root));
    inWorkspace = table(List.of(resolvedProfile.workspace), matching);
    instructions = table(resolvedProfile.instructions, matching);
    revealedTable = table(revealed, matching);
    openInNest = table(resolvedProfile.openInNest, matching);
    readable = table(resolvedProfile.readable, matching);
    resolvedProfile.hiddenNames.forEach(name -> hiddenNames.add(matching.key(name)));
    resolvedProfile.floorNames.forEach(
        name -> floorNames.put(matching.key(name), DenialReason.PROFILE));
    for (String name : FloorLists.VCS_NAMES) {
      floorNames.put(name, DenialReason.VCS);
      if (matching == NameMatching.FOLDED) {
        // Its short name on NTFS.
        floorNames.put(name.substring(1) + "~1", DenialReason.VCS);
      }
    }
  }

  Access readOnly() {
    Access known = readOnly;
    if (known == null) {
      known = new Access(resolvedProfile, false, roots, revealed);
      readOnly = known;
    }
    return known;
  }

  /** The same rights where more is guarded. */
  Access in(ResolvedProfile other) {
    return new Access(other, writable, roots, revealed);
  }

  Access granting(List<Path> paths) {
    List<ResolvedProfile.Root> more = new ArrayList<>(roots);
    for (Path path : paths) {
      if (path.getParent() != null && rootOf(OsText.of(path)) == null) {
        more.add(ResolvedProfile.root(path, Zone.GRANTED));
      }
    }
    return new Access(resolvedProfile, writable, more, revealed);
  }

  Access lending(List<Path> paths) {
    return new Access(
        resolvedProfile,
        writable,
        roots,
        Stream.concat(revealed.stream(), paths.stream()).toList());
  }

  public ResolvedProfile.@Nullable Root rootOf(String path) {
    return rootTable.covering(PathTable.names(path, ROOTS), any -> true);
  }

  boolean leadsToRoot(String path) {
    return rootTable.atOrBelow(PathTable.names(path, ROOTS)) != null;
  }

  /** Whether the entry is a folder above the workspace that leaves the workspace writable. */
  boolean spares(ProtectedPath entry) {
    return entry.sparesWorkspace()
        && resolvedProfile.workspace.startsWith(entry.path())
        && !resolvedProfile.workspace.equals(entry.path());
  }

  /** Why the path is hidden, or null. */
  @Nullable DenialReason hiding(List<String> names, ResolvedProfile.@Nullable Root root) {
    ProtectedPath entry =
        resolvedProfile.hidden.covering(
            names,
            each ->
                each.refusal() == DenialReason.SECRET
                    ? !revealedTable.covers(names) && !isRevealed(each.origin())
                    : !(isNest(each) && openInNest.covers(names)));
    if (entry != null) {
      return entry.refusal();
    }
    if (root != null && root.zone() == Zone.WORKSPACE) {
      for (String glob : hiddenNames) {
        for (String name : names.subList(root.depth(), names.size())) {
          if (Glob.matchesName(glob, name)) {
            return DenialReason.HIDDEN;
          }
        }
      }
    }
    return null;
  }

  /** Whether a path outside every root may be read. */
  boolean mayRead(List<String> names) {
    return resolvedProfile.readable.isEmpty()
        || readable.covers(names)
        || revealedTable.covers(names);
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
            List.copyOf(resolvedProfile.floorNames),
            readablePaths(),
            hiddenPaths(carving),
            List.copyOf(resolvedProfile.hiddenNames),
            substitutes());
    // Nothing watches the folders that carving lists.
    layout = carving.listed ? null : made;
    return made;
  }

  private Stream<Path> rootsIn(Set<Zone> zones) {
    return roots.stream()
        .filter(root -> writable && zones.contains(root.zone()))
        .map(ResolvedProfile.Root::path);
  }

  private Map<String, String> floorPaths(Carving carving) {
    Map<String, String> paths = new LinkedHashMap<>();
    for (ProtectedPath entry : resolvedProfile.guards.floor) {
      for (Path path :
          carving.without(
              entry.path(), spares(entry) ? List.of(resolvedProfile.workspace) : List.of())) {
        paths.putIfAbsent(OsText.of(path), entry.refusal().rule());
      }
    }
    Path head = resolvedProfile.workspace.resolve("HEAD");
    if (!Files.isDirectory(head)) {
      paths.put(OsText.of(head), DenialReason.BARE_REPOSITORY.rule());
    }
    return Collections.unmodifiableMap(paths);
  }

  private List<String> readablePaths() {
    if (resolvedProfile.readable.isEmpty()) {
      return List.of(OsText.of(Objects.requireNonNull(resolvedProfile.workspace.getRoot())));
    }
    Stream<Path> open =
        Stream.concat(roots.stream().map(ResolvedProfile.Root::path), revealed.stream());
    return texts(Stream.concat(resolvedProfile.readable.stream(), open));
  }

  private List<String> hiddenPaths(Carving carving) {
    List<Path> paths = new ArrayList<>();
    for (ProtectedPath entry : resolvedProfile.guards.hidden) {
      if (entry.refusal() != DenialReason.SECRET) {
        paths.add(entry.path());
      } else if (!isRevealed(entry.origin())) {
        paths.addAll(carving.without(entry.path(), revealed));
      }
    }
    return texts(paths.stream());
  }

  private Map<String, String> substitutes() {
    Map<String, String> texts = new LinkedHashMap<>();
    resolvedProfile.substitutes.forEach(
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
      List<String> paths =
          texts(resolvedProfile.filtered.keySet().stream().filter(this::isReadFiltered));
      known = new FilteredFiles(Set.copyOf(paths), resolvedProfile::withoutSecrets);
      filtered = known;
    }
    return known;
  }

  private boolean isReadFiltered(Path path) {
    List<String> names = PathTable.names(OsText.of(path), resolvedProfile.matching);
    return !isRevealed(path)
        && resolvedProfile.hidden.covering(names, each -> each.refusal() == DenialReason.HIDDEN)
            == null;
  }

  private boolean isRevealed(Path path) {
    return revealed.stream().anyMatch(path::startsWith);
  }

  /** The nest is the first entry to be hidden. */
  private boolean isNest(ProtectedPath entry) {
    return entry.equals(resolvedProfile.guards.hidden.get(0));
  }

  private static List<String> texts(Stream<Path> paths) {
    return paths.map(OsText::of).distinct().toList();
  }

  private static PathTable<Path> table(List<Path> paths, NameMatching matching) {
    PathTable<Path> table = new PathTable<>(matching);
    paths.forEach(path -> table.put(path, path));
    return table;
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
