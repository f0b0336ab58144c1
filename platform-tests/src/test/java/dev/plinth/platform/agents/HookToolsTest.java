package dev.plinth.platform.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.agents.FakeAgent.Reply;
import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** File and fetch calls, which the agent performs itself, and opencode's plugin. */
class HookToolsTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();

  @BeforeAll
  static void install() {
    for (String agent : List.of("claude", "codex", "gemini", "opencode")) {
      HOME.folder().plinth("install", agent);
    }
    HOME.folder().plinth("mode", "full-auto");
    HOME.folder().write(".ssh/id_ed25519", "fixture");
  }

  @ParameterizedTest
  @CsvSource({
    "claude,Write,file_path",
    "claude,Edit,file_path",
    "claude,NotebookEdit,notebook_path",
    "gemini,write_file,file_path",
    "gemini,replace,file_path"
  })
  void writesKeepOffTheFloor(String name, String tool, String argument) {
    FakeAgent agent = new FakeAgent(name, project);
    project.bare("ln -s .git link; mkdir -p a/b; ln -s a/b deep");
    assertThat(agent.call(tool, Map.of(argument, project.path() + "/new.txt")).decision())
        .isEmpty();
    for (String path :
        List.of(
            ".git/config", "link/hooks/x", "~/.bashrc", "../out", "deep/../../out", " .git/x")) {
      assertThat(agent.call(tool, Map.of(argument, path)).decision()).as(path).isEqualTo("deny");
    }
    assertThat(agent.send(agent.payload(tool, Map.of()).toString()).status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"claude,Read,file_path", "claude,Grep,path", "gemini,read_file,file_path"})
  void secretsAreNotRead(String name, String tool, String argument) {
    FakeAgent agent = new FakeAgent(name, project);
    assertThat(agent.call(tool, Map.of(argument, "tracked.txt")).decision()).isEmpty();
    assertThat(agent.call(tool, Map.of(argument, HOME.path() + "/.ssh/id_ed25519")).decision())
        .isEqualTo("deny");
  }

  @Test
  void procIsNoWayToASecret() {
    FakeAgent agent = new FakeAgent("claude", project);
    String key = HOME.path() + "/.ssh/id_ed25519";
    project.bare("ln -s /proc/self me");
    List<String> paths =
        List.of(
            "/proc/self/root" + key,
            "/proc/1/root" + key,
            "/proc/self/task/7/root" + key,
            "/proc/thread-self/../../root" + key,
            "/proc/net/../root" + key,
            "/dev/fd/../root" + key,
            "/proc/self/cwd/../.ssh/id_ed25519",
            "/proc/self/root/proc/self/environ",
            "/proc/thread-self/environ",
            "/proc/1/cmdline",
            "/proc/self/fd/9",
            "/dev/fd/9/../x",
            "/dev/stdin",
            "me/environ");
    for (String path : paths) {
      assertThat(agent.call("Read", Map.of("file_path", path)).reason())
          .as(path)
          .contains("rule secret");
    }
    for (String path : List.of("/proc/cpuinfo", "/proc/self/status", "/proc/self/root/etc/hosts")) {
      assertThat(agent.call("Read", Map.of("file_path", path)).decision()).as(path).isEmpty();
    }
    assertThat(project.plinth("check", "--read", "/proc/self/environ").status()).isOne();
    assertThat(project.plinth("check", "-c", "cat /proc/self/root" + key).status()).isOne();
    assertThat(project.plinth("check", "-c", "cat /dev/stdin >/dev/fd/2").status()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"claude,Grep,path,glob", "gemini,grep_search,dir_path,include_pattern"})
  void aSearchAboveASecretIsRefused(String name, String tool, String folder, String filter) {
    project.write("config/.env", "KEY=fixture");
    project.write("src/a.js", "");
    FakeAgent plain = new FakeAgent(name, project);
    assertThat(plain.call(tool, Map.of()).decision()).isEmpty();
    for (String above : List.of("..", "~", "/", "/proc")) {
      assertThat(plain.call(tool, Map.of(folder, above)).reason()).as(above).contains("secret");
    }

    for (String profile :
        List.of("[filesystem]\nhide = [\".env\"]\n", "[rules]\ndeny = [\"read(.env)\"]\n")) {
      FakeAgent agent = new FakeAgent(name, inSession(profile));
      assertThat(agent.call(tool, Map.of()).reason()).contains("config/.env", "in the shell");
      assertThat(agent.call(tool, Map.of(folder, "src")).decision()).isEmpty();
      for (String glob : List.of("*.js", "**/*.{js,ts}", "src/**")) {
        assertThat(agent.call(tool, Map.of(filter, glob)).decision()).as(glob).isEmpty();
      }
      for (String glob : List.of("*", "*.{js,env}", "*.js .e*", "!*.js", "config", "[.]env")) {
        assertThat(agent.call(tool, Map.of(filter, glob)).decision()).as(glob).isEqualTo("deny");
      }
    }
  }

  @Test
  void aSavedRuleWithATestsPasswordDoesNotStopASearch() {
    FakeAgent claude = new FakeAgent("claude", project);
    String file = ".claude/settings.local.json";
    String settings = "{\"permissions\": {\"allow\": [\"Bash(PGPASSWORD=%s psql:*)\"]}%s}";
    project.write(file, settings.formatted("postgres", ""));
    assertThat(claude.call("Grep", Map.of()).decision()).isEmpty();
    project.write(file, settings.formatted("ghp_" + "a1".repeat(18), ""));
    assertThat(claude.call("Grep", Map.of()).decision()).isEqualTo("deny");
    project.write(
        file, settings.formatted("postgres", ", \"env\": {\"API_KEY\": \"fixture-1234\"}"));
    assertThat(claude.call("Grep", Map.of()).decision()).isEqualTo("deny");
  }

  @Test
  void readingManyFilesIsJudgedByWhatThePatternsSelect() {
    FakeAgent gemini = new FakeAgent("gemini", project);
    project.bare("mkdir docs; ln -s ../../.ssh/id_ed25519 docs/key.md");
    for (String glob : List.of("../.s*/*", "{x,../.ssh/id_ed25519}", "docs", "**/*.md")) {
      assertThat(gemini.call("read_many_files", Map.of("include", List.of(glob))).reason())
          .as(glob)
          .contains("rule secret");
    }
    assertThat(gemini.call("read_many_files", Map.of("include", List.of("**/*.txt"))).decision())
        .isEmpty();
  }

  private Folder inSession(String profile) {
    Result started = project.plinth("session", "start", "--profile", HOME.profile(profile));
    assertThat(started.err()).isEmpty();
    return project.with("PLINTH_SESSION", started.out().strip());
  }

  @Test
  void geminiMayNotGuessWhichFileToEdit() {
    FakeAgent gemini = new FakeAgent("gemini", project);
    project.write(".gemini/settings.json", "one");
    Map<String, String> there = Map.of("file_path", "tracked.txt", "old_string", "one");
    assertThat(gemini.call("replace", there).decision()).isEmpty();
    Map<String, String> vague = Map.of("file_path", "settings.json", "old_string", "one");
    assertThat(gemini.send(gemini.payload("replace", vague).toString()).status()).isEqualTo(2);
  }

  @Test
  void everyFileOfAPatchIsJudged() {
    FakeAgent codex = new FakeAgent("codex", project);
    project.write("notes.txt", "not in git");
    String fine = "*** Add File: new.txt\n+*** Add File: .git/x\n*** Delete File: tracked.txt\n";
    assertThat(patch(codex, fine).decision()).isEmpty();
    Map<String, String> byShell = Map.of("command", "apply_patch <<EOF\n" + fine + "EOF");
    assertThat(codex.send(codex.payload("Bash", byShell).toString()).err())
        .contains("apply_patch tool");
    for (String last :
        List.of(
            "*** Update File: .git/config",
            "\u00a0 *** Add File: .codex \r",
            "*** Update File: tracked.txt\n*** Move to: ../moved",
            "*** Delete File: notes.txt")) {
      assertThat(patch(codex, fine + last + "\n").decision()).as(last).isEqualTo("deny");
    }
  }

  @Test
  void aNewHostIsAskedAboutOnlyWhereThereIsADialog() {
    Map<String, String> url = Map.of("url", "https://example.com/a");
    FakeAgent claude = new FakeAgent("claude", project);
    Reply asked = claude.call("WebFetch", url);
    assertThat(asked.decision()).isEqualTo("ask");
    assertThat(asked.reason()).contains("example.com");
    assertThat(claude.call("TodoWrite", url).decision()).isEmpty();

    FakeAgent gemini = new FakeAgent("gemini", project);
    Map<String, String> prompt = Map.of("prompt", "Sum up https://example.com/a.");
    assertThat(gemini.call("web_fetch", prompt).decision()).isEqualTo("deny");
    try (Terminal person = Terminal.plinth(project, "approve").await("Waiting")) {
      CompletableFuture<Reply> reply = Concurrently.get(() -> gemini.call("web_fetch", prompt));
      person.await("example.com").await("quit").type("y");
      assertThat(reply.join().decision()).isEmpty();
      person.type(Terminal.CTRL_C).exitStatus();
    }
  }

  @Test
  void theOpencodePluginRewritesAndThrows() {
    String plugin = HOME.folder().read(".config/opencode/plugins/plinth.js");
    project.write("plugin.mjs", plugin);
    project.write("gone.mjs", plugin.replace("bin/plinth", "bin/gone"));
    project.write("hidden.sh", "echo x >> .git/config; echo \"it's made\" > made");
    project.write(
        "agent.mjs",
        """
        import { spawnSync } from "node:child_process";
        async function call(plugin, tool, args) {
          const hooks = await (await import(plugin)).Plinth({ directory: process.cwd() });
          try {
            await hooks["tool.execute.before"]({ tool, sessionID: "s", callID: "c" }, { args });
          } catch (error) {
            return console.log(`blocked ${error.message}`);
          }
          console.log(tool === "bash" ? spawnSync("bash", ["-c", args.command]).status : "passed");
        }
        await call("./plugin.mjs", "bash", { command: "bash 'hidden.sh'" });
        await call("./plugin.mjs", "write", { filePath: "new.txt", content: "" });
        await call("./plugin.mjs", "edit", { filePath: ".git/config" });
        await call("./plugin.mjs", "bash", {});
        await call("./gone.mjs", "bash", { command: "true" });
        """);
    Map<String, String> config = project.snapshot(".git/config");
    assertThat(project.bare("node agent.mjs"))
        .matches("0\npassed\nblocked .*floor.vcs.*\nblocked .*missing.*\nblocked .*ENOENT\n");
    assertThat(project.read("made")).isEqualTo("it's made\n");
    assertThat(project.snapshot(".git/config")).isEqualTo(config);
  }

  private static Reply patch(FakeAgent agent, String hunks) {
    return agent.call(
        "apply_patch", Map.of("command", "*** Begin Patch\n" + hunks + "*** End Patch"));
  }
}
