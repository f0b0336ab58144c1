package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.network.credentials.Credential;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.sandbox.Sandbox;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Gives each call its network rules, and points its tools at a proxy of its own. */
public final class NetworkFeature {
  public record Attached(Additions additions, NetworkRules rules) {}

  private final Nest nest;
  private final Map<String, SessionNetwork> sessions = new ConcurrentHashMap<>();
  private final Set<CallNetwork> calls = ConcurrentHashMap.newKeySet();

  public NetworkFeature(Nest nest) {
    this.nest = nest;
  }

  /** Sets the variables for the proxy, credentials and trust in {@code environment}. */
  public Attached attach(
      AdmittedCall call,
      Sandbox sandbox,
      FetchApproval fetches,
      Map<String, String> environment,
      List<Credential> modelKeys) {
    SessionNetwork session =
        sessions.compute(
            call.sessionId(),
            (id, known) -> {
              if (known != null && known.serves(sandbox)) {
                return known;
              }
              if (known != null) {
                known.close();
              }
              return new SessionNetwork(sandbox, nest, sessions.values());
            });
    CallInspection inspection = CallInspection.of(call, session, fetches, environment, modelKeys);
    CallNetwork network = new CallNetwork(call, session, fetches, inspection, nest);
    ProxyVariables.apply(environment, network.proxyPort(), network.mayLeave());
    Additions additions = new Additions();
    calls.add(network);
    additions.onTreeGone.add(() -> calls.remove(network));
    additions.onTreeGone.add(network::close);
    return new Attached(additions, network);
  }

  /** The person has widened a session's profile. */
  public void widened(String sessionId, Profile wider) {
    calls.forEach(call -> call.widen(sessionId, wider));
  }

  public void sessionEnded(String sessionId) {
    SessionNetwork session = sessions.remove(sessionId);
    if (session != null) {
      session.close();
    }
  }

  public void close() {
    sessions.keySet().forEach(this::sessionEnded);
  }
}
