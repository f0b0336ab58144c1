package dev.plinth.supervisor.agents.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.supervisor.base.Distribution;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsSetupTest {
  private final HookSetup setup =
      new SettingsSetup(Agent.GEMINI, new ShellText(new Distribution(Path.of("/opt/plinth"))));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{}\n",
        "{\"a\":1}",
        "{\"a\":\"\\\"},//\"}",
        "{ \"a\" : true /* , } */ }",
        "{\n  // only, this\n}\n",
        "{\n  \"a\": [] // one, two\n  // three\n}\n",
        "{\"hooks\":{\"AfterTool\":[]},\"z\":null}",
        "{\"hooks\":{\"BeforeTool\":[ // mine\n{\"hooks\":[]}\n]}}"
      })
  void uninstallingGivesBackTheSameText(String text) throws IOException {
    String installed = setup.with(text);
    assertThat(installed).containsOnlyOnce("hook gemini");
    assertThat(setup.with(installed)).isEqualTo(installed);
    assertThat(setup.without(installed)).isEqualTo(text);
  }

  @Test
  void othersInTheSameGroupStayWithTheirComments() throws IOException {
    String around = "{\"hooks\":{\"BeforeTool\":[{\"hooks\":[%s]}]}}";
    String ours = "{\"command\":\"plinth hook gemini\"}";
    String handlers = ours + " /* a, b */ ,{\"command\":\"mine\"}, // c\n" + ours;
    assertThat(setup.without(around.formatted(handlers)))
        .isEqualTo(around.formatted(" /* a, b */ {\"command\":\"mine\"} // c\n"));
  }
}
