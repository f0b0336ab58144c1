package dev.plinth.platform.agents.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The private copy of an agent's folder, with a script in the agent's place. */
@NeedsBroker
class PrivateSettingsTest {
  @Test
  void aRefusedWorkspaceLeavesTheAgentsFolderUnmade() {
    try (Home home = new Home()) {
      Folder project = ScriptedAgent.install(home, "claude", "echo ran");

      Result result = project.plinth("agent", "--workspace", home.path() + "/.plinth", "claude");

      assertThat(result.status()).as("%s", result).isEqualTo(125);
      assertThat(home.folder().has(".claude")).isFalse();
      assertThat(project.plinth("agent", "claude").out()).isEqualTo("ran\n");
      assertThat(home.folder().has(".claude")).isTrue();
    }
  }

  @Test
  void pluginsKeepTheirStateInTheCopy() {
    try (Home home = new Home()) {
      home.folder().write(".claude/plugins/store/a.json", "mine\n");
      home.folder().write(".claude/plugins/cache/a/hook.js", "code\n");
      home.folder().bare("install -m 0 /dev/null .claude/plugins/left-by-sudo.json");
      Folder project =
          ScriptedAgent.install(
              home,
              "claude",
              """
              cd "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins"
              mkdir store/a.json.lock && echo planted >> store/a.json
              echo planted >> cache/a/hook.js
              cat store/a.json cache/a/hook.js
              """);

      assertThat(project.plinth("agent", "claude").out()).isEqualTo("mine\nplanted\ncode\n");

      assertThat(home.folder().bare("grep -rsl planted .claude || ls .claude/plugins/store"))
          .isEqualTo("a.json\n");
      assertThat(project.exec(List.of("claude")).out()).endsWith("code\nplanted\n");
    }
  }

  @Test
  void claudesDiffsOfCommandsAreOffOnlyWhereNobodySeesThemAndNobodyAsked() {
    try (Home home = new Home()) {
      Folder project =
          ScriptedAgent.install(
              home,
              "claude",
              "grep -o 'bashEditDiffEnabled\": *[a-z]*' \"$CLAUDE_CONFIG_DIR/settings.json\"");

      assertThat(project.plinth("agent", "claude", "-p").out()).endsWith(": false\n");
      assertThat(project.plinth("agent", "claude").out()).isEmpty();
      assertThat(project.plinth("agent", "claude", "-p", "--output-format=stream-json").out())
          .isEmpty();
      home.folder().write(".claude/settings.json", "\uFEFF{\r\n\"bashEditDiffEnabled\":true}");
      assertThat(project.plinth("agent", "claude", "-p").out())
          .isEqualTo("bashEditDiffEnabled\":true\n");
    }
  }

  @Test
  void aLargeStateFileGivesItsSettingsAndTakesTheAnswers() {
    try (Home home = new Home()) {
      String state =
          """
          \uFEFF{"cached": 1, "env": {"FROM_STATE": "yes"},\r
           "projects": {"/other": {"history": ["%s"]}}}
          """
              .formatted("x".repeat(5 << 20));
      home.folder().write(".claude.json", state);
      Folder project =
          ScriptedAgent.install(
              home,
              "claude",
              """
              cd "$CLAUDE_CONFIG_DIR"; echo $FROM_STATE; grep -o '"theme": *"[a-z]*"' .claude.json
              sed -i 's/"cached"/"theme":"light",&/' .claude.json
              """);

      Result first = project.plinth("agent", "claude");

      assertThat(first.out()).as("%s", first).isEqualTo("yes\n");
      assertThat(project.plinth("agent", "claude").out()).isEqualTo("yes\n\"theme\":\"light\"\n");
      assertThat(home.folder().read(".claude.json")).isEqualTo(state);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"mcpServers": {"a": {"url": "%s"}}}                       | reached
          {"projects": {"/p": {"mcpServers": {"a": {"url": "%s"}}}}} | reached
          {"cachedNotice": {"url": "%s"}}                            | refused
          """)
  void theStateFileGrantsItsServersAndNoOtherAddress(String state, String outcome)
      throws IOException {
    try (Home home = new Home();
        ServerSocket server = new ServerSocket(0, 4, InetAddress.getLoopbackAddress())) {
      int port = server.getLocalPort();
      home.folder().write(".claude.json", state.formatted("http://127.0.0.1:" + port));
      String attempt = "(: < /dev/tcp/127.0.0.1/%d) && echo reached || echo refused";
      Folder project = ScriptedAgent.install(home, "claude", attempt.formatted(port));

      assertThat(project.plinth("agent", "claude").out()).isEqualTo(outcome + "\n");
      assertThat(project.exec(List.of("claude")).out()).isEqualTo("reached\n");
    }
  }

  @ParameterizedTest
  @CsvSource({"claude, .claude.json", "claude, .claude/settings.json", "codex, .codex/config.toml"})
  void damagedSettingsStopTheStartAndAreNamed(String agent, String file) {
    try (Home home = new Home()) {
      home.folder().write(file, "{\"unfinished\": [");

      Result result = ScriptedAgent.install(home, agent, "echo ran").plinth("agent", agent);

      assertThat(result.out()).isEmpty();
      assertThat(result.status()).isEqualTo(125);
      assertThat(result.err()).contains(home.path() + "/" + file + " ");
    }
  }

  @Test
  void aLoginIsReplacedOnlyIfTheAgentCouldReadIt() {
    try (Home home = new Home()) {
      String login = ".gemini/oauth_creds.json";
      home.folder().write(login, "{\"old\": 1}\n");
      home.folder().bare("chmod 0 " + login);
      // Root reads it all the same.
      boolean readable = home.folder().exec(List.of("cat", login)).status() == 0;
      Folder project =
          ScriptedAgent.install(
              home, "gemini", "cd $GEMINI_CLI_HOME; rm -f %s; echo {} > %1$s".formatted(login));

      Result result = project.plinth("agent", "gemini");

      assertThat(result.status()).as("%s", result).isEqualTo(readable ? 0 : 125);
      assertThat(home.folder().bare("chmod 600 %s; cat %1$s".formatted(login)))
          .isEqualTo(readable ? "{}\n" : "{\"old\": 1}\n");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "claude, $CLAUDE_CONFIG_DIR/file-history, .claude/file-history",
    "gemini, $GEMINI_CLI_HOME/.gemini/history, .gemini/history",
    "opencode, $XDG_DATA_HOME/opencode/snapshot, .local/share/opencode/snapshot"
  })
  void checkpointsLastForContainedStartsOnly(String agent, String inRing, String outside) {
    try (Home home = new Home()) {
      home.folder().write(outside + "/saved", "outside\n");
      Folder project =
          ScriptedAgent.install(
              home,
              agent,
              """
              cd %s; echo inside >> saved; cat saved
              if [[ $* = *swap* ]]; then own=$(pwd -P); rm -r $own; ln -s ~/%s $own; fi
              """
                  .formatted(inRing, outside));

      assertThat(project.plinth("agent", agent).out()).isEqualTo("inside\n");
      assertThat(project.contained("grep -rhs inside ~/.[cgl]*").out()).isEmpty();
      assertThat(project.plinth("agent", agent, "swap").out()).isEqualTo("inside\ninside\n");
      assertThat(project.plinth("agent", agent).out()).isEqualTo("inside\n");

      assertThat(home.folder().read(outside + "/saved")).isEqualTo("outside\n");
    }
  }
}
