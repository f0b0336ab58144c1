package dev.plinth.profiles.files;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.AgentState;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file policy of one command: the {@link Floor}, the writable roots and what is hidden. Paths
 * are absolute {@link OsText} strings whose directories are already resolved. The broker asks on
 * every change, from any thread.
 */
public final class FileRules {
  private static final int MAX_CACHED = 64;
  private static final Map<List<Object>, CallRights> CACHE = new ConcurrentHashMap<>();

  private final ResolvedProfile resolved;
  private final CallRights rights;
  private final GateException gate;
  private final @Nullable FileAliases aliases;
  private @Nullable HardLinks hardLinks;

  /** Kept, since the broker asks for it at every call and an exception makes it slow to build. */
  private volatile @Nullable FileLayout layout;

  private FileRules(CallRights rights, GateException gate, @Nullable FileAliases aliases) {
    resolved = rights.tables.resolved;
    this.rights = rights;
    this.gate = gate;
    this.aliases = aliases;
  }

  /**
   * The rules for one command. It costs a few stats unless something it depends on has changed.
   *
   * @param distribution the folder that holds Plinth's bin and lib
   * @throws PlinthException if no command can safely run in this workspace
   */
  public static FileRules of(Profile profile, Surroundings where, Path distribution) {
    return of(profile, where, distribution, ResolvedProfile.Additions.NONE);
  }

  /**
   * Likewise, knowing which files git has.
   *
   * @param inGit whether git tracks a file and has its content. Pass the same instance each time.
   * @param starts the folders where agents were started. They are kept in place, and the settings
   *     that they load from there are on the floor by path, even in a package.
   */
  public static FileRules of(
      Profile profile,
      Surroundings where,
      Path distribution,
      Predicate<Path> inGit,
      List<Path> starts) {
    return of(
        profile, where, distribution, new ResolvedProfile.Additions(starts, List.of(), inGit));
  }

  private static FileRules of(
      Profile profile, Surroundings where, Path distribution, ResolvedProfile.Additions additions) {
    List<Object> key = List.of(profile, where.home(), where.workspace(), distribution, additions);
    CallRights known = CACHE.get(key);
    if (known == null || !known.tables.resolved.snapshot.holds(where.environment())) {
      known = remember(key, new ResolvedProfile(profile, where, distribution, additions));
    } else if (!known.tables.snapshot.holds(where.environment())) {
      known = remember(key, known.tables.resolved);
    }
    // A new instance, since hard links can be made without changing anything that is watched.
    return new FileRules(known, HelperWrites.NONE, null);
  }

  private static CallRights remember(List<Object> key, ResolvedProfile resolved) {
    CallRights rights = new CallRights(new GuardTables(resolved));
    if (CACHE.size() >= MAX_CACHED) {
      CACHE.clear();
    }
    CACHE.put(key, rights);
    return rights;
  }

  /** The default profile in a throwaway home, with which a backend tries itself out. */
  public static FileRules forProbe(Path home, Path workspace) {
    Surroundings where = new Surroundings(home, workspace, Map.of());
    return of(Profile.DEFAULT, where, home.resolve("distribution"));
  }

  /** With nothing writable but temp. */
  public FileRules readOnly() {
    return new FileRules(rights.readOnly(), gate, aliases);
  }

  /** With further writable paths, written as in a profile. The floor holds in them too. */
  public FileRules granting(Collection<String> paths) {
    if (paths.isEmpty()) {
      return this;
    }
    List<Path> located = resolved.locate(paths);
    GuardTables wider = withGrants(concat(resolved.additions.grants(), located));
    return new FileRules(rights.in(wider).granting(located), gate, aliases);
  }

  private GuardTables withGrants(List<Path> grants) {
    ResolvedProfile.Additions additions =
        new ResolvedProfile.Additions(
            resolved.additions.starts(), grants, resolved.additions.inGit());
    return of(resolved.profile, resolved.snapshot.where(), resolved.distribution, additions)
        .rights
        .tables;
  }

  private static List<Path> concat(List<Path> paths, Collection<Path> more) {
    return Stream.concat(paths.stream(), more.stream()).distinct().toList();
  }

  /**
   * For a call that a person approved: with these built-in secret paths readable, written as in a
   * profile, and those of {@code filesystem.lend}. What a profile hides stays hidden.
   */
  public FileRules lending(Collection<String> paths) {
    List<Path> revealed = concat(resolved.onApproval, resolved.locate(paths));
    return revealed.isEmpty() ? this : new FileRules(rights.revealing(revealed), gate, aliases);
  }

  /**
   * For a call whose text removes these resolved folders whole, along with the settings in them.
   */
  public FileRules removing(List<Path> trees) {
    List<Path> folders = trees.stream().filter(Files::isDirectory).toList();
    return folders.isEmpty() ? this : new FileRules(rights.removing(folders), gate, aliases);
  }

  /** For one process that the git gate starts. It takes the place of any earlier exception. */
  public FileRules with(GateException exception) {
    return new FileRules(rights, exception, aliases);
  }

  /** With a file as protected as its other names, on a system that can list them. */
  public FileRules withAliases(FileAliases known) {
    return new FileRules(rights, gate, known);
  }

  /** What is opened for this one process. */
  public GateException exception() {
    return gate;
  }

  /** The workspace, resolved. */
  public Path workspace() {
    return resolved.workspace;
  }

  /** How names are compared here. */
  public NameMatching matching() {
    return resolved.matching;
  }

  /** The resolved paths of {@code network.sockets}. */
  public List<String> sockets() {
    return resolved.sockets.stream().map(OsText::of).toList();
  }

  /** Paths that must not be renamed or replaced, and nor must their ancestors. */
  public List<String> pinned() {
    return rights.tables.pins.stream()
        .map(pin -> OsText.of(pin.path()))
        .filter(path -> !gate.covers(path))
        .distinct()
        .toList();
  }

  /** Where agents were started, resolved. */
  public List<String> starts() {
    return resolved.starts.stream().map(OsText::of).toList();
  }

  /** Whether agents take instructions from this file, or from a link to it at the root. */
  public boolean isRootInstructionFile(String path) {
    return rights.instructions.covers(names(path)) || rights.nested.isInstructionFile(path);
  }

  /** The instruction files that a rename would bring out of a package, or take into one. */
  public List<String> instructionFilesMoved(String source, String path) throws IOException {
    return rights.nested.instructionFilesMoved(source, path);
  }

  /** See {@link Floor#isNestedSetting}. */
  public boolean isNestedSetting(String path, Path tree) {
    return rights.floor.isNestedSetting(path, tree);
  }

  /** The root instruction files that would lie below this path, relative to it. */
  public List<Path> rootInstructionFilesIn(String path) {
    List<String> above = names(path);
    if (rights.instructions.atOrBelow(above) == null) {
      return List.of();
    }
    List<Path> files = new ArrayList<>();
    for (Path file : resolved.instructions) {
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
        new EnvironmentFilter(resolved.profile).apply(client, approved);
    if (resolved.privateCaches != null) {
      Caches.redirect(environment, resolved.privateCaches);
    }
    resolved.toolSettings.forEach(environment::putIfAbsent);
    return environment;
  }

  public Zone zoneOf(String path) {
    // Like a cache, an agent's state is not under undo, and nothing moves there from the workspace.
    if (gate instanceof AgentState && gate.covers(path)) {
      return Zone.CACHE;
    }
    WritableRoots.Root root = rights.roots.rootOf(path);
    return root != null ? root.zone() : gate.covers(path) ? Zone.GRANTED : Zone.OUTSIDE;
  }

  /** Why the act is refused, or null if it is allowed. */
  public @Nullable Denial judgeWrite(String path, Act act) {
    Denial denial = judgeWriteByName(path, act);
    return denial != null || act == Act.REMOVE || act == Act.MOVE_AWAY
        ? denial
        : judgeOtherNames(path, Denial.Kind.WRITE, other -> judgeWriteByName(other, Act.MODIFY));
  }

  /**
   * Why a rename or a link is refused for what it would bring along, once both its ends have passed
   * {@link #judgeWrite}. An allowed link is taken to have been made.
   *
   * @param source the old name of a rename or a hard link, or the text of a symbolic link
   */
  public @Nullable Denial judgeArrival(String source, String path, boolean link) {
    if (gate.covers(path)) {
      return gate instanceof AgentState state ? state.judgeArrival(source, path, link) : null;
    }
    Path from = OsText.path(source);
    Path shell = resolved.searchPath.shellBrought(from, OsText.path(path), link);
    if (shell != null) {
      return DenialReason.SHELL.via(Denial.Kind.WRITE, path, "it is on the way to", shell);
    }
    Denial denial =
        link ? rights.nested.judgeLink(source, path) : rights.nested.judgeMove(source, path);
    if (denial != null) {
      return denial;
    }
    return link ? rights.linked.judgeLink(source, path) : rights.linked.judgeMove(source, path);
  }

  public @Nullable Denial judgeTempWrite(String path, Act act) {
    return rights.floor.judgeTempWrite(path, act, gate);
  }

  /** Why a file with several names must not change: one of them is on the floor or hidden. */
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
        || rights.floor.judgeWrite(OsText.of(other.path()), Act.MODIFY, HelperWrites.NONE)
            == null) {
      return null;
    }
    return other.refusal().via(Denial.Kind.WRITE, path, "it is a hard link to", other.path());
  }

  public @Nullable Denial judgeRead(String path) {
    if (gate instanceof TrustedProgram || gate.covers(path) || gate.reveals(path)) {
      return null;
    }
    Denial denial = judgeReadByName(path);
    if (denial != null && isKeptFromGit(path)) {
      return DenialReason.UNSTAGED.of(Denial.Kind.READ, path);
    }
    return denial != null ? denial : judgeOtherNames(path, Denial.Kind.READ, this::judgeReadByName);
  }

  /**
   * False makes the broker refuse a change whose path goes through a symlink. A command could swap
   * a directory for a link into git's data while gated git writes below it.
   */
  public boolean writesThroughLinks() {
    return !(gate instanceof GitDataWrites);
  }

  public FilteredFiles filtered() {
    FilteredFiles all = rights.filtered();
    if (gate.places().isEmpty()) {
      return all;
    }
    Set<String> paths =
        all.paths().stream()
            .filter(path -> !gate.reveals(path) && !isKeptFromGit(path))
            .collect(Collectors.toSet());
    return paths.size() == all.paths().size() ? all : new FilteredFiles(paths, all.filter());
  }

  /** The same policy as lists, for backends that hand it to the kernel beforehand. */
  public FileLayout layout() {
    FileLayout known = layout;
    if (known == null) {
      known =
          gate.equals(HelperWrites.NONE)
              ? rights.layout()
              : rights.layout().with(gate, this::isKeptFromGit);
      layout = known;
    }
    return known;
  }

  /** Gated git cannot read a project's filtered file at all, or it would commit the copy. */
  private boolean isKeptFromGit(String path) {
    return gate instanceof GitDataWrites && resolved.filteredInProject.contains(OsText.path(path));
  }

  private @Nullable Denial judgeWriteByName(String path, Act act) {
    if (resolved.drives.hasShortName(path)) {
      return DenialReason.SHORT_NAME.of(Denial.Kind.WRITE, path);
    }
    return aliases != null && aliases.isPowerShellProfile(path)
        ? DenialReason.POWERSHELL.of(Denial.Kind.WRITE, path)
        : rights.floor.judgeWrite(path, act, gate);
  }

  private @Nullable Denial judgeReadByName(String path) {
    if (resolved.drives.hasShortName(path)) {
      return DenialReason.SHORT_NAME.of(Denial.Kind.READ, path);
    }
    List<String> names = names(path);
    WritableRoots.Root root = rights.roots.rootOf(path);
    DenialReason refusal = rights.hidden.reasonAt(names, root);
    if (refusal == null && root == null && !rights.mayRead(names)) {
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
      List<ProtectedPath> entries = new ArrayList<>(rights.tables.floorPaths);
      entries.addAll(rights.tables.hiddenPaths);
      hardLinks = new HardLinks(entries, resolved.workspace);
    }
    return hardLinks;
  }

  private List<String> names(String path) {
    return PathTable.names(path, resolved.matching);
  }
}
