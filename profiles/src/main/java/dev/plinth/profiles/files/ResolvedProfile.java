package dev.plinth.profiles.files;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.FloorLists;
import dev.plinth.profiles.floor.FloorPaths;
import dev.plinth.profiles.floor.GitLocations;
import dev.plinth.profiles.floor.ProtectedPath;
import dev.plinth.profiles.floor.ProtectedPaths;
import dev.plinth.profiles.floor.SearchPath;
import dev.plinth.profiles.floor.WritableRoots.Root;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.MountTable;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTemplates;
import dev.plinth.profiles.paths.WindowsDrives;
import dev.plinth.profiles.secrets.RepositoryConfigs;
import dev.plinth.profiles.secrets.SecretFiles;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a profile makes of one home and workspace. Every command's {@link FileRules} shares it. */
final class ResolvedProfile {
  /** What every program needs to start, also when a profile limits reads. */
  private static final List<String> SYSTEM =
      PathTemplates.words(
          """
          /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /dev /proc /sys /nix /gnu /snap
          /run/current-system /run/systemd/resolve /var/lib/ca-certificates /System /Library
          /Applications /var/db /var/select $SystemRoot $ProgramFiles $JAVA_HOME $PATH
          """);

  /**
   * What a session or a call adds to its profile.
   *
   * @param starts where agents were started
   * @param grants further writable paths, resolved
   * @param inGit whether git tracks a file and has its content
   */
  record Additions(List<Path> starts, List<Path> grants, Predicate<Path> inGit) {
    static final Additions NONE = new Additions(List.of(), List.of(), file -> false);
  }

  final FilesystemSnapshot snapshot;
  final Path distribution;
  final Additions additions;
  final List<Path> starts;
  final SearchPath searchPath;
  final WindowsDrives drives;
  final Profile profile;
  final Path home;
  final Path nest;
  final Path workspace;
  final NameMatching matching;
  final ProtectedPaths guards;
  final List<Root> roots = new ArrayList<>();

  /** The folders whose own transcripts lie beside files that commands need. */
  final List<Path> ownProjects = new ArrayList<>();

  final Set<String> floorNames = new LinkedHashSet<>(FloorLists.VCS_NAMES);
  final List<String> hiddenNames = new ArrayList<>();
  final Map<Path, String> substitutes = new LinkedHashMap<>();

  /** Every file that gets a substitute once it holds a secret. */
  final Map<Path, SecretFiles.Cleaner> filtered = new LinkedHashMap<>();

  /** The files with a substitute that git could stage. */
  final Set<Path> filteredInProject = new LinkedHashSet<>();

  final List<Path> unhidden;
  final List<Path> onApproval;
  final List<Path> sockets;
  final List<Path> instructions = new ArrayList<>();

  /** What commands may read of the nest. */
  final List<Path> openInNest = new ArrayList<>();

  /** Where reads are allowed besides the roots; empty if they are not limited. */
  final List<Path> readable = new ArrayList<>();

  final @Nullable Path privateCaches;
  final Map<String, String> toolSettings;

  /** One instance, since it is part of the key under which a sandbox remembers its set-up. */
  final FilteredFiles.Filter filter = this::withoutSecrets;

  private final PathTemplates places;
  private final MountTable mounts;
  private final List<Path> writable;

  /** Hidden under this name only: a runner mounts them elsewhere for the step to use. */
  private final Set<Path> hiddenHereOnly = new LinkedHashSet<>();

  ResolvedProfile(Profile profile, Surroundings where, Path distribution, Additions additions) {
    this.profile = profile;
    this.distribution = distribution;
    this.additions = additions;
    snapshot = new FilesystemSnapshot(where);
    places = new PathTemplates(snapshot);
    guards = new ProtectedPaths(snapshot);
    home = snapshot.resolve(where.home()).target();
    workspace = snapshot.resolve(where.workspace()).target();
    if (workspace.getParent() == null) {
      throw new PlinthException(
          "the workspace would be the whole filesystem. Change to the project's folder, or name it"
              + " with --workspace.");
    }
    GitLocations git = new GitLocations(snapshot, workspace);
    List<Path> binary = FloorPaths.binary(distribution);
    FloorPaths byPath = new FloorPaths(snapshot, guards);
    byPath.collect(profile, workspace, git, binary);
    additions.starts().forEach(start -> byPath.protectStart(start, workspace));
    starts = additions.starts().stream().map(start -> snapshot.resolve(start).target()).toList();
    profile.texts(Key.FLOOR).stream().filter(PathTemplates::isName).forEach(floorNames::add);
    nest = snapshot.resolve(home.resolve(".plinth")).target();
    mounts = new MountTable(snapshot.mounts());
    drives = new WindowsDrives(mounts);
    List<Path> windowsProfiles = new ArrayList<>(drives.profiles(snapshot));
    windowsProfiles.remove(home);
    RepositoryConfigs.Found others =
        snapshot.follow(RepositoryConfigs.around(home, workspace)::find);
    collectHidden(git, byPath.projects(), others.withSecrets());
    windowsProfiles.forEach(this::hideInWindowsProfile);
    privateCaches = collectRoots();
    for (Path config : others.namingCode()) {
      // A cache may lie in the workspace, and there a command can write any config.
      if (!git.configs.contains(config)
          && roots.stream()
              .noneMatch(at -> at.zone() == Zone.CACHE && config.startsWith(at.path()))) {
        byPath.protectNamedBy(config);
      }
    }
    writable = Stream.concat(roots.stream().map(Root::path), additions.grants().stream()).toList();
    searchPath = new SearchPath(snapshot, guards, workspace);
    searchPath.protect(
        writable, Stream.concat(Stream.of(workspace), starts.stream()).toList(), mounts);
    guardSecondMounts(guards);
    filterSecondMounts();
    toolSettings = Caches.settings(snapshot, workspace, privateCaches);
    unhidden = resolved(profile.texts(Key.UNHIDE));
    onApproval = resolved(profile.texts(Key.LEND_PATHS));
    sockets = resolved(profile.texts(Key.SOCKETS));
    instructions.addAll(resolved(FloorLists.INSTRUCTIONS));
    FloorLists.INSTRUCTIONS.forEach(name -> instructions.add(workspace.resolve(name)));
    if (!profile.texts(Key.READ).isEmpty()) {
      collectReadable(git, binary);
    }
    matching = windowsProfiles.isEmpty() ? matchingOf(roots) : NameMatching.FOLDED;
    refuseBlindSpots(guards, snapshot);
  }

  /** Where an entry of a profile or the catalogue leads, without adding to what is watched. */
  List<Path> locate(Collection<String> entries) {
    FilesystemSnapshot once = new FilesystemSnapshot(snapshot.where());
    List<Path> paths = new ArrayList<>();
    for (String entry : entries) {
      new PathTemplates(once)
          .findEvery(entry)
          .forEach(path -> paths.add(once.resolve(path).target()));
    }
    return paths;
  }

  private void collectHidden(GitLocations git, Set<Path> projects, Set<Path> otherConfigs) {
    guards.hide(nest, DenialReason.HIDDEN);
    Stream.of("scratch", "config.toml", "profiles").map(nest::resolve).forEach(openInNest::add);
    SecretFiles secrets = secretsOf(snapshot.where().home(), places);
    secrets.hidden().forEach(path -> guards.hide(path, DenialReason.SECRET));
    ownProjects.addAll(List.of(workspace, snapshot.where().workspace()));
    git.directories.forEach(directory -> ownProjects.add(directory.resolveSibling("")));
    for (Setting setting : profile.settings(Key.HIDE)) {
      String entry = (String) setting.value();
      boolean builtIn = setting.isBuiltIn();
      if (entry.equals(RunnerTemp.ENTRY)) {
        new RunnerTemp(snapshot, profile)
            .hiddenEntries(git.configs)
            .forEach(
                path -> {
                  guards.hide(path, DenialReason.HIDDEN);
                  hiddenHereOnly.add(path);
                });
      } else if (!PathTemplates.isName(entry)) {
        places
            .findMatches(entry)
            .forEach(
                path -> guards.hide(path, builtIn ? DenialReason.SECRET : DenialReason.HIDDEN));
      } else if (!builtIn || !profile.texts(Key.UNHIDE).contains(entry)) {
        hiddenNames.add(entry);
        // The name at the root may be a link to a file that is called something else.
        if (!Glob.hasWildcard(entry)) {
          places.findEvery(entry).stream()
              .filter(
                  path ->
                      !snapshot
                          .resolve(path)
                          .target()
                          .equals(workspace.resolve(OsText.path(entry))))
              .forEach(path -> guards.hide(path, DenialReason.HIDDEN));
        }
      }
    }
    Set<Path> gitConfigs = new LinkedHashSet<>(git.configs);
    gitConfigs.addAll(otherConfigs);
    filter(secrets.filtered(gitConfigs, projects), gitConfigs);
  }

  private SecretFiles secretsOf(Path owner, PathTemplates templates) {
    return new SecretFiles(
        profile,
        owner,
        snapshot.where().workspace(),
        new SecretFiles.Disk(
            templates::findMatches,
            snapshot::read,
            (folder, wanted) -> snapshot.matchesIn(snapshot.resolve(folder).target(), wanted)));
  }

  /** From inside WSL, the person's Windows folder is a second home. */
  private void hideInWindowsProfile(Path folder) {
    SecretFiles secrets = secretsOf(folder, PathTemplates.inWindowsProfile(snapshot, folder));
    Stream.concat(
            secrets.hidden().stream(),
            Stream.of(".plinth", ".claude/projects", ".gemini/tmp").map(folder::resolve))
        .filter(path -> path.startsWith(folder))
        .forEach(path -> guards.hide(path, DenialReason.SECRET));
    Set<Path> gitConfigs = Set.of(folder.resolve(".gitconfig"));
    filter(secrets.filtered(gitConfigs, List.of()), gitConfigs);
  }

  private void filter(Map<Path, SecretFiles.Cleaner> files, Set<Path> gitConfigs) {
    for (Map.Entry<Path, SecretFiles.Cleaner> entry : files.entrySet()) {
      Path file = entry.getKey();
      Path target = snapshot.resolve(file).target();
      filtered.putIfAbsent(target, entry.getValue());
      Optional<String> clean =
          snapshot.read(file).flatMap(text -> withoutSecrets(OsText.of(target), text));
      boolean inProject =
          target.startsWith(workspace) && !OsText.of(target).contains(".git" + File.separator);
      // What git holds can be read from git, and a copy would look like a change to it.
      if (clean.isPresent() && inProject && snapshot.follow(() -> additions.inGit().test(target))) {
        filtered.remove(target);
      } else if (clean.isPresent()) {
        guards.hide(file, DenialReason.SECRET);
        substitutes.put(target, clean.get());
        if (inProject && !gitConfigs.contains(file)) {
          filteredInProject.add(target);
        }
      }
    }
  }

  /** Any thread may ask, about any of the {@link #filtered} files. */
  private Optional<String> withoutSecrets(String path, String text) {
    return Objects.requireNonNull(filtered.get(OsText.path(path)), path).withoutSecrets(text);
  }

  private @Nullable Path collectRoots() {
    guards.pin(snapshot.where().workspace(), DenialReason.PINNED_ROOT);
    roots.add(new Root(workspace, Zone.WORKSPACE));
    for (String entry : profile.texts(Key.WRITE)) {
      Path listed = places.find(entry);
      if (listed != null) {
        addRoot(listed, Zone.GRANTED);
      }
    }
    for (Path cache : Caches.shared(snapshot)) {
      if (profile.privateCaches() && !Caches.isUnmovable(cache)) {
        guards.pin(cache, DenialReason.PINNED_ROOT);
      } else {
        addRoot(cache, Zone.CACHE);
      }
    }
    Path parent = guards.pin(Caches.privateParent(home), DenialReason.PINNED_ROOT).target();
    if (!profile.privateCaches()) {
      return null;
    }
    // Taken as it is named: a link planted there must not become a root.
    Path own = parent.resolve(Caches.privateName(workspace));
    guards.pins.add(new ProtectedPath(own, DenialReason.PINNED_ROOT, own, false));
    roots.add(new Root(own, Zone.CACHE));
    return own;
  }

  /** What is protected under one name is protected under each that a mount gives it. */
  void guardSecondMounts(ProtectedPaths paths) {
    for (ProtectedPath entry : List.copyOf(paths.floor)) {
      for (Path alias : mounts.aliases(entry.path())) {
        boolean spared = entry.sparesWorkspace() && alias.equals(workspace);
        if (!spared
            && writable.stream()
                .anyMatch(root -> alias.startsWith(root) || root.startsWith(alias))) {
          ProtectedPath second = entry.at(alias);
          paths.floor.add(second);
          paths.pins.add(second);
        }
      }
    }
    for (ProtectedPath entry : List.copyOf(paths.hidden)) {
      for (Path alias : aliasesToHide(entry.path())) {
        paths.hidden.add(entry.at(alias));
        paths.pins.add(entry.at(alias));
      }
    }
  }

  private void filterSecondMounts() {
    new LinkedHashMap<>(substitutes)
        .forEach(
            (file, substitute) -> {
              for (Path alias : aliasesToHide(file)) {
                substitutes.put(alias, substitute);
                filtered.put(alias, filtered.getOrDefault(file, text -> Optional.of(substitute)));
              }
            });
  }

  private Set<Path> aliasesToHide(Path path) {
    Set<Path> aliases = hiddenHereOnly.contains(path) ? new HashSet<>() : mounts.aliases(path);
    // Hiding a disk does not hide the home or the project that is mounted from it.
    aliases.removeIf(alias -> home.startsWith(alias) || workspace.startsWith(alias));
    return aliases;
  }

  private void addRoot(Path listed, Zone zone) {
    LinkResolver.Route route = snapshot.resolve(listed);
    Path target = route.target();
    if (target.getParent() == null && zone == Zone.GRANTED) {
      throw new PlinthException(
          "filesystem.write grants the whole filesystem. Name the folders that are needed.");
    }
    boolean tooWide =
        zone == Zone.CACHE && (home.startsWith(target) || workspace.startsWith(target));
    boolean redundant = zone == Zone.GRANTED && target.startsWith(workspace);
    if (!tooWide && !steeredByProject(route)) {
      if (!redundant || !route.links().isEmpty()) {
        guards.pin(listed, DenialReason.PINNED_ROOT);
      }
      if (!redundant) {
        roots.add(new Root(target, zone));
      }
    }
  }

  /** A link in the workspace is the project's word, or a command's, and not the person's. */
  private boolean steeredByProject(LinkResolver.Route route) {
    return !home.startsWith(workspace)
        && route.links().stream().anyMatch(link -> link.startsWith(workspace));
  }

  private void collectReadable(GitLocations git, List<Path> binary) {
    List<Path> listed = new ArrayList<>(binary);
    Stream.of(git.directories, git.configs, git.hooks, openInNest).forEach(listed::addAll);
    for (String entry : SYSTEM) {
      places.findEvery(entry).stream().filter(path -> !home.startsWith(path)).forEach(listed::add);
    }
    profile.texts(Key.READ).forEach(entry -> listed.addAll(places.findEvery(entry)));
    listed.stream()
        .map(snapshot::resolve)
        .filter(route -> !steeredByProject(route))
        .map(LinkResolver.Route::target)
        .distinct()
        .forEach(readable::add);
  }

  private List<Path> resolved(List<String> entries) {
    List<Path> paths = new ArrayList<>();
    for (String entry : entries) {
      for (Path listed : places.findEvery(entry)) {
        LinkResolver.Route route = snapshot.resolve(listed);
        if (!steeredByProject(route) || route.target().startsWith(workspace)) {
          paths.add(route.target());
        }
      }
    }
    return paths;
  }

  private static NameMatching matchingOf(List<Root> roots) {
    for (Root root : roots) {
      if (root.zone() != Zone.CACHE && NameMatching.at(root.path()) == NameMatching.FOLDED) {
        return NameMatching.FOLDED;
      }
    }
    return NameMatching.EXACT;
  }

  void refuseBlindSpots(ProtectedPaths paths, FilesystemSnapshot seen) {
    for (ProtectedPath entry : paths.hidden) {
      if (workspace.startsWith(entry.path())
          && !(entry.refusal() == DenialReason.SECRET
              && unhidden.stream().anyMatch(entry.path()::startsWith))) {
        throw new PlinthException(
            "the workspace lies in %s, which is hidden from commands. Work in another folder; to limit reads to the workspace, use filesystem.read and not filesystem.hide."
                .formatted(OsText.of(entry.path())));
      }
    }
    // A command could close a folder of its own to hide the links in it from the next snapshot.
    for (Path closed : seen.forbidden()) {
      if (roots.stream().anyMatch(root -> closed.startsWith(root.path()))
          && snapshot.isOwn(closed)) {
        throw new PlinthException(
            "cannot look into %s to protect what it holds. Give it back its permissions with chmod u+rx."
                .formatted(OsText.of(closed)));
      }
    }
  }
}
