package dev.plinth.platform.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code plinth serve}, driven from Python. */
class ServeTest {
  @RegisterExtension static final Home HOME = new Home();

  @BeforeAll
  static void installCases() {
    HOME.folder().install("serve_cases.py");
  }

  @ParameterizedTest
  @ValueSource(strings = {"streams", "endings", "approvals", "plans", "limits", "malformed"})
  void itKeepsToTheProtocol(String name) {
    Result result =
        HOME.newProject().exec(List.of("python3", "../serve_cases.py", Folder.PLINTH, name));
    assertThat(result.status()).as(result.err()).isZero();
  }

  @Test
  void theManualsClientRunsWhatThePersonAllows() throws IOException {
    Path client = Home.CHECKOUT.resolve("docs/examples/client.py");
    assertThat(Home.CHECKOUT.resolve("docs/serve.md")).content().contains(Files.readString(client));
    Folder project =
        HOME.newProject()
            .with("CLIENT", client.toString())
            .with("PATH", Home.DISTRIBUTION + "/bin:" + HOME.folder().environment().get("PATH"));
    String script = "echo %s | python3 \"$CLIENT\" 'echo hi | tee made' || echo $?";

    assertThat(project.bare(script.formatted("n"))).isEqualTo("126\n");
    assertThat(project.has("made")).isFalse();
    assertThat(project.bare(script.formatted("y"))).isEqualTo("hi\n");
    assertThat(project.read("made")).isEqualTo("hi\n");
  }
}
