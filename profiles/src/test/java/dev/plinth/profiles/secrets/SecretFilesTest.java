package dev.plinth.profiles.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.files.ScopeFixture;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it makes links and POSIX paths")
class SecretFilesTest extends ScopeFixture {
  private static final String TOKEN = "{\"env\": {\"API_TOKEN\": \"hunter22\"}}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".mcp.json",
        ".cursor/mcp.json",
        ".vscode/mcp.json",
        "opencode.json",
        ".claude/settings.json",
        ".gemini/settings.json",
        "pk/sub/.claude/settings.local.json"
      })
  void aProjectsSettingsAreFilteredUntilGitHasThem(String name) throws IOException {
    String file = write(name, TOKEN).toString();
    assertThat(scope().layout().substitutes().get(file))
        .contains("API_TOKEN")
        .doesNotContain("hunter22");
    inGit.add(path(name));
    assertThat(scope().layout().substitutes()).isEmpty();
    assertThat(reading(name)).isEqualTo("allowed");
  }

  @Test
  void aTrackedStartupFileIsReadAsItIs() throws IOException {
    write("bashrc", "export MY_TOKEN=hunter22\n");
    link("~/.bashrc", "bashrc");
    assertThat(reading("bashrc")).isEqualTo("secret");
    inGit.add(path("bashrc"));
    assertThat(reading("bashrc")).isEqualTo("allowed");
    assertThat(scope().filtered().paths()).doesNotContain(path("bashrc").toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ". HOME_PATH/.config/sh/v",
        ". \"${XDG_CONFIG_HOME:-$HOME/.config}/sh/v\"",
        "source ${MINE:-${HOME}/.config}/sh/v",
        "D=~/.config/sh; . \"$D/v\"",
        "C=\"$HOME/.config\"\nexport D=\"$C/sh\"\n. ${D}/v",
        "export $(grep -v '^#' ~/.config/sh/v | xargs)",
        "eval \"$(cat ~/.config/sh/v)\""
      })
  void aSourcedFileIsFoundInAnySpelling(String line) throws IOException {
    write("~/.bashrc", line.replace("HOME_PATH", home.toString()) + "\n");
    write("~/.config/sh/v", "A_TOKEN=hunter22\n");
    assertThat(reading("~/.config/sh/v")).isEqualTo("secret");
  }

  @Test
  void aProgramThatAStartupFileRunsIsNoScriptOfIt() throws IOException {
    write("~/.bashrc", "eval \"$(~/bin/tool init)\"\neval \"$(env A=1 ~/bin/tool hook)\"\n");
    write("~/bin/tool", "\0ELF");
    assertThat(reading("~/bin/tool")).isEqualTo("allowed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~/.env",
        "~/.bash_logout",
        "~/.npmrc.work",
        "~/.npmrc-work",
        "~/.claude.json.tmp.12.34",
        "~/.codex/sessions/2026/a.jsonl",
        "~/.codex/state_5.sqlite-wal",
        "~/.gemini/tmp/p/chats/a.json",
        "~/.local/share/opencode/opencode.db",
        "~/.claude/projects/-other/a/tool-results/a.txt",
        "~/Library/Application Support/sops/age/keys.txt"
      })
  void copiesAndTranscriptsAreSecret(String name) throws IOException {
    write(name, "A_TOKEN=hunter22\n");
    assertThat(reading(name)).isEqualTo("secret");
  }

  @Test
  void aNewTranscriptIsHiddenWithoutResolvingTheProfileAgain() throws IOException {
    write("~/.claude/projects/one/a.jsonl", "");
    Object filter = scope().filtered().filter();
    assertThat(reading("~/.claude/projects/two/a.jsonl")).isEqualTo("allowed");

    write("~/.claude/projects/two/a.jsonl", "");

    assertThat(reading("~/.claude/projects/two/a.jsonl")).isEqualTo("secret");
    assertThat(scope().filtered().filter()).isSameAs(filter);
  }

  @Test
  void savedToolOutputAndMemoryStayReadable() throws IOException {
    String own = "~/.claude/projects/" + workspace.toString().replaceAll("[^A-Za-z0-9]", "-");
    List<String> closed =
        List.of(own + "/a.jsonl", own + "/a/subagents/b.jsonl", own + "-sub/a.jsonl");
    List<String> open =
        List.of(
            own + "/a/tool-results/a.txt",
            own + "-sub/a/tool-results/a.json",
            own + "/memory/MEMORY.md",
            "~/.gemini/tmp/p/tool-outputs/a.txt",
            "~/.local/share/opencode/tool-output/a");
    for (List<String> names : List.of(closed, open)) {
      for (String name : names) {
        write(name, "");
      }
    }
    assertThat(closed).map(this::reading).containsOnly("secret");
    assertThat(open).map(this::reading).containsOnly("allowed");
    assertThat(reading(own + "-sub/a/subagents/not-yet.jsonl")).isEqualTo("secret");
  }
}
