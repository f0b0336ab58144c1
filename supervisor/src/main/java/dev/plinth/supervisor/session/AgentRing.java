package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.floor.AgentState;
import dev.plinth.supervisor.features.network.credentials.Credential;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** An agent that the person has started in a session, with what it gets beyond its commands. */
public interface AgentRing {
  /** The name under which the ledger and undo list the agent's own work. */
  String subject();

  List<String> argv();

  AgentState state();

  /** Its model's servers, each as {@code host:port}. */
  List<String> hosts();

  /** The keys for which its variables hold placeholders. */
  List<Credential> modelKeys();

  /** Set after the environment is filtered, so they may hold its key. */
  Map<String, String> variables(String tempDirectory);

  /** Whether a refusal is of something that the agent does without, and so is not reported. */
  boolean isHarmless(Denial denial);

  /** Told of each program that starts in the ring. Must not block. */
  void starting(List<String> argv);

  /**
   * What takes ownership of each connection from the ring.
   *
   * @param nextToolCall to be run before each of the agent's tool calls
   */
  IntConsumer channel(Runnable nextToolCall);
}
