package dev.plinth.platform.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checkout's {@code plinth} script, in a small checkout whose Maven is a fake. */
@Tag("once")
class LaunchScriptTest {
  private static final String MAVEN =
      """
      #!/bin/sh
      PATH=/usr/bin:/bin
      echo built >> builds; sleep 1
      [ ! -e broken ] || { echo 'Main.java: error'; exit 1; }
      mkdir -p supervisor/target/plinth/bin; cd supervisor/target/plinth/bin
      printf '#!/bin/sh\\necho "ran $*"\\n' > new; chmod +x new; mv new plinth
      """;

  private final Home home = new Home();
  private final Folder checkout = home.folder().in("a checkout");

  @BeforeEach
  void layOut() throws IOException {
    checkout.write("plinth", Files.readString(Home.CHECKOUT.resolve("plinth")));
    checkout.write("supervisor/src/main/Main.java", "");
    checkout.write("tools/mvn", MAVEN);
    checkout.write("tools/cc", "#!/bin/sh\n");
    checkout.write("tools/javac", "#!/bin/sh\necho javac 17.0.1\n");
    checkout.bare("chmod +x plinth tools/*");
  }

  @AfterEach
  void removeHome() {
    home.close();
  }

  @ParameterizedTest
  @CsvSource({"javac,a JDK", "mvn,Maven", "cc,a C compiler"})
  void aMissingToolGetsOneLine(String tool, String name) {
    checkout.bare("rm tools/" + tool);
    Result result = launch("./plinth --version");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).hasLineCount(1).contains("needs " + name, "Install");
  }

  @Test
  void tenAtOnceBuildOnceEvenAfterAKilledBuild() {
    checkout.bare("mkdir supervisor/target; ln -s $(sh -c 'echo $$') supervisor/target/build.lock");
    Result result = launch("for i in 0 1 2 3 4 5 6 7 8 9; do ./plinth a 'b c' & done; wait");
    assertThat(result.out()).isEqualTo("ran a b c\n".repeat(10));
    assertThat(checkout.read("builds")).hasLineCount(1);
  }

  @Test
  void aStaleBuildIsReportedAndRebuiltOnlyOnRequest() {
    checkout.bare("ln -s 'a checkout/plinth' ../link");
    launch("../link");
    assertThat(launch("../link x")).isEqualTo(new Result(0, "ran x\n", ""));
    checkout.bare("touch -t 200001010000 supervisor/target/plinth/bin/plinth");
    Result stale = launch("./plinth x");
    assertThat(stale.out()).isEqualTo("ran x\n");
    assertThat(stale.err()).hasLineCount(1).contains("--rebuild");
    assertThat(checkout.read("builds")).hasLineCount(1);

    assertThat(launch("./plinth --rebuild").status()).isZero();
    assertThat(launch("./plinth x")).isEqualTo(new Result(0, "ran x\n", ""));
  }

  @Test
  void aFailedBuildShowsItsCause() {
    checkout.write("broken", "");
    Result result = launch("./plinth x");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("Main.java: error", "the build failed");
  }

  private Result launch(String script) {
    return checkout.exec(List.of("sh", "-c", "unset JAVA_HOME; PATH=$PWD/tools; " + script));
  }
}
