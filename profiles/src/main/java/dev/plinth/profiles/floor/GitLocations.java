package dev.plinth.profiles.floor;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.paths.GitPaths;
import dev.plinth.profiles.paths.PathTemplates;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the workspace's repository keeps its data, its config and its hooks. */
public final class GitLocations {
  /** Git's own limit on nested includes. */
  private static final int MAX_INCLUDE_DEPTH = 10;

  private static final List<String> USUAL_PREFIXES = List.of("/usr", "/usr/local");

  public final Set<Path> directories = new LinkedHashSet<>();
  public final Set<Path> configs = new LinkedHashSet<>();
  public final Set<Path> hooks = new LinkedHashSet<>();
  public final List<GitConfig.Entry> entries = new ArrayList<>();

  /** The least depth of includes at which each config was read. */
  private final Map<Path, Integer> depths = new HashMap<>();

  private final FilesystemSnapshot snapshot;
  private final PathTemplates places;
  private Path top;

  public GitLocations(FilesystemSnapshot snapshot, Path workspace) {
    this.snapshot = snapshot;
    places = new PathTemplates(snapshot);
    top = workspace;
    for (Path at = workspace; at != null && directories.isEmpty(); at = at.getParent()) {
      Path dotGit = snapshot.resolve(at.resolve(".git")).target();
      if (snapshot.exists(dotGit)) {
        top = at;
        addRepository(snapshot.isDirectory(dotGit) ? dotGit : pointedTo(dotGit, "gitdir:", at));
      }
    }
    for (Path directory : directories) {
      addConfig(directory.resolve("config"), 0);
      addConfig(directory.resolve("config.worktree"), 0);
    }
    for (String config : FloorLists.GIT_CONFIGS) {
      places.findEvery(config).forEach(file -> addConfig(file, 0));
    }
    for (int at = 0; !snapshot.variable("GIT_CONFIG_KEY_" + at).isEmpty(); at++) {
      String key = GitConfig.normalised(snapshot.variable("GIT_CONFIG_KEY_" + at));
      // The snapshot keeps what it reads, and other values may be tokens.
      if (key.matches("(core|init|include|includeif)\\..*")) {
        add(new GitConfig.Entry(key, snapshot.variable("GIT_CONFIG_VALUE_" + at)), top, 0);
      }
    }
  }

  /** Only what one config of a nested repository names. */
  private GitLocations(Path config, FilesystemSnapshot snapshot) {
    this.snapshot = snapshot;
    places = new PathTemplates(snapshot);
    Path directory = config.resolveSibling("");
    top = directory.endsWith(".git") ? directory.resolveSibling("") : directory;
    // A submodule's data lies in the outer repository, and says where its working tree is.
    for (GitConfig.Entry entry : GitConfig.parse(snapshot.read(config).orElse("")).entries()) {
      if (entry.key().equals("core.worktree")) {
        locate(entry.value(), directory).forEach(tree -> top = tree.normalize());
      }
    }
    addConfig(config, 0);
  }

  /** The hooks and the further configs that a nested repository's config names. */
  static List<Path> namedBy(Path config, FilesystemSnapshot snapshot) {
    GitLocations nested = new GitLocations(config, snapshot);
    nested.configs.remove(config);
    return Stream.concat(nested.configs.stream(), nested.hooks.stream()).toList();
  }

  /** Whether the setting names a file or a folder from which git takes programs. */
  public static boolean namesCode(GitConfig.Entry entry) {
    return entry.isInclude()
        || entry.key().equals("core.hookspath")
        || entry.key().equals("init.templatedir")
        // Otherwise it is a switch, or a program on the PATH.
        || (entry.key().equals("core.fsmonitor") && entry.value().contains("/"));
  }

  /** What git may read in the workspace, with every include whatever its condition. */
  public static List<GitConfig.Entry> entriesIn(Surroundings where) {
    return new GitLocations(new FilesystemSnapshot(where), where.workspace()).entries;
  }

  private void addRepository(@Nullable Path directory) {
    if (directory != null) {
      directories.add(directory);
      Path common = pointedTo(directory.resolve("commondir"), "", directory);
      if (common != null) {
        directories.add(common);
      }
    }
  }

  private @Nullable Path pointedTo(Path file, String prefix, Path base) {
    String text = snapshot.read(file).orElse("");
    String target = text.startsWith(prefix) ? text.substring(prefix.length()).strip() : "";
    try {
      return target.isEmpty() ? null : base.resolve(OsText.path(target));
    } catch (InvalidPathException e) {
      return null;
    }
  }

  private void addConfig(Path file, int depth) {
    if (depth >= depths.getOrDefault(file, MAX_INCLUDE_DEPTH + 1)) {
      return;
    }
    depths.put(file, depth);
    configs.add(file);
    String text = snapshot.readWhole(file).orElse("");
    for (GitConfig.Entry entry : GitConfig.parse(text).entries()) {
      add(entry, Objects.requireNonNullElse(file.getParent(), file), depth);
    }
  }

  /** Follows every include, whatever its condition: a command could make the condition true. */
  private void add(GitConfig.Entry entry, Path folder, int depth) {
    entries.add(entry);
    if (entry.isInclude()) {
      locate(entry.value(), folder).forEach(included -> addConfig(included, depth + 1));
    } else if (namesCode(entry)) {
      hooks.addAll(locate(entry.value(), top));
    }
  }

  private List<Path> locate(String value, Path base) {
    try {
      return value.isEmpty()
          ? List.of()
          : GitPaths.expand(value, base, snapshot.where().home(), this::prefixes);
    } catch (InvalidPathException e) {
      // Nothing on this system has such a name.
      return List.of();
    }
  }

  /** Where each git that the person may run is installed. */
  private List<Path> prefixes() {
    List<Path> prefixes = new ArrayList<>();
    USUAL_PREFIXES.stream().map(OsText::path).filter(Path::isAbsolute).forEach(prefixes::add);
    for (Path program :
        places.findEvery(!HostSystem.WINDOWS.isCurrent() ? "$PATH/git" : "$PATH/git.exe")) {
      Path real = snapshot.resolve(program).target();
      if (snapshot.exists(real)) {
        prefixes.add(real.resolve("../..").normalize());
      }
    }
    return prefixes;
  }
}
