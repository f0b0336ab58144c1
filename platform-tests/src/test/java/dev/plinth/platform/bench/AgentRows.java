package dev.plinth.platform.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.agents.real.AgentRun;
import dev.plinth.platform.agents.real.MockModel;
import dev.plinth.platform.agents.real.RealAgent;
import dev.plinth.platform.bench.Table.Figure;
import dev.plinth.platform.support.Folder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What {@code plinth agent} adds to a real agent's start and to its tool calls. */
final class AgentRows {
  private static final List<String> CONTAINED =
      List.of(Folder.PLINTH, "agent", "--mode", "full-auto");

  private static final int MIN_ROUNDS = 7;
  private static final int MAX_ROUNDS = 41;
  private static final Duration MEASURING = Duration.ofMinutes(2);
  private static final int CALLS = 10;
  private static final int TRANSCRIPTS = 3_000;

  private final RealAgent agent;
  private final MockModel model;
  private final Folder project;
  private final List<String> launcher;
  private final List<Double> starts = new ArrayList<>();
  private final List<Double> commands = new ArrayList<>();
  private final List<Double> writes = new ArrayList<>();

  private AgentRows(RealAgent agent, MockModel model, Folder project, List<String> launcher) {
    this.agent = agent;
    this.model = model;
    this.project = project;
    this.launcher = launcher;
  }

  static void measure(Bench bench, RealAgent agent) {
    if (!agent.isInstalled()) {
      Table.notInstalled(agent.label());
      return;
    }
    bench.archiveClasses();
    try (MockModel model = new MockModel(bench.home().folder())) {
      Folder project = agent.configure(bench.home().newProject(), model);
      // The model's namespace has a supervisor of its own, and a first start fills an agent's
      // caches.
      new AgentRows(agent, model, project, List.of()).round(0);
      for (int round = 0; round < bench.scaled(4); round++) {
        new AgentRows(agent, model, project, CONTAINED).round(bench.scaled(40));
      }
      AgentRows contained = new AgentRows(agent, model, project, CONTAINED);
      AgentRows bare = new AgentRows(agent, model, project, List.of());
      List<AgentRows> all = new ArrayList<>(List.of(contained, bare));
      AgentRows build = null;
      if (agent == RealAgent.CODEX) {
        build = new AgentRows(agent, model, RealAgent.withCodexBuild(project), List.of());
        all.add(build);
      }
      // A start varies by more than its target allows, so quick agents get more rounds.
      long end = System.nanoTime() + MEASURING.toNanos();
      for (int round = 0;
          round < bench.scaled(MAX_ROUNDS) && (round < MIN_ROUNDS || System.nanoTime() < end);
          round++) {
        all.forEach(rows -> rows.round(CALLS));
        Collections.reverse(all);
      }
      String name = "`plinth agent " + agent.label() + "`, ";
      Table.ratio(name + "its start", Entrant.median(contained.starts), beside(bare.starts), 1.15);
      if (build != null) {
        Table.aside(
            name + "its start",
            Entrant.median(contained.starts),
            new Figure("bare, without npm's launcher", Entrant.median(build.starts)));
      }
      Table.added(
          name + "a command", Entrant.median(contained.commands), beside(bare.commands), 30);
      Table.added(name + "a write", Entrant.median(contained.writes), beside(bare.writes), 30);
      if (agent == RealAgent.CLAUDE) {
        measureLongHistory(bench, model, project);
      }
    }
  }

  /** Each of a project's transcripts is a path to hide. */
  private static void measureLongHistory(Bench bench, MockModel model, Folder project) {
    project.bare(
        """
        cd ~/.claude/projects/$(pwd -P | sed 's/[^A-Za-z0-9]/-/g')
        seq -f %%g.jsonl %d | xargs touch; seq -f %%g/tool-results 10 10 %1$d | xargs mkdir -p
        """
            .formatted(bench.scaled(TRANSCRIPTS)));
    AgentRows contained = new AgentRows(RealAgent.CLAUDE, model, project, CONTAINED);
    AgentRows bare = new AgentRows(RealAgent.CLAUDE, model, project, List.of());
    for (int round = 0; round < bench.scaled(MIN_ROUNDS); round++) {
      contained.round(CALLS);
      bare.round(CALLS);
    }
    String name = "`plinth agent claude` with 3,000 transcripts, ";
    Table.ratio(name + "its start", Entrant.median(contained.starts), beside(bare.starts), 1.15);
    Table.added(name + "a command", Entrant.median(contained.commands), beside(bare.commands), 30);
  }

  /** A start lasts until the model's first request, and a tool call until its next. */
  private void round(int calls) {
    double entering = timeToEnterNamespace();
    long began = System.nanoTime();
    try (AgentRun run = new AgentRun(agent, model, project, launcher)) {
      starts.add(since(began) - entering);
      for (int call = 0; call < calls; call++) {
        // Each call differs, since agents stop a model that repeats itself.
        String name = "f" + System.nanoTime();
        began = System.nanoTime();
        run.write(name, "text of " + name);
        writes.add(since(began));
        began = System.nanoTime();
        String seen = run.shell("cat " + name);
        commands.add(since(began));
        assertThat(seen).contains("text of " + name);
      }
      assertThat(run.finish().err()).doesNotContain("without its hook");
    }
    project.bare("git clean -qf");
  }

  /** It is the benchmark's own, and as a part of both starts it would flatter their ratio. */
  private double timeToEnterNamespace() {
    long began = System.nanoTime();
    try (InputStream out =
        project.builder(model.inside(List.of("echo"))).start().getInputStream()) {
      assertThat(out.read()).isEqualTo('\n');
      return since(began);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Figure beside(List<Double> bare) {
    return new Figure("bare", Entrant.median(bare));
  }

  private static double since(long nanos) {
    return (System.nanoTime() - nanos) / 1e6;
  }
}
