package dev.plinth.profiles.files;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.BareRepositories;
import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.HardLinks;
import dev.plinth.profiles.floor.ProtectedPath;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import dev.plinth.profiles.secrets.EnvironmentFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The file policy of one command: the floor, the writable roots and what is hidden. */
public final class FileScope implements FileRules {
  private static final int MAX_CACHED = 64;
  private static final Map<List<Object>, FileScope> CACHE = new ConcurrentHashMap<>();

  private final ResolvedProfile resolvedProfile;
  private final Access access;
  private @Nullable HardLinks hardLinks;

  private FileScope(ResolvedProfile resolvedProfile, Access access) {
    this.resolvedProfile = resolvedProfile;
    this.access = access;
  }

  /**
   * The scope for one command. It costs a few stats unless something it depends on has changed.
   *
   * @param distribution the folder that holds Plinth's bin and lib
   * @throws PlinthException if no command can safely run in this workspace
   */
  public static FileScope of(Profile profile, Surroundings where, Path distribution) {
    return of(profile, where, distribution, ResolvedProfile.Additions.NONE);
  }

  private static FileScope of(
      Profile profile, Surroundings where, Path distribution, ResolvedProfile.Additions additions) {
    List<Object> key = List.of(profile, where.home(), where.workspace(), distribution, additions);
    FileScope known = CACHE.get(key);
    if (known == null || !known.resolvedProfile.snapshot.holds(where.environment())) {
      ResolvedProfile resolvedProfile =
          new ResolvedProfile(profile, where, distribution, additions);
      known = new FileScope(resolvedProfile, new Access(resolvedProfile));
      if (CACHE.size() >= MAX_CACHED) {
        CACHE.clear();
      }
      CACHE.put(key, known);
    }
    // A new instance, since hard links can be made without changing anything that is watched.
    return new FileScope(known.resolvedProfile, known.access);
  }

  /** With nothing writable but temp. */
  public FileScope readOnly() {
    return new FileScope(resolvedProfile, access.readOnly());
  }

  /** With further writable paths, written as in a profile. The floor holds in them too. */
  public FileScope granting(Collection<String> paths) {
    if (paths.isEmpty()) {
      return this;
    }
    List<Path> located = resolvedProfile.locate(paths);
    ResolvedProfile wider =
        with(
            resolvedProfile.additions.starts(),
            concat(resolvedProfile.additions.grants(), located));
    return new FileScope(wider, access.in(wider).granting(located));
  }

  /**
   * With the folders where agents were started kept in place, and the settings that they load from
   * there on the floor by path, even in a package.
   */
  public FileScope startedIn(Collection<Path> directories) {
    if (directories.isEmpty()) {
      return this;
    }
    ResolvedProfile pinned =
        with(
            concat(resolvedProfile.additions.starts(), directories),
            resolvedProfile.additions.grants());
    return new FileScope(pinned, access.in(pinned));
  }

  private ResolvedProfile with(List<Path> starts, List<Path> grants) {
    ResolvedProfile.Additions additions = new ResolvedProfile.Additions(starts, grants);
    return of(
            resolvedProfile.profile,
            resolvedProfile.snapshot.where(),
            resolvedProfile.distribution,
            additions)
        .resolvedProfile;
  }

  private static List<Path> concat(List<Path> paths, Collection<Path> more) {
    return Stream.concat(paths.stream(), more.stream()).distinct().toList();
  }

  /**
   * For a call that a person approved: with these built-in secret paths readable, written as in a
   * profile, and those of {@code filesystem.lend}. What a profile hides stays hidden.
   */
  public FileScope lending(Collection<String> paths) {
    List<Path> lent = new ArrayList<>(resolvedProfile.lendable);
    lent.addAll(resolvedProfile.locate(paths));
    return lent.isEmpty() ? this : new FileScope(resolvedProfile, access.lending(lent));
  }

  /** With every built-in secret path readable: for the git gate's own process alone. */
  public FileScope lendingEverySecret() {
    List<Path> lent = new ArrayList<>();
    for (ProtectedPath entry : resolvedProfile.guards.hidden) {
      if (entry.refusal() == DenialReason.SECRET) {
        lent.add(entry.path());
      }
    }
    return new FileScope(resolvedProfile, access.lending(lent));
  }

  /** The workspace, resolved. */
  public Path workspace() {
    return resolvedProfile.workspace;
  }

  /** How names are compared here. */
  public NameMatching matching() {
    return resolvedProfile.matching;
  }

  /** The resolved paths of {@code network.sockets}. */
  public List<String> sockets() {
    return resolvedProfile.sockets.stream().map(OsText::of).toList();
  }

  /** Paths that must not be renamed or replaced, and nor must their ancestors. */
  public List<String> pinned() {
    return resolvedProfile.guards.pins.stream()
        .map(pin -> OsText.of(pin.path()))
        .distinct()
        .toList();
  }

  /** Where agents were started, resolved. */
  public List<String> starts() {
    return resolvedProfile.starts.stream().map(OsText::of).toList();
  }

  /** Whether agents take instructions from this file, or from a link to it at the root. */
  public boolean isRootInstructionFile(String path) {
    return access.instructions.covers(names(path)) || access.nested.isInstructionFile(path);
  }

  /** The instruction files that a rename would bring out of a package, or take into one. */
  public List<String> instructionFilesMoved(String source, String path) throws IOException {
    return access.nested.instructionFilesMoved(source, path);
  }

  /**
   * Whether all that closes a path to writes is the name of an agent's or an editor's settings, and
   * that name lies wholly below the tree.
   */
  public boolean isNestedSetting(String path, Path tree) {
    String top = OsText.of(tree);
    ResolvedProfile.Root root = access.rootOf(path);
    return OsText.path(path).startsWith(tree)
        && access.nested.refusalAt(top, names(top), Act.REPLACE, access.rootOf(top)) == null
        && access.nested.refusalAt(path, names(path), Act.REPLACE, root) != null
        && judgeBesidesSettings(path, names(path), Act.REPLACE, root) == null;
  }

  /** The root instruction files that would lie below this path, relative to it. */
  public List<Path> rootInstructionFilesIn(String path) {
    List<String> above = names(path);
    if (access.instructions.atOrBelow(above) == null) {
      return List.of();
    }
    List<Path> files = new ArrayList<>();
    for (Path file : resolvedProfile.instructions) {
      List<String> names = names(OsText.of(file));
      int depth = names.size() - above.size();
      if (depth > 0 && names.subList(0, above.size()).equals(above)) {
        files.add(file.subpath(file.getNameCount() - depth, file.getNameCount()));
      }
    }
    return files;
  }

  /**
   * The variables that a command gets: no secrets, and private caches if the profile has them.
   *
   * @param lent null unless a person approved the call; then the variables that the prompt named
   */
  public Map<String, String> environment(
      Map<String, String> client, @Nullable Collection<String> lent) {
    Map<String, String> environment =
        new EnvironmentFilter(resolvedProfile.profile).apply(client, lent);
    if (resolvedProfile.privateCaches != null) {
      Caches.redirect(environment, resolvedProfile.privateCaches);
    }
    resolvedProfile.toolSettings.forEach(environment::putIfAbsent);
    return environment;
  }

  @Override
  public Zone zoneOf(String path) {
    ResolvedProfile.Root root = access.rootOf(path);
    return root == null ? Zone.OUTSIDE : root.zone();
  }

  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    List<String> names = names(path);
    ResolvedProfile.Root root = access.rootOf(path);
    Denial denial = judgeBesidesSettings(path, names, act, root);
    if (denial != null && !denial.rule().equals(DenialReason.READ_ONLY.rule())) {
      return denial;
    }
    DenialReason refusal = access.nested.refusalAt(path, names, act, root);
    return refusal == null ? denial : refusal.of(kindOf(act), path);
  }

  @Override
  public @Nullable Denial judgeArrival(String source, String path, boolean link) {
    Path from = OsText.path(source);
    Path shell = resolvedProfile.searchPath.shellBrought(from, OsText.path(path), link);
    if (shell != null) {
      return DenialReason.SHELL.via(Denial.Kind.WRITE, path, "it is on the way to", shell);
    }
    return link ? access.nested.judgeLink(source, path) : access.nested.judgeMove(source, path);
  }

  private @Nullable Denial judgeBesidesSettings(
      String path, List<String> names, Act act, ResolvedProfile.@Nullable Root root) {
    DenialReason refusal = floorAt(path, names, act, root);
    if (refusal == null) {
      refusal = access.hiding(names, root);
    }
    if (refusal != null) {
      return refusal.of(kindOf(act), path);
    }
    if (root == null && !(act == Act.MAKE_DIRECTORY && access.leadsToRoot(path))) {
      return DenialReason.OUTSIDE.of(kindOf(act), path);
    }
    if (act == Act.REMOVE
        && root != null
        && root.zone() == Zone.WORKSPACE
        && root.depth() == names.size()) {
      return DenialReason.PINNED_ROOT.of(kindOf(act), path);
    }
    Denial pinned = judgePin(path, names, act);
    return pinned != null || access.writable
        ? pinned
        : DenialReason.READ_ONLY.of(kindOf(act), path);
  }

  @Override
  public @Nullable Denial judgeTempWrite(String path, Act act) {
    List<String> names = names(path);
    ProtectedPath entry = resolvedProfile.floor.covering(names, any -> true);
    DenialReason refusal = entry != null ? entry.refusal() : access.hiding(names, null);
    return refusal != null ? refusal.of(kindOf(act), path) : judgePin(path, names, act);
  }

  @Override
  public @Nullable Denial judgeHardLinked(String path, long device, long inode) {
    ProtectedPath other;
    try {
      other = hardLinks().find(device, inode);
    } catch (IOException e) {
      return new Denial(
          Denial.Kind.WRITE,
          path,
          DenialReason.UNSEARCHED.rule(),
          "it has other hard links, and the search for protected ones failed at " + e.getMessage(),
          "Work on a copy of it.");
    }
    if (other == null || judgeWrite(OsText.of(other.path()), Act.MODIFY) == null) {
      return null;
    }
    return other.refusal().via(Denial.Kind.WRITE, path, "it is a hard link to", other.path());
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    List<String> names = names(path);
    ResolvedProfile.Root root = access.rootOf(path);
    DenialReason refusal = access.hiding(names, root);
    if (refusal == null && root == null && !access.mayRead(names)) {
      refusal = DenialReason.UNREADABLE;
    }
    return refusal == null ? null : refusal.of(Denial.Kind.READ, path);
  }

  @Override
  public FilteredFiles filtered() {
    return access.filtered();
  }

  @Override
  public FileLayout layout() {
    return access.layout();
  }

  private @Nullable DenialReason floorAt(
      String path, List<String> names, Act act, ResolvedProfile.@Nullable Root root) {
    ProtectedPath entry =
        resolvedProfile.floor.covering(
            names, each -> !(access.spares(each) && access.inWorkspace.covers(names)));
    if (entry != null) {
      return entry.refusal();
    }
    if (root != null && root.zone() == Zone.CACHE) {
      return null;
    }
    for (int depth = 0; depth < names.size(); depth++) {
      DenialReason named = access.floorNames.get(names.get(depth));
      if (named == DenialReason.VCS || (named != null && root != null && depth >= root.depth())) {
        return named;
      }
    }
    if (root == null || names.isEmpty()) {
      return null;
    }
    boolean atRoot = root.zone() == Zone.WORKSPACE && names.size() == root.depth() + 1;
    return BareRepositories.wouldComplete(
            path, names.get(names.size() - 1), act, atRoot, matching())
        ? DenialReason.BARE_REPOSITORY
        : null;
  }

  private @Nullable Denial judgePin(String path, List<String> names, Act act) {
    ProtectedPath pin = resolvedProfile.pins.atOrBelow(names);
    if (pin == null || act == Act.CREATE || act == Act.MAKE_DIRECTORY || act == Act.MODIFY) {
      return null;
    }
    // An empty directory may go, since only a directory can take its place. A link may not.
    if (act == Act.REMOVE && !Files.isSymbolicLink(OsText.path(path))) {
      boolean start =
          resolvedProfile.starts.stream().anyMatch(at -> names(OsText.of(at)).equals(names));
      return start ? DenialReason.START.of(kindOf(act), path) : null;
    }
    return pin.path().equals(OsText.path(path))
        ? pin.refusal().of(kindOf(act), path)
        : pin.refusal().via(kindOf(act), path, "it is on the way to", pin.path());
  }

  private synchronized HardLinks hardLinks() throws IOException {
    if (hardLinks == null) {
      List<ProtectedPath> entries = new ArrayList<>(resolvedProfile.guards.floor);
      entries.addAll(resolvedProfile.guards.hidden);
      hardLinks = new HardLinks(entries, resolvedProfile.workspace);
    }
    return hardLinks;
  }

  private List<String> names(String path) {
    return PathTable.names(path, resolvedProfile.matching);
  }

  private static Denial.Kind kindOf(Act act) {
    return act == Act.REMOVE ? Denial.Kind.DELETE : Denial.Kind.WRITE;
  }
}
