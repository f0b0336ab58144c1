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
      for (String setup : List.of("install " + agent.label(), "mode full-auto")) {
        List<String> argv = List.of("sh", "-c", "\"$0\" " + setup, Folder.PLINTH);
        assertThat(project.exec(model.inside(argv)).status()).isZero();
      }
      try (AgentRun run = new AgentRun(agent, model, project, List.of())) {
        run.edit("tracked.txt", "one", "two");
        assertThat(run.shell("tr a-z A-Z < tracked.txt")).contains("TWO");
        assertThat(run.shell("touch .git/hooks/pre-commit")).contains("floor.vcs");
        assertThat(project.has(".git/hooks/pre-commit")).isFalse();
        assertThat(run.finish().status()).isZero();
      }
    }
  }
}
