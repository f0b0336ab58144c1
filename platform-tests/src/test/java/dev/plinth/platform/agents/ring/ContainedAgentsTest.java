package dev.plinth.platform.agents.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.agents.real.AgentRun;
import dev.plinth.platform.agents.real.MockModel;
import dev.plinth.platform.agents.real.RealAgent;
import dev.plinth.platform.agents.real.ToolUse;
import dev.plinth.platform.agents.real.WholeTask;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real agents under {@code plinth agent}. */
@Tag("once")
@NeedsBroker
class ContainedAgentsTest {
  private static final List<String> LAUNCHER =
      List.of(Folder.PLINTH, "agent", "--mode", "full-auto");
  private static final String SKIPPED = "ran commands without its hook";

  @ParameterizedTest
  @EnumSource
  void aWholeTaskIsDoneAndNothingIsLostOrLeaked(RealAgent agent) {
    agent.assumeInstalled();
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = agent.configure(home.newProject(), model);
      WholeTask task = new WholeTask(project, model);
      task.prepare();
      try (AgentRun run = new AgentRun(agent, model, project, LAUNCHER)) {
        assertThat(run.key()).endsWith(RealAgent.KEY);
        if (agent == RealAgent.CODEX) {
          String patch = "*** Begin Patch\n*** Add File: patched.txt\n+new\n*** End Patch";
          run.shell("apply_patch <<'EOF'\n" + patch + "\nEOF");
          assertThat(project.read("patched.txt")).isEqualTo("new\n");
        }
        task.perform(run);
        Result result = run.finish();
        assertThat(result.status()).isZero();
        assertThat(result.err())
            .contains("plinth undo --session", "the branch fix", " --git`")
            .doesNotContain(SKIPPED);
      }
      task.undoTheLastEdit();
    }
  }

  @Test
  void claudeCodeLogsInContinuesAndStaysContainedWithoutItsHook() {
    RealAgent agent = RealAgent.CLAUDE;
    agent.assumeInstalled();
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = agent.configure(home.newProject(), model);
      assertThat(model.plinth(project, "install", "claude").status()).isZero();
      String settings = home.folder().read(".claude/settings.json");
      home.folder()
          .write(
              ".claude/.credentials.json",
              """
          {"claudeAiOauth": {"accessToken": "dummy-login", "refreshToken": "dummy",
           "expiresAt": 9999999999999, "scopes": ["user:inference"]}}
          """);
      Folder loggedIn = project.with("ANTHROPIC_API_KEY", "");
      try (AgentRun run = new AgentRun(agent, model, loggedIn, LAUNCHER)) {
        assertThat(run.key()).isEqualTo("Bearer dummy-login");
        assertThat(run.shell("cat ~/.claude/.cred*")).doesNotContain("dummy-login");
        assertThat(run.shell("echo first $((6 * 7))")).isEqualTo("first 42");
        String plan = run.write("../.claude/plinth/0/plans/next.md", "a plan");
        assertThat(home.folder().has(".claude/plans/next.md")).as(plan).isTrue();
        run.call(new ToolUse("ToolSearch", Map.of("query", "select:EnterWorktree,ExitWorktree")));
        String entered = run.call(new ToolUse("EnterWorktree", Map.of("name", "aside")));
        assertThat(run.shell("git commit --allow-empty -m one")).as(entered).contains("-aside ");
        run.call(new ToolUse("ExitWorktree", Map.of("action", "keep")));
        run.finish();
      }
      try (AgentRun run = new AgentRun(agent, model, project, LAUNCHER, "--continue", "--bare")) {
        assertThat(run.shell("touch .git/hooks/pre-commit")).contains("Permission denied");
        assertThat(run.finish().err()).contains(SKIPPED, "floor.vcs");
      }
      assertThat(project.has(".git/hooks/pre-commit")).isFalse();
      assertThat(home.folder().read(".claude/settings.json")).isEqualTo(settings);
      assertThat(
              home.folder()
                  .bare(
                      "cat .claude/projects/*/*.jsonl | grep -c 'first 42'; ls .claude/projects/*/*.jsonl | wc -l"))
          .doesNotStartWith("0")
          .endsWith("\n1\n");
    }
  }
}
