package dev.plinth.platform.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.bench.Table.Figure;
import dev.plinth.platform.support.Folder;
import java.util.ArrayList;
import java.util.List;

/** What it costs to start a command. */
final class StartRows {
  private static final int BATCH = 10;

  private StartRows() {}

  static void cold(Bench bench) {
    bench.archiveClasses();
    Folder project = bench.home().newProject();
    List<Double> plinth = new ArrayList<>();
    List<Double> peer = new ArrayList<>();
    for (int round = 0; round < bench.scaled(7); round++) {
      plinth.addAll(Runner.alone(project).of("true").run(1).millis());
      // Stopped first, so that the peer does not share the cores with a JVM that is still starting.
      assertThat(project.plinth("stop").status()).isZero();
      Runner runtime = Runner.sandboxRuntime(project);
      if (runtime.installed()) {
        peer.addAll(runtime.of("true").run(1).millis());
      }
    }
    Figure beside = new Figure("sandbox-runtime", Entrant.median(peer));
    Table.ratio("`true`, supervisor cold", Entrant.median(plinth), beside, 1.5);
  }

  static void warm(Bench bench) {
    Folder project = bench.warmProject();
    Entrant session = Runner.inSession(project).of("true");
    double[] times =
        Entrant.medians(
            bench.scaled(30),
            BATCH,
            session,
            Runner.alone(project).of("true"),
            Runner.bubblewrap(project).of("true"),
            Runner.bare(project).of("true"));
    Figure bubblewrap = new Figure("bubblewrap", times[2]);
    Table.ratio("`true`, no session", times[1], bubblewrap, 1);
    Table.ratio("`true` in a session", times[0], bubblewrap, 0.6);
    Table.aside("`true` in a session", times[0], new Figure("bare", times[3]));
    times = Entrant.medians(bench.scaled(5), 3, session, Runner.codex(project).of("true"));
    Table.aside("`true` in a session", times[0], new Figure("Codex", times[1]));
  }

  static void largeTree(Bench bench) {
    Folder large = bench.largeTree();
    Folder empty = bench.warmProject();
    double[] times =
        Entrant.medians(
            bench.scaled(30),
            BATCH,
            Runner.inSession(large).of("true"),
            Runner.inSession(empty).of("true"),
            Runner.alone(large).of("true"),
            Runner.alone(empty).of("true"));
    Table.ratio("`true` in a session, large tree", times[0], new Figure("empty", times[1]), 1.1);
    Table.ratio("`true`, no session, large tree", times[2], new Figure("empty", times[3]), 1.1);
  }

  static void commit(Bench bench) {
    Runner gated = Runner.inSession(bench.warmProject());
    Runner bare = Runner.bare(bench.warmProject());
    Entrant[] entrants = {
      gated.of("git", "commit", "-qam", "change"),
      bare.of("git", "commit", "-qam", "change"),
      Runner.bubblewrap(bare.folder()).of("true")
    };
    gated.of("git", "switch", "-qc", "work").run(1);
    int rounds = bench.scaled(100);
    List<List<Double>> times = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (int round = 0; round < rounds; round++) {
      gated.folder().write("tracked.txt", "round " + round);
      bare.folder().write("tracked.txt", "round " + round);
      List<List<Double>> laps = Entrant.race(1, 1, entrants);
      // The first half warms the gate.
      for (int entrant = 0; round >= rounds / 2 && entrant < entrants.length; entrant++) {
        times.get(entrant).addAll(laps.get(entrant));
      }
    }
    assertThat(gated.folder().bare("git rev-list --count main..work")).isEqualTo(rounds + "\n");
    double allowed = Entrant.median(times.get(1)) + 3 * Entrant.median(times.get(2));
    Figure beside = new Figure("bare and 3 bubblewrap starts", allowed);
    Table.ratio("A commit through the git gate", Entrant.median(times.get(0)), beside, 1);
  }
}
