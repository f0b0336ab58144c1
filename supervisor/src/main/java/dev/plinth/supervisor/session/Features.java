package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.git.GitGateFeature;
import dev.plinth.supervisor.features.limits.LimitsFeature;
import dev.plinth.supervisor.features.network.FetchApproval;
import dev.plinth.supervisor.features.network.NetworkFeature;
import dev.plinth.supervisor.features.network.credentials.Credential;
import dev.plinth.supervisor.features.undo.UndoFeature;
import dev.plinth.supervisor.sandbox.ClosedNetwork;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.sandbox.ResourceCaps;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Limits, the network, the instruction guard, undo and the git gate, for one supervisor. */
final class Features implements AutoCloseable {
  /** The parts of a launch that features choose. */
  record Rights(
      ResourceCaps caps, NetworkRules network, LaunchCallbacks.@Nullable GateEndpoint gate) {}

  private final Nest nest;
  private final Distribution distribution;
  private final NetworkFeature networks;
  private final UndoFeature undo;
  private @Nullable GitGateFeature gitGate;

  Features(Nest nest, Distribution distribution) {
    this.nest = nest;
    this.distribution = distribution;
    networks = new NetworkFeature(nest);
    undo = new UndoFeature(nest);
  }

  /** Adds each feature to a command. Watchers are consulted in the order that they are added. */
  Rights extend(CommandLauncher launcher, FetchApproval fetches, CallState state) {
    return extend(launcher, fetches, state, List.of());
  }

  /** Likewise for an agent, whose model's keys the proxy puts into its requests. */
  Rights extend(
      CommandLauncher launcher,
      FetchApproval fetches,
      CallState state,
      List<Credential> modelKeys) {
    AdmittedCall call = launcher.call;
    LimitsFeature.Attached limits =
        LimitsFeature.attach(
            call, (limit, why) -> state.kill(new Outcome.LimitHit(limit, why)), state::reportUsage);
    state.add(limits.additions());
    String limitsText = LimitsText.of(state.info.session(), call.mode(), call.guarantees());
    launcher.environment().put(LimitsText.VARIABLE, OsText.of(LimitsText.file(nest, limitsText)));
    if (!call.guarantees().contained()) {
      // Only limits can work without containment.
      return new Rights(limits.caps(), new ClosedNetwork(), null);
    }
    NetworkFeature.Attached network =
        networks.attach(call, launcher.sandbox, fetches, launcher.environment(), modelKeys);
    state.add(network.additions());
    UndoFeature.Attached journal = undo.attach(call, state.changes, state.log::recordOrHint);
    GitGateFeature.Attached git = gitGate().attach(call, launcher, journal.keeping());
    launcher.environment().putAll(git.additions().variables);
    state.add(InstructionGuard.attach(call, git.liesInOwnClone()));
    state.add(journal.additions());
    state.add(git.additions());
    return new Rights(limits.caps(), network.rules(), git.endpoint());
  }

  /** What the write tool gets. No process starts for such a call. */
  Additions extendWrite(AdmittedCall call) {
    return undo.attachToWrite(call);
  }

  void widened(String id, Profile wider) {
    networks.widened(id, wider);
  }

  void sessionEnded(String id) {
    runLogged(() -> networks.sessionEnded(id));
  }

  @Override
  public void close() {
    runLogged(networks::close);
    runLogged(undo::close);
    runLogged(() -> FileTrees.remove(LimitsText.folder(nest)));
  }

  /** Made when the first contained command needs it. */
  private synchronized GitGateFeature gitGate() {
    if (gitGate == null) {
      gitGate = new GitGateFeature(nest, distribution);
    }
    return gitGate;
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
