package dev.plinth.platform.agents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code plinth mcp}, driven by the official TypeScript client. */
class McpTest {
  @RegisterExtension static final Home HOME = new Home();
  private static final Path MODULES =
      Path.of(System.getProperty("plinth.npm", Home.CHECKOUT + "/platform-tests/target/npm"))
          .resolve("node_modules");

  private final Folder project = HOME.newProject().with("NODE_PATH", MODULES.toString());

  @BeforeAll
  static void installCases() {
    HOME.folder().install("mcp_cases.cjs");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aWholeTaskIsEditedTestedApprovedCommittedAndUndone() {
    itsToolsWork("task");
  }

  @Test
  @NeedsBroker
  void fileToolsShareTheCommandsTempAndReadALargeFileManyTimesAtOnce() {
    itsToolsWork("temp");
  }

  @ParameterizedTest
  @ValueSource(strings = {"prompts", "plans", "jobs", "files", "fetch"})
  void itsToolsWork(String name) {
    Result result = project.exec(client(name));
    assertThat(result.status()).as(result.err()).isZero();
  }

  @Test
  void plinthApproveAnswersForAClientThatCannotElicit() throws Exception {
    List<String> client = client("elsewhere");
    try (Terminal person = Terminal.plinth(project, "approve").await("Waiting")) {
      Process agent = project.builder(client).start();
      person.await("touch made").await("quit").await("> ").type("y");
      assertThat(agent.waitFor()).isZero();
      person.type(Terminal.CTRL_C).exitStatus();
    }
    assertThat(project.has("made")).isTrue();
  }

  @Test
  void aBadLineIsAnsweredAndTheServerGoesOn() {
    String replies =
        project
            .with("PLINTH", Folder.PLINTH)
            .bare(
                """
            printf '%s\\n' '{' '{}' '{"jsonrpc":"2.0","id":7,"method":"nothing"}' \
              '{"jsonrpc":"2.0","id":8,"method":"tools/call"}' | "$PLINTH" mcp
            """);
    assertThat(replies.lines()).hasSize(4).first().asString().contains("-32700");
    assertThat(replies).contains("\"id\":7", "-32601", "-32602", "needs params");
  }

  private static List<String> client(String name) {
    assumeTrue(
        Files.isDirectory(MODULES.resolve("@modelcontextprotocol/sdk")),
        "the MCP client is not installed in " + MODULES);
    return List.of("node", "../mcp_cases.cjs", Folder.PLINTH, name);
  }
}
