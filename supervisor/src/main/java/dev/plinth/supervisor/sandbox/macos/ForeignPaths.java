package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.sandbox.NetworkRules.Openings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Windows' file rules with paths as macOS writes them: {@code C:\src} is {@code /C:/src}. */
record ForeignPaths(FileRules rules) implements FileRules {
  static String export(Profile profile, FileScope scope, Path home) throws IOException {
    PolicyInputs extras =
        new PolicyInputs(
            posix(OsText.of(scope.workspace())),
            posix(PolicyInputs.openInNest(home)),
            null,
            null,
            null,
            List.of(),
            "plinth");
    return SeatbeltPolicy.write(
        new ForeignPaths(scope),
        new Openings(Set.of(), Set.copyOf(profile.listen()), posix(scope.sockets())),
        extras);
  }

  @Override
  public Zone zoneOf(String path) {
    return rules.zoneOf(windows(path));
  }

  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    return rules.judgeWrite(windows(path), act);
  }

  @Override
  public @Nullable Denial judgeTempWrite(String path, Act act) {
    return rules.judgeTempWrite(windows(path), act);
  }

  @Override
  public @Nullable Denial judgeHardLinked(String path, long device, long inode) {
    return rules.judgeHardLinked(windows(path), device, inode);
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    return rules.judgeRead(windows(path));
  }

  @Override
  public FileLayout layout() {
    FileLayout layout = rules.layout();
    Map<String, String> floor = new LinkedHashMap<>();
    layout.floorPaths().forEach((path, rule) -> floor.put(posix(path), rule));
    return new FileLayout(
        posix(layout.writable()),
        posix(layout.caches()),
        floor,
        layout.floorNames(),
        posix(layout.readable()),
        posix(layout.hidden()),
        layout.hiddenNames(),
        Map.of());
  }

  private static List<String> posix(List<String> paths) {
    return paths.stream().map(ForeignPaths::posix).toList();
  }

  private static String posix(String path) {
    return path.matches("[A-Za-z]:[\\\\/]") ? "/" : "/" + path.replace('\\', '/');
  }

  private static String windows(String path) {
    return path.substring(1).replace('/', '\\');
  }
}
