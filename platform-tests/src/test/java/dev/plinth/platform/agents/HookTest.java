package dev.plinth.platform.agents;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.plinth.platform.agents.FakeAgent.Reply;
import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shell calls, through the hook command that {@code install} writes. */
class HookTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();

  @BeforeAll
  static void install() {
    FakeAgent.SETTINGS.keySet().forEach(agent -> HOME.folder().plinth("install", agent));
    HOME.folder().plinth("mode", "full-auto");
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex", "gemini"})
  void anAllowedCommandRunsContainedInTheAgentsSession(String name) {
    FakeAgent agent = new FakeAgent(name, project);
    project.write("hidden.sh", "echo x >> .git/config; echo made > made; echo kept > $TMPDIR/t\n");
    Map<String, String> config = project.snapshot(".git/config");
    assertThat(agent.run("bash hidden.sh; exit 7").status()).isEqualTo(7);
    assertThat(project.read("made")).isEqualTo("made\n");
    assertThat(project.snapshot(".git/config")).isEqualTo(config);
    assertThat(agent.run("cat $TMPDIR/t").out()).isEqualTo("kept\n");
    assertThat(new FakeAgent(name, project).run("cat $TMPDIR/t").status()).isOne();

    assertThat(agent.shell("true").input().path("description").asText()).isEqualTo("a step");
    Reply refused = agent.shell("echo x >> .git/config");
    assertThat(refused.decision()).isEqualTo("deny");
    assertThat(refused.reason()).contains("floor.vcs");
  }

  @ParameterizedTest
  @CsvSource({"claude,cd .", "codex,true", "gemini,true"})
  void theTextSurvivesByteForByte(String name, String first) {
    String body = "it's \"$(touch x)\" `y` \\' \\\\ !! $'\\n' é😀\t\r\n'; touch y; '\n\n";
    String text = first + "\ncat <<'END'\n" + body + "END\n# last '";
    Result result = new FakeAgent(name, project).run(text);
    assertThat(result).isEqualTo(new Result(0, body, ""));
    assertThat(project.has("x") || project.has("y")).isFalse();
  }

  @Test
  void cdCarriesOverAndCannotInject() {
    FakeAgent agent = new FakeAgent("claude", project);
    String odd = "a b'; touch hit; $(touch hit)\n";
    project.write(odd + "/file", "");
    String around = "cd() { touch hit; }; %s && printf '%%s|' \"$PWD\"";
    for (String shell : List.of("bash", "sh")) {
      String rewritten = agent.shell("sleep 20 >/dev/null 2>&1 & cd a*").command();
      assertThat(project.exec(List.of(shell, "-c", around.formatted(rewritten))).out())
          .isEqualTo(project.path().resolve(odd) + "|");
    }
    project.write(
        "forge.sh",
        "for n in 9 10 11 12; do { echo '/; touch hit' >&$n; } 2>/dev/null; done; true");
    assertThat(project.bare(around.formatted(agent.shell(". ./forge.sh").command())))
        .isEqualTo(project.path() + "|");
    assertThat(project.has("hit") || project.has(odd + "/hit")).isFalse();
    assertThat(agent.run("cd .; (exit 3)").status()).isEqualTo(3);
    assertThat(agent.run("cd .; set -e; false; echo after")).isEqualTo(new Result(1, "", ""));
  }

  @Test
  void aLaterDirectoryNeverWidensTheWorkspaceEvenAfterARestart() {
    Folder other = HOME.newProject();
    FakeAgent agent = new FakeAgent("claude", project);
    agent.run("true");
    Reply earlier = agent.shell("touch stale");
    project.plinth("stop");
    assertThat(agent.run(earlier).status()).isEqualTo(125);

    other.write("try.sh", "touch outside; touch " + project.path() + "/inside");
    agent.movedTo(other).run("bash try.sh");
    assertThat(other.has("outside") || project.has("stale")).isFalse();
    assertThat(project.has("inside")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void theFirstCallsDirectoryDoesNotChooseTheWorkspace(String name) {
    FakeAgent agent =
        new FakeAgent(name, project.with("CLAUDE_PROJECT_DIR", project.path().toString()));
    ObjectNode first = agent.payload("Bash", Map.of("command", "ls"));
    assertThat(agent.send(first.put("cwd", HOME.path().toString()).toString()).status()).isZero();

    project.write("try.sh", "touch ../letter inside");
    agent.run("bash try.sh");
    assertThat(HOME.folder().has("letter")).isFalse();
    assertThat(project.has("inside")).isTrue();
  }

  @Test
  void theFolderInWhichTheAgentStartedStays() {
    project.write("move.sh", "mv deep/start deep/x; rmdir deep/start; mv deep y; mv other z");
    project.bare("mkdir -p deep/start other");
    new FakeAgent("codex", HOME.at(project.path().resolve("deep/start")))
        .run("cd ../.. && sh move.sh");
    assertThat(project.has("deep/start") && project.has("z")).isTrue();
  }

  @Test
  void theAgentsOwnRulesHoldAsTheyAreEdited() {
    FakeAgent agent = new FakeAgent("claude", project);
    agent.run("touch one");
    String file = ".claude/settings.local.json";
    project.write(file, "{\"permissions\": {\"deny\": [\"Bash(touch:*)\"]}}");
    Reply denied = agent.shell("ls && touch two");
    assertThat(denied.decision()).isEqualTo("deny");
    assertThat(denied.reason()).contains("Bash(touch:*)", file);
    assertThat(project.plinth("log", "--json").out()).contains("agent.Bash(touch:*)");

    project.write(file, "{\"permissions\": {\"ask\": [\"Bash(touch:*)\"]}}");
    assertThat(agent.shell("touch two").decision()).isEqualTo("ask");
    project.write(file, "{\"permissions\": ");
    Result broken = agent.send(agent.payload("Bash", Map.of("command", "ls")).toString());
    assertBlocks(broken);
    assertThat(broken.err()).contains(file, "repairs");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "the fake Codex is a copy of sh")
  void codexsDaemonCannotDropTheSessionThatThePersonNamed() {
    String session = inSession("").environment().get("PLINTH_SESSION");
    FakeAgent agent = new FakeAgent("codex", project);
    project.write("call.json", agent.payload("Bash", Map.of("command", "ls")).toString());
    String script =
        """
        set +e; cp /bin/sh codex; mkfifo idle; exec 3<>idle
        ./codex -c 'echo > a; read x' app-server <idle & daemon=$!
        PLINTH_SESSION=%s ./codex -c 'echo > b; read x' %s <idle & typed=$!
        until [ -e a ] && [ -e b ]; do sleep .05; done
        '%s/bin/plinth' hook codex <call.json 2>&1; echo $?
        kill $daemon $typed; wait; rm a b idle codex
        """;
    assertThat(project.bare(script.formatted(session, "go", Home.DISTRIBUTION)))
        .contains("--no-daemon")
        .endsWith("2\n");
    assertThat(project.bare(script.formatted(session, "--no-daemon", Home.DISTRIBUTION)))
        .endsWith("0\n");
  }

  @Test
  void anApprovalInTheDialogCountsOnceAndForThatCallOnly() {
    Folder asking = inSession("[rules]\nask = [\"sh(touch:*)\"]\n");
    FakeAgent agent = new FakeAgent("claude", asking);
    Reply asked = agent.shell("touch one");
    assertThat(asked.decision()).isEqualTo("ask");
    assertThat(agent.run(asked)).isEqualTo(new Result(0, "", ""));
    project.bare("rm one; mkdir sub");
    assertThat(agent.run(asked).status()).isEqualTo(125);

    String altered = agent.shell("touch one").command().replace("touch one", "touch two");
    assertThat(project.exec(List.of("sh", "-c", altered)).status()).isEqualTo(125);
    String moved = "cd sub; " + agent.shell("touch one").command();
    assertThat(project.exec(List.of("sh", "-c", moved)).status()).isEqualTo(126);

    // The person said no, and the model tries the ticket that it saw.
    project.write("replay.sh", agent.shell("touch one").command());
    assertThat(agent.run("bash replay.sh").status()).isEqualTo(125);
    assertThat(Stream.of("one", "two", "sub/one")).noneMatch(project::has);
  }

  @Test
  void theGitGatesQuestionGoesToTheDialogAndCoversOnlyWhatItShowed() {
    FakeAgent agent = new FakeAgent("claude", inSession(""));
    project.write("hidden.sh", "git commit --allow-empty -qm hidden\n");
    Reply asked = agent.shell("sh hidden.sh; git commit --allow-empty -qm \"$(echo shown)\"");
    assertThat(asked.decision()).isEqualTo("ask");
    assertThat(asked.reason()).contains("default branch main", "git switch -c");

    assertThat(agent.run(asked).err()).contains("denied git commit --allow-empty -qm hidden");
    assertThat(project.bare("git log --format=%s")).startsWith("shown\n").doesNotContain("hidden");

    agent.inMode("bypassPermissions");
    assertThat(agent.run("git commit --allow-empty -qm unseen").status()).isEqualTo(126);
  }

  @Test
  void anApprovalExpires() throws InterruptedException {
    Folder asking = inSession("[rules]\nask = [\"sh(touch:*)\"]\n[approval]\nexpiry = \"1s\"\n");
    FakeAgent agent = new FakeAgent("claude", asking);
    Reply asked = agent.shell("touch late");
    Thread.sleep(1100);
    assertThat(agent.run(asked).err()).contains("expired");
    assertThat(project.has("late")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"codex,default", "gemini,default", "claude,bypassPermissions"})
  void withoutASureDialogOnlyPlinthApproveCanApprove(String name, String mode) {
    Folder asking = inSession("[rules]\nask = [\"sh(touch:*)\"]\n");
    FakeAgent agent = new FakeAgent(name, asking).inMode(mode);
    Reply alone = agent.shell("touch made");
    assertThat(alone.decision()).isEqualTo("deny");
    assertThat(alone.reason()).contains("plinth approve");
    try (Terminal person = Terminal.plinth(project, "approve").await("Waiting")) {
      CompletableFuture<Result> run = Concurrently.get(() -> agent.run("touch made"));
      person.await("touch made").await("quit");
      assertThat(project.has("made")).isFalse();
      person.type("y");
      assertThat(run.join().status()).isZero();

      Reply answered = new FakeAgent("claude", asking).shell("touch no-second-prompt");
      assertThat(agent.run(answered)).isEqualTo(new Result(0, "", ""));
      person.type(Terminal.CTRL_C).exitStatus();
    }
    assertThat(project.has("made")).isTrue();
  }

  @Test
  void theAgentsPlanModeHolds() {
    FakeAgent agent = new FakeAgent("claude", project).inMode("plan");
    assertThat(agent.run("cat tracked.txt").out()).isEqualTo("one\n");
    assertThat(agent.shell("touch made").decision()).isEqualTo("deny");
  }

  @ParameterizedTest
  @CsvSource({"claude,Bash", "codex,Bash", "gemini,run_shell_command"})
  void everyErrorBlocks(String name, String tool) {
    FakeAgent agent = new FakeAgent(name, project);
    ObjectNode good = agent.payload(tool, Map.of("command", "true"));
    List<String> bad = new ArrayList<>(List.of("", "{", "[]", "{}", "[".repeat(5000), good + "{}"));
    for (String field :
        List.of("session_id", "cwd", "hook_event_name", "tool_name", "tool_input")) {
      bad.add(good.deepCopy().without(field).toString());
      bad.add(good.deepCopy().put(field, 5).toString());
    }
    bad.add(good.deepCopy().put("cwd", project.path() + "/missing").toString());
    for (Object command : List.of("", "a\0b", List.of("true"))) {
      bad.add(agent.payload(tool, Map.of("command", command)).toString());
    }
    bad.forEach(payload -> assertBlocks(agent.send(payload)));

    project.write(".plinth/config.toml", "mdoe = 1\n");
    assertBlocks(agent.send(good.toString()));
    project.bare("rm -r .plinth");
    assertThat(agent.send(good.toString()).status()).isZero();
    assertBlocks(project.plinth("hook", name));
    assertBlocks(project.plinth("hook", name, "--no-such-flag"));
  }

  private static void assertBlocks(Result result) {
    assertThat(result.status()).as("%s", result).isEqualTo(2);
    assertThat(result.err()).startsWith("plinth: ").doesNotContain("unexpected failure");
    assertThat(result.out()).isEmpty();
  }

  private Folder inSession(String profile) {
    Result started =
        project.plinth(
            "session", "start", "--mode", "full-auto", "--profile", HOME.profile(profile));
    return project.with("PLINTH_SESSION", started.out().strip());
  }
}
