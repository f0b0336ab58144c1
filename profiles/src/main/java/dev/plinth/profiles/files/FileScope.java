package dev.plinth.profiles.files;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.GateException;
import dev.plinth.profiles.floor.GitDataWrites;
import dev.plinth.profiles.floor.HardLinks;
import dev.plinth.profiles.floor.HelperWrites;
import dev.plinth.profiles.floor.ProtectedPath;
import dev.plinth.profiles.floor.TrustedProgram;
import dev.plinth.profiles.floor.WritableRoots;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import dev.plinth.profiles.secrets.EnvironmentFilter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The file policy of one command: the floor, the writable roots and what is hidden. */
public final class FileScope implements FileRules {
  private static final int MAX_CACHED = 64;
  private static final Map<List<Object>, FileScope> CACHE = new ConcurrentHashMap<>();

  private final ResolvedProfile resolvedProfile;
  private final Access access;
  private final GateException gate;
  private final @Nullable FileAliases aliases;
  private @Nullable HardLinks hardLinks;

  private FileScope(
      ResolvedProfile resolvedProfile,
      Access access,
      GateException gate,
      @Nullable FileAliases aliases) {
    this.resolvedProfile = resolvedProfile;
    this.access = access;
    this.gate = gate;
    this.aliases = aliases;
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
      known = new FileScope(resolvedProfile, new Access(resolvedProfile), HelperWrites.NONE, null);
      if (CACHE.size() >= MAX_CACHED) {
        CACHE.clear();
      }
      CACHE.put(key, known);
    }
    // A new instance, since hard links can be made without changing anything that is watched.
    return new FileScope(known.resolvedProfile, known.access, HelperWrites.NONE, null);
  }

  /** The default profile in a throwaway home, with which a backend tries itself out. */
  public static FileScope forProbe(Path home, Path workspace) {
    Surroundings where = new Surroundings(home, workspace, Map.of());
    return of(Profile.DEFAULT, where, home.resolve("distribution"));
  }

  /** With nothing writable but temp. */
  public FileScope readOnly() {
    return new FileScope(resolvedProfile, access.readOnly(), gate, aliases);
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
    return new FileScope(wider, access.in(wider).granting(located), gate, aliases);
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
    return new FileScope(pinned, access.in(pinned), gate, aliases);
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
    List<Path> revealed = concat(resolvedProfile.onApproval, resolvedProfile.locate(paths));
    return revealed.isEmpty()
        ? this
        : new FileScope(resolvedProfile, access.revealing(revealed), gate, aliases);
  }

  /** For one process that the git gate starts. It takes the place of any earlier exception. */
  @Override
  public FileScope with(GateException exception) {
    return new FileScope(resolvedProfile, access, exception, aliases);
  }

  /** With a file as protected as its other names, on a system that can list them. */
  @Override
  public FileScope withAliases(FileAliases known) {
    return new FileScope(resolvedProfile, access, gate, known);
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
  @Override
  public List<String> pinned() {
    return resolvedProfile.guards.pins.stream()
        .map(pin -> OsText.of(pin.path()))
        .filter(path -> !gate.covers(path))
        .distinct()
        .toList();
  }

  /** Where agents were started, resolved. */
  @Override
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

  /** See {@link Floor#isNestedSetting}. */
  public boolean isNestedSetting(String path, Path tree) {
    return access.floor.isNestedSetting(path, tree);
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
   * @param approved null unless a person approved the call; then the variables that the prompt
   *     named
   */
  public Map<String, String> environment(
      Map<String, String> client, @Nullable Collection<String> approved) {
    Map<String, String> environment =
        new EnvironmentFilter(resolvedProfile.profile).apply(client, approved);
    if (resolvedProfile.privateCaches != null) {
      Caches.redirect(environment, resolvedProfile.privateCaches);
    }
    resolvedProfile.toolSettings.forEach(environment::putIfAbsent);
    return environment;
  }

  @Override
  public Zone zoneOf(String path) {
    WritableRoots.Root root = access.roots.rootOf(path);
    return root != null ? root.zone() : gate.covers(path) ? Zone.GRANTED : Zone.OUTSIDE;
  }

  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    Denial denial = judgeWriteByName(path, act);
    return denial != null || act == Act.REMOVE || act == Act.MOVE_AWAY
        ? denial
        : judgeOtherNames(path, Denial.Kind.WRITE, other -> judgeWriteByName(other, Act.MODIFY));
  }

  @Override
  public @Nullable Denial judgeArrival(String source, String path, boolean link) {
    if (gate.covers(path)) {
      return null;
    }
    Path from = OsText.path(source);
    Path shell = resolvedProfile.searchPath.shellBrought(from, OsText.path(path), link);
    if (shell != null) {
      return DenialReason.SHELL.via(Denial.Kind.WRITE, path, "it is on the way to", shell);
    }
    return link ? access.nested.judgeLink(source, path) : access.nested.judgeMove(source, path);
  }

  @Override
  public @Nullable Denial judgeTempWrite(String path, Act act) {
    return access.floor.judgeTempWrite(path, act, gate);
  }

  @Override
  public @Nullable Denial judgeHardLinked(String path, long device, long inode) {
    if (gate.covers(path)) {
      return null;
    }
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
    if (other == null
        || access.floor.judgeWrite(OsText.of(other.path()), Act.MODIFY, HelperWrites.NONE)
            == null) {
      return null;
    }
    return other.refusal().via(Denial.Kind.WRITE, path, "it is a hard link to", other.path());
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    if (gate instanceof TrustedProgram || gate.covers(path) || gate.reveals(path)) {
      return null;
    }
    Denial denial = judgeReadByName(path);
    return denial != null ? denial : judgeOtherNames(path, Denial.Kind.READ, this::judgeReadByName);
  }

  /**
   * False makes the broker refuse a change whose path goes through a symlink. A command could swap
   * a directory for a link into git's data while gated git writes below it.
   */
  @Override
  public boolean writesThroughLinks() {
    return !(gate instanceof GitDataWrites);
  }

  @Override
  public FilteredFiles filtered() {
    FilteredFiles all = access.filtered();
    if (gate.places().isEmpty()) {
      return all;
    }
    Set<String> paths =
        all.paths().stream().filter(path -> !gate.reveals(path)).collect(Collectors.toSet());
    return paths.size() == all.paths().size() ? all : new FilteredFiles(paths, all.filter());
  }

  @Override
  public FileLayout layout() {
    return gate.equals(HelperWrites.NONE) ? access.layout() : access.layout().with(gate);
  }

  private @Nullable Denial judgeWriteByName(String path, Act act) {
    return aliases != null && aliases.isPowerShellProfile(path)
        ? DenialReason.POWERSHELL.of(Denial.Kind.WRITE, path)
        : access.floor.judgeWrite(path, act, gate);
  }

  private @Nullable Denial judgeReadByName(String path) {
    List<String> names = names(path);
    WritableRoots.Root root = access.roots.rootOf(path);
    DenialReason refusal = access.hidden.reasonAt(names, root);
    if (refusal == null && root == null && !access.mayRead(names)) {
      refusal = DenialReason.UNREADABLE;
    }
    return refusal == null ? null : refusal.of(Denial.Kind.READ, path);
  }

  /** A file's other names may lie anywhere, as in a package store, but not on the floor. */
  private @Nullable Denial judgeOtherNames(
      String path, Denial.Kind kind, Function<String, @Nullable Denial> judge) {
    if (aliases == null) {
      return null;
    }
    try {
      for (String other : aliases.otherNames(path)) {
        Denial denial = judge.apply(other);
        if (denial != null && denial.rule().matches("floor\\..*|secret")) {
          String reason = "it is a hard link to " + other + ", and " + denial.reason();
          return new Denial(kind, path, denial.rule(), reason, denial.remedy());
        }
      }
      return null;
    } catch (IOException e) {
      return DenialReason.UNLISTED.of(kind, path);
    }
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
}
