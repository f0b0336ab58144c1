package dev.plinth.profiles.files;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Collects the by-path entries of the floor. */
final class Floor {
  private final Survey survey;
  private final Places places;
  private final Guards guards;

  Floor(Survey survey, Guards guards) {
    this.survey = survey;
    this.guards = guards;
    places = new Places(survey);
  }

  /** The distribution, its JVM, and the script that launches it if it lies in a checkout. */
  static List<Path> binary(Path distribution) {
    List<Path> paths =
        new ArrayList<>(List.of(distribution, OsText.path(System.getProperty("java.home"))));
    if (distribution.endsWith("supervisor/target/plinth")) {
      Path checkout = distribution.resolve("../../..").normalize();
      paths.add(checkout.resolve("plinth"));
      paths.add(checkout.resolve("plinth.cmd"));
    }
    return paths;
  }

  void collect(Profile profile, Path workspace, GitPlaces git, List<Path> binary) {
    for (Path base : List.of(survey.where().home(), workspace)) {
      FloorLists.NESTS.forEach(name -> guards.protect(base.resolve(name), Refusal.NEST, false));
      protectAgentsIn(base);
    }
    protectEditorsIn(workspace);
    for (Path link : LinkedSettings.below(workspace)) {
      Path target = survey.resolve(link).target();
      if (!link.startsWith(target)) {
        guards.protect(target, Refusal.NEST, true);
      }
    }
    protect(FloorLists.AGENTS_ELSEWHERE, Refusal.NEST, true);
    protect(FloorLists.POLICY, Refusal.NEST, false);
    profile.files().forEach(file -> guards.protect(file, Refusal.NEST, false));
    binary.forEach(path -> guards.protect(path, Refusal.BINARY, false));
    collectVersionControl(workspace, git);
    protect(FloorLists.STARTUP, Refusal.STARTUP, false);
    for (String entry : profile.texts(Key.FLOOR)) {
      places.findMatches(entry).forEach(path -> guards.protect(path, Refusal.PROFILE, false));
    }
  }

  /** Keeps an agent's folder in place, and protects what it loads from there and above. */
  void protectStart(Path start, Path workspace) {
    Path folder = guards.pin(start, Refusal.START).target();
    for (Path at = folder; at != null && at.startsWith(workspace); at = at.getParent()) {
      if (!at.equals(workspace)) {
        protectAgentsIn(at);
      }
    }
  }

  /** By path as well as by name, since one of them may be a link or have another hard link. */
  private void protectAgentsIn(Path folder) {
    for (List<String> names : List.of(ToolSettings.AGENT_FOLDERS, ToolSettings.AGENT_FILES)) {
      names.forEach(name -> guards.protect(folder.resolve(name), Refusal.NEST, true));
    }
  }

  private void protectEditorsIn(Path folder) {
    ToolSettings.EDITOR_FILES.forEach(
        name -> guards.protect(folder.resolve(name), Refusal.EDITOR, false));
  }

  private void collectVersionControl(Path workspace, GitPlaces git) {
    // By path as well as by name, since one of them may be a link.
    FloorLists.VCS_NAMES.forEach(
        name -> guards.protect(workspace.resolve(name), Refusal.VCS, false));
    for (Path directory : git.directories) {
      // People keep worktrees inside a bare repository, though not inside its data.
      guards.protect(directory, Refusal.VCS, true);
      if (workspace.startsWith(survey.resolve(directory).target())) {
        for (String data : List.of("hooks", "info", "objects", "refs", "worktrees", "modules")) {
          guards.protect(directory.resolve(data), Refusal.VCS, false);
        }
      }
    }
    git.configs.forEach(file -> guards.protect(file, Refusal.VCS, false));
    git.hooks.forEach(folder -> guards.protect(folder, Refusal.VCS, false));
    protect(FloorLists.VCS_SETTINGS, Refusal.VCS, false);
  }

  private void protect(List<String> entries, Refusal refusal, boolean sparesWorkspace) {
    for (String entry : entries) {
      places.findEvery(entry).forEach(path -> guards.protect(path, refusal, sparesWorkspace));
    }
  }
}
