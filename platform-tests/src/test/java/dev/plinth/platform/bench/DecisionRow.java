package dev.plinth.platform.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.cli.JvmSetup;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Supervisor;
import java.util.ArrayList;
import java.util.List;

/** The pipeline alone, in this process, on the agent script's commands. */
final class DecisionRow {
  private DecisionRow() {}

  static void measure(Bench bench) {
    Nest nest = new Nest(bench.home().path());
    Distribution distribution = new Distribution(Home.DISTRIBUTION);
    JvmSetup.apply(nest, distribution);
    Folder project = bench.home().newProject();
    SessionOptions options =
        new SessionOptions(project.path(), project.environment(), null, null, Mode.FULL_AUTO);
    List<Double> times = new ArrayList<>();
    try (Supervisor supervisor = new Supervisor(nest, distribution)) {
      Session session = supervisor.preview(options);
      for (int pass = 0; pass < bench.scaled(200); pass++) {
        for (String command : AgentScript.PASS) {
          Call call =
              Call.script(command.replace("#", "" + pass), project.path(), project.environment());
          long start = System.nanoTime();
          Decision decision = session.check(call, null);
          times.add((System.nanoTime() - start) / 1e6);
          assertThat(decision.verdict().name()).as("%s", decision).isEqualTo("ALLOW");
        }
      }
    }
    // The first half warms the JVM.
    Table.time("A decision", Entrant.median(times.subList(times.size() / 2, times.size())), 1);
  }
}
