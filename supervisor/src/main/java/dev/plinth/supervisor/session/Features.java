package dev.plinth.supervisor.session;

import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.CallFeature;
import dev.plinth.supervisor.features.git.GitGateFeature;
import dev.plinth.supervisor.features.limits.LimitsFeature;
import dev.plinth.supervisor.features.network.NetworkFeature;
import dev.plinth.supervisor.features.undo.UndoFeature;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** The features of one supervisor, made when the first call needs them. */
final class Features implements AutoCloseable {
  private final Nest nest;
  private final Distribution distribution;
  private final List<CallFeature> made = new CopyOnWriteArrayList<>();

  Features(Nest nest, Distribution distribution) {
    this.nest = nest;
    this.distribution = distribution;
  }

  /** In the order that they attach. Only limits can work without containment. */
  synchronized List<CallFeature> forCall(boolean contained) {
    if (made.isEmpty()) {
      made.addAll(
          List.of(
              new LimitsFeature(nest, distribution),
              new NetworkFeature(nest, distribution),
              new InstructionGuard(),
              new UndoFeature(nest, distribution),
              new GitGateFeature(nest, distribution)));
    }
    return contained ? made : List.of(made.get(0));
  }

  void sessionEnded(String id) {
    made.forEach(feature -> runLogged(() -> feature.sessionEnded(id)));
  }

  @Override
  public void close() {
    made.forEach(feature -> runLogged(feature::close));
  }

  /** Runs one step of a clean-up, whose failure must not keep the other steps from running. */
  static void runLogged(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Features.class).error("a clean-up step failed", e);
    }
  }
}
