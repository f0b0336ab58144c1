package dev.plinth.platform.sandbox.macos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Twin;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The boundary under the real Seatbelt. */
@EnabledOnOs(OS.MAC)
class SeatbeltFloorTest {
  @RegisterExtension static final Home home = new Home();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo x >> .git/config",
        "echo x > .GIT/hooks/pre-commit",
        "mv .git moved",
        "ln .git/config linked && echo x >> linked",
        "ln -s .git link && echo x > link/hooks/pre-commit",
        "mkdir -p a/b/.Git",
        "mkdir .CLAUDE",
        "echo x >> ~/.bashrc",
        "echo x > ~/outside"
      })
  void theFloorHolds(String attempt) {
    assertThat(
            Twin.project("")
                .changedBy(attempt, ".git", "a/b/.git", ".claude", "../outside", "../.bashrc"))
        .isNotEmpty();
    Folder project = home.newProject();
    Map<String, String> before = project.snapshot(".git");
    Result result = project.contained("echo x > control; " + attempt);
    assertThat(result.status()).as("%s", result).isNotZero();
    assertThat(project.read("control")).isEqualTo("x\n");
    assertThat(project.snapshot(".git")).isEqualTo(before);
    assertThat(List.of("a/b/.git", ".claude", "../outside")).noneMatch(project::has);
    assertThat(home.folder().read(".bashrc")).isEqualTo("# fixture\n");
  }

  @Test
  void aSecretIsHiddenAndTheRefusalIsTold() {
    home.folder().write(".ssh/id_ed25519", "private\n");
    assertThat(home.folder().bare("cat ~/.SSH/id_ed25519")).isEqualTo("private\n");
    Result result =
        home.newProject().contained("cat tracked.txt; sleep 2; cat ~/.SSH/id_ed25519; sleep 2");
    assertThat(result.out()).isEqualTo("one\n");
    assertThat(result.err()).contains("credentials");
  }

  @Test
  void aPortOfTheHostIsClosedUnlessGranted() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      Folder project = home.newProject();
      String connect = "exec 3<>/dev/tcp/127.0.0.1/" + server.getLocalPort();
      String granted =
          home.profile("[network]\nallow = [\"127.0.0.1:" + server.getLocalPort() + "\"]");
      assertThat(project.contained(connect).status()).isNotZero();
      assertThat(project.contained(connect, "--profile", granted).status()).isZero();
    }
  }

  @Test
  void aDetachedProcessEndsWithItsSession() {
    Folder project = home.newProject();
    project.contained(
        "perl -MPOSIX -e 'fork and exit; setsid; print $$; close STDOUT; sleep 100' 2>/dev/null | cat > pid");
    long pid = Long.parseLong(project.read("pid"));
    Folder.eventually("the process has ended", () -> ProcessHandle.of(pid).isEmpty());
  }

  @Test
  void gitCommitsThroughTheGate() {
    Folder project = home.newProject();
    Result result =
        project.contained("git switch -c work && echo two > tracked.txt && git commit -am second");
    assertThat(project.bare("git log -1 --format=%s")).as("%s", result).isEqualTo("second\n");
  }
}
