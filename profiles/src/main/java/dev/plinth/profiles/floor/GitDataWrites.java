package dev.plinth.profiles.floor;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.NameMatching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For gated git: git's data in one repository. It holds git to the plan, so a branch that was not
 * judged beforehand cannot move, whatever happens meanwhile.
 */
public final class GitDataWrites implements GateException {
  /** The file in a git directory that says what Plinth made there. */
  public static final String OWNERSHIP_FILE = "plinth-made";

  private static final String HEADS = "refs/heads/";
  private static final Pattern CONFIG = Pattern.compile("config(\\.worktree)?");

  /** What tells a linked worktree its own config, and where the rest of it is. */
  private static final Pattern LINKED_CONFIG =
      Pattern.compile("worktrees/[^/]+/(config\\.worktree|commondir)");

  private static final Pattern CLOSED =
      Pattern.compile(
          "hooks(/.*)?|commondir|objects/info/(http-)?alternates|" + OWNERSHIP_FILE + ".*",
          Pattern.DOTALL);

  /** What a git command needs besides objects, the index and the planned branches. */
  public enum Permit {
    /** Anything in a git directory that does not exist yet, with the person's template hooks. */
    NEW_REPOSITORY,
    /** Replacing a config file by one that passes {@link ConfigVetting}. */
    VETTED_CONFIG,
    /**
     * A new or renewed repository learns whether modes work by changing its config file's. The gate
     * refuses to open the file for writing.
     */
    CONFIG_MODE,
    /** Making and removing linked worktrees, each with a copy of the config that is its own. */
    WORKTREES,
    /** The data of submodules, where branches can be made but not moved. */
    SUBMODULES,
    /** For the receiving side of a push, which was judged on the sending side. */
    ANY_BRANCH
  }

  /**
   * The only branches that git may create, move or delete. The gate adds to them when it approves
   * an update that git announces.
   *
   * @param destinations the commit that a branch must go to, where that is known
   */
  public record Branches(Set<String> names, Map<String, String> destinations) {}

  /** Working trees whose agents' and editors' settings come and go with the whole tree. */
  public record SettingsTrees(List<Path> trees, boolean onlyRemoves) {
    public SettingsTrees {
      trees = List.copyOf(trees);
    }
  }

  private record Coverage(String path, boolean covered) {}

  final SettingsTrees settings;

  private final Path common;
  private final List<Path> places;
  private final List<Path> newPlaces;
  private final Set<Permit> permits;
  private final Branches branches;
  private final Set<Path> revealed;
  private final Predicate<Path> keepsRemotes;

  /** One change to a file has its path looked up by the floor and by each watcher. */
  private volatile @Nullable Coverage latest;

  /**
   * Must be made before git starts.
   *
   * @param others a linked worktree's git directory, and the {@code .git} of further working trees
   * @param revealed files that may hold tokens, of which commands read a copy without them
   * @param keepsRemotes the git directories in which not even the vetted keys of remotes may change
   */
  public GitDataWrites(
      Path common,
      List<Path> others,
      Set<Permit> permits,
      Branches branches,
      SettingsTrees settings,
      Set<Path> revealed,
      Predicate<Path> keepsRemotes) {
    this.common = common;
    this.permits = Set.copyOf(permits);
    this.branches = branches;
    this.settings = settings;
    this.revealed = Set.copyOf(revealed);
    this.keepsRemotes = keepsRemotes;
    places = Stream.concat(Stream.of(common), others.stream()).distinct().toList();
    newPlaces =
        places.stream()
            .filter(place -> permits.contains(Permit.NEW_REPOSITORY))
            .filter(place -> place.endsWith(".git"))
            .filter(place -> Files.notExists(place, LinkOption.NOFOLLOW_LINKS))
            .filter(place -> !isInHooksOrConfig(place))
            .toList();
  }

  @Override
  public List<Path> places() {
    return places;
  }

  @Override
  public boolean covers(String path) {
    Coverage known = latest;
    if (known == null || !known.path().equals(path)) {
      known = new Coverage(path, GateException.super.covers(path));
      latest = known;
    }
    return known.covered();
  }

  @Override
  public boolean reveals(String path) {
    return revealed.contains(OsText.path(path));
  }

  @Override
  public boolean opens(Path file, Act act) {
    Path directory = gitDirectoryOf(file);
    if (isNew(file)) {
      return true;
    }
    if (directory == null) {
      return places.stream()
          .noneMatch(
              at -> file.startsWith(at.resolve("hooks")) || file.equals(at.resolve("config")));
    }
    String name = OsText.of(directory.relativize(file));
    boolean own = directory.equals(common);
    if (!own && !permits.contains(Permit.SUBMODULES)) {
      return false;
    }
    boolean linked = LINKED_CONFIG.matcher(name).matches();
    if (linked && (act == Act.CREATE || act == Act.REMOVE)) {
      return permits.contains(Permit.WORKTREES);
    }
    if (linked && name.endsWith("/commondir")) {
      return false;
    }
    if (linked || CONFIG.matcher(name).matches()) {
      return act == Act.MODIFY
          ? permits.contains(Permit.CONFIG_MODE)
          : act == Act.REPLACE
              && permits.contains(Permit.VETTED_CONFIG)
              && ConfigVetting.isVetted(file, draftOf(file), keepsRemotes.test(directory));
    }
    if (name.startsWith(HEADS) && !name.endsWith(".lock")) {
      return act == Act.MAKE_DIRECTORY
          || Files.isDirectory(file)
          || permits.contains(Permit.ANY_BRANCH)
          || (own ? isPlanned(name.substring(HEADS.length()), file, act) : !Files.exists(file))
          // Git clears the way for a ref by removing a directory that may not be there.
          || (act == Act.REMOVE && !Files.exists(file));
    }
    return !CLOSED.matcher(name).matches();
  }

  /** What stays on the floor within the places, for backends that cannot ask. */
  public List<Path> closedInside() {
    if (isNew(common)) {
      return List.of();
    }
    return permits.contains(Permit.VETTED_CONFIG)
        ? List.of(common.resolve("hooks"))
        : List.of(common.resolve("hooks"), common.resolve("config"));
  }

  /** Whether {@link #opens} takes the file for a repository's config, or it lies in a new one. */
  boolean vets(Path file) {
    Path directory = gitDirectoryOf(file);
    return isNew(file)
        || (directory != null
            && Stream.of(CONFIG, LINKED_CONFIG)
                .anyMatch(it -> it.matcher(OsText.of(directory.relativize(file))).matches()));
  }

  /** Whether the file is the config of any repository on disk, or lies in its hooks. */
  static boolean isInHooksOrConfig(Path file) {
    for (Path at = file; at.getParent() != null; at = at.getParent()) {
      String name = NameMatching.FOLDED.key(OsText.of(at.getFileName()));
      if ((name.equals("hooks") || CONFIG.matcher(name).matches())
          && isGitDirectory(at.getParent())) {
        return true;
      }
    }
    return false;
  }

  private boolean isNew(Path file) {
    return newPlaces.stream().anyMatch(file::startsWith);
  }

  private boolean isPlanned(String branch, Path ref, Act act) {
    String destination = branches.destinations().get(branch);
    if (destination == null || act != Act.REPLACE) {
      return branches.names().contains(branch);
    }
    try {
      return Files.readString(draftOf(ref)).strip().equals(destination);
    } catch (IOException e) {
      return false;
    }
  }

  private static Path draftOf(Path file) {
    return OsText.path(OsText.of(file) + ".lock");
  }

  /**
   * The repository or submodule whose data this is. Null for a working tree's {@code .git} file.
   */
  private @Nullable Path gitDirectoryOf(Path file) {
    if (file.startsWith(common) && !file.startsWith(common.resolve("modules"))) {
      return common;
    }
    for (Path at = file.getParent(); at != null && covers(OsText.of(at)); at = at.getParent()) {
      if (at.equals(common) || isGitDirectory(at)) {
        return at;
      }
    }
    return null;
  }

  private static boolean isGitDirectory(Path folder) {
    return Files.exists(folder.resolve("HEAD"))
        && (Files.isDirectory(folder.resolve("objects"))
            || Files.exists(folder.resolve("commondir")));
  }
}
