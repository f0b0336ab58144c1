package dev.plinth.supervisor.agents.ring;

import dev.plinth.supervisor.agents.hooks.HostedAgent;
import java.util.Map;
import java.util.function.IntConsumer;

/** The client that has started an agent, on a system that can serve the agent's channel. */
public interface AgentClient {
  /**
   * What serves each connection from the agent ring, and closes it. It admits only the hook and the
   * commands that the hook has rewritten.
   *
   * @param environment takes the place of whatever a connection sends, since the ring is not
   *     trusted to choose the programs and credentials of a call
   * @param onRequest run before each request
   */
  IntConsumer channel(HostedAgent agent, Map<String, String> environment, Runnable onRequest);

  /** Whether the person has pressed a key on the client's terminal since that {@code nanoTime}. */
  boolean keyPressedSince(long nanos);
}
