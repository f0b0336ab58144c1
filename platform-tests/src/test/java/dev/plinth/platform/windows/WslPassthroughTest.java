package dev.plinth.platform.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.WINDOWS)
@ResourceLock("windows")
class WslPassthroughTest {
  @RegisterExtension static final WindowsHome HOME = new WindowsHome();

  private static final List<String> INSIDE =
      List.of("/usr/bin/env", "PATH=/opt/bin:/usr/bin", "/opt/bin/plinth");

  @BeforeAll
  static void installStandIn() throws IOException {
    FakeWsl.install(HOME.path().resolve("bin"));
  }

  @Test
  void pathsAreTranslatedAndTheRestArrivesIntact() {
    WindowsFolder desk = HOME.project().with("PLINTH_SESSION", "s1").with("WSLENV", "CI");
    String here =
        "/mnt/"
            + Character.toLowerCase(desk.path().toString().charAt(0))
            + desk.path().toString().substring(2).replace('\\', '/');
    String script = "echo \"$HOME\" 'é 漢' * | tr \\\\ x\n--wsl";

    Result result =
        desk.start(
                ProbeProgram.words(
                    WindowsFolder.PLINTH,
                    "run",
                    "--wsl=Debian",
                    "--report",
                    "out\\r.json",
                    "-c",
                    script))
            .finish((byte) 0, (byte) 0xFF, (byte) '\n');

    assertThat(result)
        .isEqualTo(
            new Result(
                42,
                "\0\u00ff\n",
                ProbeProgram.encode(
                    ProbeProgram.words(
                        "Debian",
                        here,
                        "WSLENV=CI:PLINTH_SESSION/u",
                        INSIDE,
                        "run",
                        "--report",
                        here + "/out/r.json",
                        "-c",
                        script))));
  }

  @Test
  void aWorkspaceInsideWslNeedsNoFlag() {
    Result result =
        HOME.project()
            .plinth("run", "--workspace", "\\\\wsl.localhost\\Debian\\srv\\app", "--", "make");

    assertThat(result.err())
        .startsWith("[Debian][%2Fsrv%2Fapp]")
        .endsWith(ProbeProgram.encode(List.of("run", "--workspace", "/srv/app", "--", "make")));
  }

  @ParameterizedTest
  @CsvSource({
    "Old, wsl --set-version Old 2",
    "Bare, Plinth is not installed inside Bare",
    "Missing, (There is no distribution with the supplied name.)"
  })
  void anUnfitDistributionIsExplained(String distribution, String message) {
    Result result =
        HOME.project()
            .with("STAND_IN_IS_OLD", "1")
            .plinth("run", "--wsl=" + distribution, "-c", "true");

    assertThat(result.status()).isEqualTo(125);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(message);
  }
}
