package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.features.Launcher;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a path is to the commands of one call. */
public record CallPaths(FileRules files, Launcher launcher) {

  /** Whether the floor protects repositories here, so that git needs the gate. */
  public boolean isGuarded(Path path) {
    Zone zone = files.zoneOf(OsText.of(path));
    return zone == Zone.WORKSPACE || zone == Zone.GRANTED;
  }

  public boolean isWritable(Path path) {
    return files.judgeWrite(OsText.of(path), Act.MODIFY) == null;
  }

  public boolean isTemp(Path path) {
    String own = launcher.environment().getOrDefault("TMPDIR", "/tmp");
    Path home = OsText.path(launcher.environment().getOrDefault("HOME", "/nonexistent"));
    return !isGuarded(path)
        && (path.startsWith(OsText.path(own)) || TempFolders.contain(OsText.of(path)))
        && !(path.startsWith(home) && home.getNameCount() > 1);
  }

  /** Whether a command could decide what is found at the path, directly or through a link. */
  public boolean isCommandControlled(Path path) {
    return Stream.of(path.normalize(), LinkResolver.resolve(path))
        .anyMatch(it -> isWritable(it) || isTemp(it));
  }

  /** A PATH without the folders that commands control. */
  public String beyondCommands(String searchPath) {
    return Stream.of(searchPath.split(":", -1))
        .filter(it -> it.startsWith("/") && !isCommandControlled(OsText.path(it + "/program")))
        .collect(Collectors.joining(":"));
  }

  /** Refuses a place for a working tree where commands cannot write or the floor does not watch. */
  public void requireWorkTreePlace(Path root) {
    if (!isGuarded(root) || !isWritable(root.resolve("file"))) {
      throw new GitDenied(
          "git.place",
          OsText.of(root) + " is not a writable part of the workspace",
          "Choose a directory in the workspace, or use git clone for a copy in temp.");
    }
  }
}
