package dev.plinth.supervisor.agents.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.Supervisor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentSessionsTest {
  @Test
  void anIdleSessionEndsAndItsSuccessorKeepsTheWorkspace(@TempDir Path temp) throws Exception {
    Path home = temp.toRealPath();
    Path workspace = Files.createDirectory(home.resolve("app"));
    Nest nest = new Nest(home);
    // No command runs, so neither containment nor its programs are needed.
    Files.writeString(
        Nest.createPrivate(nest.root()).resolve("config.toml"), "[linux]\ntier = \"none\"\n");
    Distribution distribution = new Distribution(home.resolve("plinth"));
    try (Supervisor supervisor = new Supervisor(nest, distribution)) {
      AgentSessions sessions = new AgentSessions(supervisor, nest, Duration.ofMillis(50));
      Session first = sessions.sessionFor(callFrom(workspace), workspace, Map.of());
      for (int i = 0; i < 1000 && !supervisor.isIdle(); i++) {
        Thread.sleep(20);
      }
      assertThat(supervisor.isIdle()).isTrue();

      Session second = sessions.sessionFor(callFrom(home), home, Map.of());
      assertThat(second.id()).isNotEqualTo(first.id());
      assertThat(second.workspace()).isEqualTo(workspace);
    }
  }

  private static HookPayload callFrom(Path directory) {
    return new HookPayload(Agent.CLAUDE, "one", directory, "Bash", new Json(), "", new Json(), "");
  }
}
