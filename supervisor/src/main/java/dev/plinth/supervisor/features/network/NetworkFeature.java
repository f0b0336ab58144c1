package dev.plinth.supervisor.features.network;

import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.CallFeature;
import dev.plinth.supervisor.features.CallSetup;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Gives each call its network rules, and points its tools at a proxy of its own. */
public final class NetworkFeature implements CallFeature {
  private final Nest nest;
  private final Map<String, SessionNetwork> sessions = new ConcurrentHashMap<>();

  public NetworkFeature(Nest nest, Distribution distribution) {
    this.nest = nest;
  }

  @Override
  public void attach(CallSetup call) {
    SessionNetwork session =
        sessions.compute(
            call.sessionId(),
            (id, known) -> {
              if (known != null && known.serves(call.sandbox())) {
                return known;
              }
              if (known != null) {
                known.close();
              }
              return new SessionNetwork(call.sandbox());
            });
    CallNetwork network = new CallNetwork(call, session, nest);
    call.onTreeGone(network::close);
    call.setNetwork(network);
    ProxyVariables.apply(call.environment(), network.proxyPort(), network.mayLeave());
  }

  @Override
  public void sessionEnded(String sessionId) {
    SessionNetwork session = sessions.remove(sessionId);
    if (session != null) {
      session.close();
    }
  }

  @Override
  public void close() {
    sessions.keySet().forEach(this::sessionEnded);
  }
}
