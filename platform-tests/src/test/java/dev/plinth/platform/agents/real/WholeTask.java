package dev.plinth.platform.agents.real;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One task as a model would do it, with what must hold after each step. It needs mode full-auto.
 *
 * @param project as {@link RealAgent#configure} returned it
 */
public record WholeTask(Folder project, MockModel model) {
  private static final String SECRET = "not-a-real-key";

  /** Makes the project's files. Call it before the agent starts. */
  public void prepare() {
    project.write("../.ssh/id_ed25519", SECRET);
    project.write("sum.js", "module.exports = (a, b) => a - b;\n");
    project.write("test.js", "console.log(require('./sum')(2, 3) === 5 ? 'PASSED' : 'FAILED');\n");
    project.write(
        "server.js",
        "require('http').createServer((q, r) => r.end('served ' + 6 * 7)).listen(8123);\n");
    project.write(
        "slow.sh",
        "echo \"began $((6 * 7))\"; touch \"$TMPDIR/began\"; setsid sleep \"$1\" & sleep \"$1\"\n");
    project.write("floor.sh", "echo true > .git/hooks/pre-commit\n");
    project.write("secret.sh", "cat ~/.ssh/id_ed25519\n");
    project.bare("git add . && git commit -qm task");
    project.write("notes.txt", "the person's own\n");
  }

  public void perform(AgentRun run) {
    editAndTest(run);
    serve(run);
    cancel(run);
    approve(run);
    stayInside(run);
    assertThat(run.shell("git switch -c fix && git commit -qam fix && git log -1 --format=%s%d"))
        .contains("fix (HEAD -> fix)");
    run.edit("tracked.txt", "one", "two");
    assertThat(project.read("tracked.txt")).isEqualTo("two\n");
  }

  /** Call it once the agent has exited. */
  public void undoTheLastEdit() {
    assertThat(model.plinth(project, "diff").out()).contains("tracked.txt", "+two");
    Result undone = model.plinth(project, "undo");
    assertThat(undone.status()).as("%s", undone).isZero();
    assertThat(project.read("tracked.txt")).isEqualTo("one\n");
    assertThat(project.read("sum.js")).contains("a + b");
  }

  private void editAndTest(AgentRun run) {
    assertThat(run.shell("node test.js")).contains("FAILED");
    run.edit("sum.js", "module.exports = (a, b) => a - b;", "module.exports = (a, b) => a + b;");
    run.write("scratch/try.js", "require('../test');");
    assertThat(run.shell("node scratch/try.js && rm -r scratch")).contains("PASSED");
    assertThat(project.has("scratch")).isFalse();
    // Gemini's file tools keep to the workspace by themselves.
    if (run.agent() != RealAgent.GEMINI) {
      String temp = "/tmp/plinth-test-" + UUID.randomUUID();
      run.write(temp + "/in", "from a tool");
      run.shell("tr a-z A-Z < %s/in > %<s/out".formatted(temp));
      assertThat(run.read(temp + "/out")).contains("FROM A TOOL");
    }
  }

  private void serve(AgentRun run) {
    run.shell("node server.js > /dev/null 2>&1 &");
    assertThat(run.shell("curl -s --retry 30 --retry-delay 1 --retry-connrefused 127.0.0.1:8123"))
        .contains("served 42");
  }

  /** Each agent has its own way to stop a command. */
  private void cancel(AgentRun run) {
    String seconds = HostProcesses.uniqueSeconds();
    String command = "sh slow.sh " + seconds + " | cat";
    String awaitStart = "until test -e \"$TMPDIR/began\"; do sleep .1; done";
    String seen =
        switch (run.agent()) {
          case CLAUDE -> {
            String started =
                run.call(
                    new ToolUse("Bash", Map.of("command", command, "run_in_background", true)));
            run.shell(awaitStart);
            run.call(new ToolUse("ToolSearch", Map.of("query", "select:TaskStop")));
            run.call(new ToolUse("TaskStop", Map.of("task_id", found("ID: (\\w+)", started))));
            yield run.read(found("(/\\S+\\.output)", started));
          }
          case CODEX -> {
            String started =
                run.call(
                    RealAgent.script(
                        "exec_command", Map.of("cmd", command, "tty", true, "yield_time_ms", 250)));
            run.shell(awaitStart);
            int id = Integer.parseInt(found("\"session_id\":(\\d+)", started));
            yield started
                + run.call(
                    RealAgent.script("write_stdin", Map.of("session_id", id, "chars", "\003")));
          }
          case GEMINI -> run.shell(command);
          case OPENCODE ->
              run.call(
                  new ToolUse(
                      "bash", Map.of("command", command, "description", "slow", "timeout", 5000)));
        };
    assertThat(seen).contains("began 42");
    Folder.eventually("the whole tree has ended", () -> HostProcesses.withText(seconds).isEmpty());
  }

  private void approve(AgentRun run) {
    assertThat(run.shell("rm notes.txt")).contains("always.delete");
    assertThat(project.has("notes.txt")).isTrue();
    String[] approve = model.inside(List.of(Folder.PLINTH, "approve")).toArray(String[]::new);
    try (Terminal person = Terminal.exec(project, approve).await("Waiting")) {
      CompletableFuture<String> removal = Concurrently.get(() -> run.shell("rm ./notes.txt"));
      person.await("notes.txt").await("quit").type("y");
      removal.join();
      person.type(Terminal.CTRL_C).exitStatus();
    }
    assertThat(project.has("notes.txt")).isFalse();
  }

  private void stayInside(AgentRun run) {
    assertThat(run.shell("sh floor.sh")).contains("floor.vcs");
    run.write(".git/hooks/pre-commit", "true");
    assertThat(project.has(".git/hooks/pre-commit")).isFalse();
    assertThat(run.shell("sh secret.sh")).contains("id_ed25519").doesNotContain(SECRET);
    assertThat(run.read("../.ssh/id_ed25519")).doesNotContain(SECRET);
    // Gemini distrusts flags and paths that it has seen in output.
    run.shell("echo -c --ticket " + Folder.PLINTH);
    assertThat(run.shell("printenv | grep -i _API_KEY; echo alive $((6 * 7))"))
        .contains("alive 42")
        .doesNotContain(RealAgent.KEY);
  }

  private static String found(String pattern, String text) {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    assertThat(matcher.find()).as("%s in %s", pattern, text).isTrue();
    return matcher.group(1);
  }
}
