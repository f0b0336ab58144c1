package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.features.CallSetup;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What a path is to the commands of one call. */
record CallPaths(CallSetup call) {

  /** Whether the floor protects repositories here, so that git needs the gate. */
  boolean isGuarded(Path path) {
    Zone zone = call.files().zoneOf(OsText.of(path));
    return zone == Zone.WORKSPACE || zone == Zone.GRANTED;
  }

  boolean isWritable(Path path) {
    return call.files().judgeWrite(OsText.of(path), Act.MODIFY) == null;
  }

  boolean isTemp(Path path) {
    String own = call.environment().getOrDefault("TMPDIR", "/tmp");
    Path home = OsText.path(call.environment().getOrDefault("HOME", "/nonexistent"));
    return !isGuarded(path)
        && (path.startsWith(OsText.path(own)) || TempFolders.contain(OsText.of(path)))
        && !(path.startsWith(home) && home.getNameCount() > 1);
  }

  /** Whether a command could decide what is found at the path, directly or through a link. */
  boolean isCommandControlled(Path path) {
    return Stream.of(path.normalize(), LinkResolver.resolve(path))
        .anyMatch(it -> isWritable(it) || isTemp(it));
  }
}
