package dev.plinth.platform.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
class InstallTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String CLAUDE = ".claude/settings.json";
  private static final String PLUGIN = ".config/opencode/plugins/plinth.js";
  private static final String SETTINGS =
      """
      {
          "model": "é", "nothing": null, "big": 1.50e400,
          "hooks": {
              "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]
          }
      }
      """;

  private final Folder home = HOME.folder();

  @BeforeEach
  void clear() {
    home.bare("rm -rf .claude .codex .gemini .config");
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex", "gemini"})
  void itMergesOnceAndComesOutCleanly(String agent) {
    String file = FakeAgent.SETTINGS.get(agent);
    home.write(file, SETTINGS);
    assertThat(home.plinth("install", agent, "--dry-run").out())
        .containsPattern("\n\\+.* hook " + agent);
    assertThat(home.read(file)).isEqualTo(SETTINGS);

    assertThat(home.plinth("install", agent).out())
        .contains("start in mode ask", "plinth mode auto");
    String installed = home.read(file);
    assertThat(installed).contains("hook " + agent, "\"nothing\": null, \"big\": 1.50e400", "mine");
    assertThat(home.plinth("install", agent).out()).startsWith("Already");
    home.plinth("install", agent, "--uninstall", "--dry-run");
    assertThat(home.read(file)).isEqualTo(installed);

    home.plinth("install", agent, "--uninstall");
    assertThat(home.read(file)).isEqualTo(SETTINGS);
  }

  @Test
  void aLinkedFileKeepsItsLinkModeCommentsAndLineEnds() {
    String text = "\uFEFF// mine\r\n{\r\n\t\"theme\": \"dark\" // for now\r\n}\r\n";
    home.write("dotfiles/gemini.json", text);
    home.bare(
        "chmod 640 dotfiles/*; mkdir .gemini; ln -s ../dotfiles/gemini.json .gemini/settings.json");
    Map<String, String> before = home.snapshot("dotfiles");
    home.plinth("install", "gemini");
    assertThat(home.read("dotfiles/gemini.json"))
        .startsWith("\uFEFF// mine\r\n{\r\n\t\"theme\": \"dark\", // for now\r\n\t\"hooks\"")
        .doesNotContainPattern("[^\r]\n");
    home.plinth("install", "gemini", "--uninstall");
    assertThat(home.snapshot("dotfiles")).isEqualTo(before);
    assertThat(home.path().resolve(".gemini/settings.json")).isSymbolicLink();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"a\": 1,}",
        "{// no\n}",
        "[]",
        "{\"hooks\": []}",
        "{\"hooks\": {}, \"hooks\": {}}",
        "{\0}\0"
      })
  void whatIsNotUnderstoodIsLeftAlone(String text) {
    home.write(CLAUDE, text);
    Result result = home.plinth("install", "claude");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains(CLAUDE, "left as it is");
    assertThat(home.read(CLAUDE)).isEqualTo(text);
  }

  @Test
  void onlyItsOwnPluginIsReplacedOrRemoved() {
    home.plinth("install", "opencode", "--dry-run");
    assertThat(home.has(".config")).isFalse();
    home.plinth("install", "opencode");
    assertThat(home.plinth("install", "opencode").out()).startsWith("Already");
    home.plinth("install", "opencode", "--uninstall");
    assertThat(home.has(PLUGIN)).isFalse();

    home.write(PLUGIN, "// mine");
    assertThat(home.plinth("install", "opencode").status()).isEqualTo(125);
    home.plinth("install", "opencode", "--uninstall");
    assertThat(home.read(PLUGIN)).isEqualTo("// mine");
  }

  @Test
  void doctorSeesAHookThatIsTurnedOff() {
    Folder moved = home.with("CLAUDE_CONFIG_DIR", home.path() + "/.config/elsewhere");
    moved.plinth("install", "claude");
    assertThat(moved.plinth("doctor").out()).containsPattern("ok +agents +hooked: claude");
    String file = ".config/elsewhere/settings.json";
    home.write(file, home.read(file).replaceFirst("\\{", "{\"disableAllHooks\": true,"));
    assertThat(moved.plinth("doctor").out())
        .containsPattern("warning +agents.*\n.*disableAllHooks");
  }

  @Test
  void doctorSeesWhatKeepsAHookFromRunningInAProject() {
    FakeAgent.SETTINGS.keySet().forEach(agent -> home.plinth("install", agent));
    Folder project = HOME.newProject();
    project.write(".claude/settings.local.json", "{\"disableAllHooks\": true}");
    project.write(".codex/config.toml", "[features]\nhooks = false\n");
    project.write(".gemini/settings.json", "{\"hooksConfig\": {\"enabled\": false}}");
    home.write("old/codex", "#!/bin/sh\necho codex-cli 0.99.0\n");
    home.bare("chmod +x old/codex");
    String path = home.path() + "/old:" + home.environment().get("PATH");
    assertThat(project.with("PATH", path).plinth("doctor").out())
        .containsPattern("warning +agents")
        .contains(
            "disableAllHooks in " + project.path(), "features.hooks in", "hooksConfig.enabled")
        .contains("/hooks", "does not trust", "0.99.0 is older");

    project.bare("rm -r .claude .codex .gemini");
    home.write(".gemini/trustedFolders.json", "{\"" + home.path() + "\": \"TRUST_FOLDER\"}");
    assertThat(project.plinth("doctor").out())
        .contains("hooked: claude, gemini", "Codex's default turns on the agent's own sandbox");

    project.write(".claude/settings.json", "{\"sandbox\": {\"enabled\": true}}");
    project.write(".codex/config.toml", "sandbox_mode = \"danger-full-access\"\n");
    project.write(".gemini/settings.json", "{\"tools\": {\"sandbox\": \"docker\"}}");
    assertThat(project.plinth("doctor").out())
        .contains("sandbox.enabled in " + project.path(), "tools.sandbox in")
        .doesNotContain("sandbox_mode");
  }

  @Test
  void anOddPathWorksAndABrokenOrMissingPlinthBlocks() {
    Folder copy = home.with("COPY", home.path() + "/it's \"$HOME\" `x`");
    copy.with("FROM", Home.DISTRIBUTION.toString())
        .bare("cp -Rp \"$FROM\" \"$COPY\"; \"$COPY/bin/plinth\" install claude");
    FakeAgent agent = new FakeAgent("claude", HOME.newProject());
    String payload = agent.payload("Bash", Map.of("command", "true")).toString();
    try {
      assertThat(agent.run(agent.shell("cd . && echo ran")).out()).isEqualTo("ran\n");
    } finally {
      copy.bare("\"$COPY/bin/plinth\" stop");
    }
    for (String damage : List.of("rm -r \"$COPY/lib\"", "rm -r \"$COPY\"")) {
      copy.bare(damage);
      Result blocked = agent.send(payload);
      assertThat(blocked.status()).isEqualTo(2);
      assertThat(blocked.err()).contains("blocked");
    }
    assertThat(home.plinth("doctor").out()).containsPattern("warning +agents.*\n.*another place");
    home.plinth("install", "claude");
    assertThat(home.read(CLAUDE)).containsOnlyOnce("hook claude");
    assertThat(agent.send(payload).status()).isZero();
  }
}
