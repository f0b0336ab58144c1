package dev.plinth.profiles.paths;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.files.ScopeFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class WindowsDrivesTest extends ScopeFixture {
  private MountTable mounts(String type) {
    return new MountTable(
        "90 80 0:70 / " + path("c") + " rw - " + type + " C:\\134 rw,aname=drvfs\n");
  }

  @Test
  void thePersonsWindowsFolderIsAHome() throws IOException {
    for (String user : List.of("me", "Default")) {
      Files.createDirectories(path("c/Users/" + user + "/AppData/Roaming"));
    }
    FilesystemSnapshot snapshot =
        new FilesystemSnapshot(
            new Surroundings(home, workspace, Map.of("CODEX_HOME", "/elsewhere")));
    Path me = path("c/Users/me");
    assertThat(new WindowsDrives(mounts("9p")).profiles(snapshot)).containsExactly(me);
    assertThat(new WindowsDrives(mounts("ext4")).profiles(snapshot)).isEmpty();
    PathTemplates places = PathTemplates.inWindowsProfile(snapshot, me);
    assertThat(places.findEvery("$CODEX_HOME/auth.json"))
        .containsExactly(me.resolve(".codex/auth.json"));
    assertThat(places.findEvery("$APPDATA/gcloud"))
        .containsExactly(me.resolve("AppData/Roaming/gcloud"));
  }

  @Test
  void aNameThatResolvesAndIsNotListedIsAShortOne() throws IOException {
    write("c/p/NOTES~1.TXT", "");
    List<String> aliases = List.of("CLAUDE~1", "MCP~1.JSO", "git~2");
    WindowsDrives drives =
        new WindowsDrives(
            mounts("9p"),
            path -> Files.exists(path) || aliases.contains(path.getFileName().toString()));
    assertThat(List.of("c/p/CLAUDE~1/settings.json", "c/p/MCP~1.JSO", "c/p/git~2/config"))
        .allMatch(name -> drives.hasShortName(path(name).toString()));
    assertThat(List.of("c/p/NOTES~1.TXT", "c/p/NEW~1", "c/p/a.c~", "linux/CLAUDE~1"))
        .noneMatch(name -> drives.hasShortName(path(name).toString()));
  }
}
