package dev.plinth.profiles.floor;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects the by-path entries of the floor. */
public final class FloorPaths {
  private final FilesystemSnapshot snapshot;
  private final PathTemplates places;
  private final ProtectedPaths guards;
  private final Set<Path> projects = new LinkedHashSet<>();

  public FloorPaths(FilesystemSnapshot snapshot, ProtectedPaths guards) {
    this.snapshot = snapshot;
    this.guards = guards;
    places = new PathTemplates(snapshot);
  }

  /** The distribution, its JVM, and the script that launches it if it lies in a checkout. */
  public static List<Path> binary(Path distribution) {
    List<Path> paths =
        new ArrayList<>(List.of(distribution, OsText.path(System.getProperty("java.home"))));
    if (distribution.endsWith("supervisor/target/plinth")) {
      Path checkout = distribution.resolve("../../..").normalize();
      // Each of these runs uncontained, before Plinth does.
      List.of("plinth", "plinth.cmd", "action.yml", ".github/action")
          .forEach(name -> paths.add(checkout.resolve(name)));
    }
    return paths;
  }

  public void collect(Profile profile, Path workspace, GitLocations git, List<Path> binary) {
    for (Path base : List.of(snapshot.where().home(), workspace)) {
      FloorLists.NESTS.forEach(
          name -> guards.protect(base.resolve(name), DenialReason.NEST, false));
      protectAgentsIn(base);
    }
    protectEditorsIn(workspace);
    LinkedSettings below = new LinkedSettings(workspace);
    projects.add(workspace);
    projects.addAll(below.projects);
    for (Path link : below.links) {
      Path target = snapshot.resolve(link).target();
      if (!link.startsWith(target)) {
        guards.protect(target, DenialReason.NEST, true);
      }
    }
    protect(FloorLists.AGENTS_ELSEWHERE, DenialReason.NEST, true);
    protect(FloorLists.IN_CACHES, DenialReason.TOOL, false);
    protect(FloorLists.POLICY, DenialReason.NEST, false);
    profile.files().forEach(file -> guards.protect(file, DenialReason.NEST, false));
    binary.forEach(path -> guards.protect(path, DenialReason.BINARY, false));
    collectVersionControl(workspace, git);
    protect(FloorLists.STARTUP, DenialReason.STARTUP, false);
    for (String entry : profile.texts(Key.FLOOR)) {
      places.findMatches(entry).forEach(path -> guards.protect(path, DenialReason.PROFILE, false));
    }
  }

  /** Keeps an agent's folder in place, and protects what it loads from there and above. */
  public void protectStart(Path start, Path workspace) {
    Path folder = guards.pin(start, DenialReason.START).target();
    for (Path at = folder; at != null && at.startsWith(workspace); at = at.getParent()) {
      if (!at.equals(workspace)) {
        protectAgentsIn(at);
        projects.add(at);
      }
    }
  }

  /** The folders of the workspace that are known to hold settings, or to be loaded from. */
  public Set<Path> projects() {
    return projects;
  }

  /** By path as well as by name, since one of them may be a link or have another hard link. */
  private void protectAgentsIn(Path folder) {
    for (List<String> names : List.of(ToolSettings.AGENT_FOLDERS, ToolSettings.AGENT_FILES)) {
      names.forEach(name -> guards.protect(folder.resolve(name), DenialReason.NEST, true));
    }
  }

  private void protectEditorsIn(Path folder) {
    ToolSettings.EDITOR_FILES.forEach(
        name -> guards.protect(folder.resolve(name), DenialReason.EDITOR, false));
  }

  private void collectVersionControl(Path workspace, GitLocations git) {
    // By path as well as by name, since one of them may be a link.
    FloorLists.VCS_NAMES.forEach(
        name -> guards.protect(workspace.resolve(name), DenialReason.VCS, false));
    for (Path directory : git.directories) {
      // People keep worktrees inside a bare repository, though not inside its data.
      guards.protect(directory, DenialReason.VCS, true);
      if (workspace.startsWith(snapshot.resolve(directory).target())) {
        for (String data : List.of("hooks", "info", "objects", "refs", "worktrees", "modules")) {
          guards.protect(directory.resolve(data), DenialReason.VCS, false);
        }
      }
    }
    List<Path> code = new ArrayList<>(git.configs);
    code.addAll(git.hooks);
    FloorLists.VCS_SETTINGS.forEach(entry -> code.addAll(places.findEvery(entry)));
    code.forEach(this::protectCode);
  }

  /** Protects what the config of a repository in the workspace names, such as its hooks. */
  public void protectNamedBy(Path config) {
    GitLocations.namedBy(config, snapshot).forEach(this::protectCode);
  }

  private void protectCode(Path path) {
    guards.protect(path, DenialReason.VCS, false);
    guards.hooksAndConfig.add(snapshot.resolve(path).target());
  }

  private void protect(List<String> entries, DenialReason refusal, boolean sparesWorkspace) {
    for (String entry : entries) {
      places.findEvery(entry).forEach(path -> guards.protect(path, refusal, sparesWorkspace));
    }
  }
}
