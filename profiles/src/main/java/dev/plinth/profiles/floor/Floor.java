package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What no command may change, whatever it is granted. Start at {@link #judgeWrite}. */
public final class Floor {
  /**
   * What a profile puts on the floor in one workspace.
   *
   * @param paths as {@link FloorPaths} collects them
   * @param names the names that the profile adds at any depth
   * @param pins what must not be renamed or replaced, and nor must its ancestors
   * @param starts where agents were started
   */
  public record Entries(
      Path workspace,
      NameMatching matching,
      PathTable<ProtectedPath> paths,
      Set<String> names,
      PathTable<Path> hooksAndConfig,
      PathTable<ProtectedPath> pins,
      List<Path> starts) {}

  /**
   * What a call removes whole.
   *
   * @param trees the folders that its text removes recursively
   * @param inGit whether git tracks a file and has its content
   */
  public record Removal(List<Path> trees, Predicate<Path> inGit) {}

  private final Entries entries;
  private final WritableRoots roots;
  private final HiddenFiles hidden;
  private final NestedSettings nested;
  private final LinkedRepositories linked;
  private final Removal removal;
  private final PathTable<Path> inWorkspace;
  private final Map<String, DenialReason> floorNames = new HashMap<>();

  public Floor(
      Entries entries,
      WritableRoots roots,
      HiddenFiles hidden,
      NestedSettings nested,
      LinkedRepositories linked,
      Removal removal) {
    this.linked = linked;
    this.removal = removal;
    this.entries = entries;
    this.roots = roots;
    this.hidden = hidden;
    this.nested = nested;
    NameMatching matching = entries.matching();
    inWorkspace = PathTable.of(List.of(entries.workspace()), matching);
    entries.names().forEach(name -> floorNames.put(matching.key(name), DenialReason.PROFILE));
    for (String name : FloorLists.VCS_NAMES) {
      floorNames.put(name, DenialReason.VCS);
      if (matching == NameMatching.FOLDED) {
        // Its short name on NTFS.
        floorNames.put(name.substring(1) + "~1", DenialReason.VCS);
      }
    }
  }

  /**
   * Why a change is refused, or null. This is the whole floor, with its exceptions numbered. A
   * command cannot write {@code .git/hooks} since {@code .git} is on the floor both by path and by
   * name, and only the git gate's own processes have a gate other than {@link HelperWrites#NONE}.
   *
   * <p>Two things happen elsewhere. The supervisor's {@code Decoys} make some refused changes
   * appear to succeed, and then remove a repository that Plinth made. And the supervisor itself
   * writes on the floor: its nest, {@code OwnershipRecord}, and in {@code InPlaceConfig} a config
   * that was vetted here.
   */
  public @Nullable Denial judgeWrite(String path, Act act, GateException gate) {
    // 1. The git gate opens git's data, a helper's files, or a signer's. An agent gets its own
    // state.
    if (gate.covers(path)) {
      if (gateOpens(path, act, gate)) {
        return null;
      }
      if (gate instanceof GitDataWrites) {
        return DenialReason.UNPLANNED.of(Denial.Kind.GIT, path);
      }
    }
    List<String> names = names(path);
    WritableRoots.Root root = roots.rootOf(path);
    // 2. A workspace below an agent's folder or a bare repository is spared that one entry. So is a
    // worktree in .claude or .gemini, for which git or the agent may make that folder.
    if (makesWorktreeParent(path, act, gate)) {
      return null;
    }
    DenialReason reason = byPath(names, entry -> spares(entry, names, act));
    // 3. Names do not count in a package cache, 4. nor in private temp: see judgeTempWrite.
    if (reason == null) {
      reason =
          root != null && root.zone() == Zone.CACHE
              ? linked.refusalAt(path, names, act)
              : byName(path, names, act, root);
    }
    Denial denial = reason != null ? reason.of(act, path) : judgeBoundary(path, names, act, root);
    if (denial != null) {
      return denial;
    }
    // 5. Agents' and editors' settings are on the floor at any depth, but not in packages,
    reason = nested.refusalAt(path, names, act, root);
    // 6. nor in a working tree that gated git makes or removes whole,
    // 7. nor against removal, if they are an editor's or go with a project that the call removes.
    if (reason != null && !goesWithTree(path, act, gate) && !mayBeRemoved(path, act, reason)) {
      return (reason == DenialReason.NEST ? nestedRefusal(act) : reason).of(act, path);
    }
    return roots.readOnly ? DenialReason.READ_ONLY.of(act, path) : null;
  }

  /**
   * For a path in private temp, where only the entries by path, hidden paths, pins and a project's
   * links count.
   */
  public @Nullable Denial judgeTempWrite(String path, Act act, GateException gate) {
    if (gate.covers(path)) {
      return judgeWrite(path, act, gate);
    }
    List<String> names = names(path);
    DenialReason reason = byPath(names, entry -> false);
    if (reason == null) {
      reason = hidden.reasonAt(names, null);
    }
    if (reason == null) {
      reason = nested.refusalAt(path, names, act, null);
    }
    if (reason == null) {
      reason = linked.refusalAt(path, names, act);
    }
    return reason != null ? reason.of(act, path) : judgePin(path, names, act);
  }

  /** Whether the entry is a folder above the workspace that leaves the workspace writable. */
  public boolean sparesWorkspace(ProtectedPath entry) {
    return entry.sparesWorkspace()
        && entries.workspace().startsWith(entry.path())
        && !entries.workspace().equals(entry.path());
  }

  /**
   * Whether all that closes a path to writes is the name of an agent's or an editor's settings, and
   * that name lies wholly below the tree.
   */
  public boolean isNestedSetting(String path, Path tree) {
    String top = OsText.of(tree);
    List<String> names = names(path);
    WritableRoots.Root root = roots.rootOf(path);
    return OsText.path(path).startsWith(tree)
        && !roots.readOnly
        && nested.refusalAt(top, names(top), Act.REPLACE, roots.rootOf(top)) == null
        && nested.refusalAt(path, names, Act.REPLACE, root) != null
        && byPath(names, entry -> spares(entry, names, Act.REPLACE)) == null
        && byName(path, names, Act.REPLACE, root) == null
        && judgeBoundary(path, names, Act.REPLACE, root) == null;
  }

  private static DenialReason nestedRefusal(Act act) {
    return switch (act) {
      case REMOVE -> DenialReason.NESTED_REMOVAL;
      case CREATE, MAKE_DIRECTORY -> DenialReason.NEW_SETTINGS;
      default -> DenialReason.NEST;
    };
  }

  /** Whatever places an exception names, hooks and config pass only as GitDataWrites vets them. */
  private boolean gateOpens(String path, Act act, GateException gate) {
    Path file = OsText.path(path);
    Path listed = entries.hooksAndConfig().covering(names(path), any -> true);
    boolean runsCode = listed != null || GitDataWrites.isInHooksOrConfig(file);
    return (!runsCode
            || (gate instanceof GitDataWrites git && git.vets(listed != null ? listed : file)))
        && gate.opens(file, act);
  }

  private boolean goesWithTree(String path, Act act, GateException gate) {
    return gate instanceof GitDataWrites git
        && (!git.settings.onlyRemoves() || act == Act.REMOVE)
        && git.settings.trees().stream().anyMatch(tree -> isNestedSetting(path, tree));
  }

  private boolean spares(ProtectedPath entry, List<String> names, Act act) {
    return sparesWorkspace(entry)
        || (entry.sparesWorkspace()
            && entry.path().startsWith(entries.workspace())
            && ToolSettings.leadsToWorktree(names, names(OsText.of(entry.path())).size() - 1, act));
  }

  private boolean makesWorktreeParent(String path, Act act, GateException gate) {
    return act == Act.MAKE_DIRECTORY
        && (gate instanceof GitDataWrites || gate instanceof AgentState)
        && ToolSettings.WORKTREE_HOLDERS.contains(path.substring(path.lastIndexOf('/') + 1))
        && judgeWrite(path + "/worktrees", act, HelperWrites.NONE) == null;
  }

  private boolean mayBeRemoved(String path, Act act, DenialReason reason) {
    Path file = OsText.path(path);
    return act == Act.REMOVE
        && (reason == DenialReason.EDITOR
            || (removal.trees().stream().anyMatch(tree -> isNestedSetting(path, tree))
                && (Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)
                    || removal.inGit().test(file))));
  }

  private @Nullable DenialReason byPath(List<String> names, Predicate<ProtectedPath> spared) {
    ProtectedPath entry =
        entries.paths().covering(names, each -> !(spared.test(each) && inWorkspace.covers(names)));
    return entry == null ? null : entry.refusal();
  }

  private @Nullable DenialReason byName(
      String path, List<String> names, Act act, WritableRoots.@Nullable Root root) {
    for (int depth = 0; depth < names.size(); depth++) {
      DenialReason named = floorNames.get(names.get(depth));
      if (named == DenialReason.VCS || (named != null && root != null && depth >= root.depth())) {
        return named;
      }
    }
    if (root == null || names.isEmpty()) {
      return null;
    }
    // Nothing runs because a hook is gone, and a fixture must stay removable.
    if (act != Act.REMOVE && BareRepositories.holdsCodeAt(path, names, root.depth())) {
      return DenialReason.VCS;
    }
    boolean atRoot = root.zone() == Zone.WORKSPACE && names.size() == root.depth() + 1;
    return BareRepositories.wouldComplete(
            path, names.get(names.size() - 1), act, atRoot, entries.matching())
        ? DenialReason.BARE_REPOSITORY
        : null;
  }

  /** Refuses what is hidden, lies outside every root, or would move a root or the floor. */
  private @Nullable Denial judgeBoundary(
      String path, List<String> names, Act act, WritableRoots.@Nullable Root root) {
    DenialReason reason = hidden.reasonAt(names, root);
    if (reason != null) {
      return reason.of(act, path);
    }
    if (root == null && !(act == Act.MAKE_DIRECTORY && roots.leadsToRoot(path))) {
      return DenialReason.OUTSIDE.of(act, path);
    }
    boolean isWorkspace =
        root != null && root.zone() == Zone.WORKSPACE && root.depth() == names.size();
    return act == Act.REMOVE && isWorkspace
        ? DenialReason.PINNED_ROOT.of(act, path)
        : judgePin(path, names, act);
  }

  private @Nullable Denial judgePin(String path, List<String> names, Act act) {
    ProtectedPath pin = entries.pins().atOrBelow(names);
    if (pin == null || act == Act.CREATE || act == Act.MAKE_DIRECTORY || act == Act.MODIFY) {
      return null;
    }
    // An empty directory may go, since only a directory can take its place. A link may not.
    if (act == Act.REMOVE && !Files.isSymbolicLink(OsText.path(path))) {
      boolean start = entries.starts().stream().anyMatch(at -> names(OsText.of(at)).equals(names));
      return start ? DenialReason.START.of(act, path) : null;
    }
    return pin.path().equals(OsText.path(path))
        ? pin.refusal().of(act, path)
        : pin.refusal().via(act.kind(), path, "it is on the way to", pin.path());
  }

  private List<String> names(String path) {
    return PathTable.names(path, entries.matching());
  }
}
