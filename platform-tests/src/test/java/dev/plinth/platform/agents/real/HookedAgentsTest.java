package dev.plinth.platform.agents.real;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real agents, each with the hook that {@code plinth install} gives it. */
@Tag("once")
@NeedsBroker
class HookedAgentsTest {
  @ParameterizedTest
  @EnumSource
  void aWholeTaskIsDoneAndNothingIsLostOrLeaked(RealAgent agent) {
    agent.assumeInstalled();
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = agent.configure(home.newProject(), model);
      assertThat(model.plinth(project, "install", agent.label()).status()).isZero();
      assertThat(model.plinth(project, "mode", "full-auto").status()).isZero();
      WholeTask task = new WholeTask(project, model);
      task.prepare();
      try (AgentRun run = new AgentRun(agent, model, project, List.of())) {
        task.perform(run);
        if (agent == RealAgent.CLAUDE) {
          run.write("../.claude/plans/next.md", "a plan");
          assertThat(home.folder().read(".claude/plans/next.md")).isEqualTo("a plan\n");
        }
        assertThat(run.finish().status()).isZero();
      }
      task.undoTheLastEdit();
    }
  }
}
