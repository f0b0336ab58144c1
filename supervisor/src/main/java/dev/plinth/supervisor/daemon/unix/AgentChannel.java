package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Message;
import dev.plinth.supervisor.agents.hooks.HostedAgent;
import dev.plinth.supervisor.base.Background;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Serves the connections of one agent ring, which can submit its session's calls and no more. */
final class AgentChannel implements IntConsumer {
  private static final int MAX_CONNECTIONS = 128;
  private static final Pattern TICKET = Pattern.compile("[0-9a-f][0-9a-f-]*");

  final HostedAgent agent;
  final Map<String, String> environment;

  private final Server server;
  private final Runnable onRequest;
  private final Semaphore room = new Semaphore(MAX_CONNECTIONS);

  AgentChannel(
      Server server, HostedAgent agent, Map<String, String> environment, Runnable onRequest) {
    this.server = server;
    this.agent = agent;
    this.environment = Map.copyOf(environment);
    this.onRequest = onRequest;
  }

  @Override
  public void accept(int descriptor) {
    Descriptor socket = new Descriptor(descriptor);
    if (!room.tryAcquire()) {
      socket.close();
      return;
    }
    Background.run(
        () -> {
          try (socket) {
            serve(socket);
          } catch (IOException e) {
            LoggerFactory.getLogger(AgentChannel.class).debug("dropped: {}", e.getMessage());
          } finally {
            room.release();
          }
        });
  }

  /** Whether the words are the hook's, or those of a command that it has rewritten. */
  static boolean admits(List<String> words) {
    boolean rewritten =
        words.size() == 5
            && words.subList(0, 2).equals(List.of("run", "--ticket"))
            && TICKET.matcher(words.get(2)).matches()
            && List.of("-c", "--").contains(words.get(3));
    return rewritten || isHook(words);
  }

  private static boolean isHook(List<String> words) {
    return !words.isEmpty() && words.get(0).equals("hook");
  }

  private void serve(Descriptor socket) throws IOException {
    try (Message first = Server.firstMessage(socket)) {
      if (first == null || first.type() != ClientProtocol.INVOKE) {
        return;
      }
      SocketRequest request = SocketRequest.parse(first);
      if (!admits(request.arguments())) {
        Server.refuse(
            socket, "an agent cannot use Plinth's commands. Ask the person to run this outside.");
        return;
      }
      // A hook only judges, so the last tool call can be sealed meanwhile.
      if (isHook(request.arguments())) {
        CompletableFuture<Void> sealed = CompletableFuture.runAsync(onRequest, Background::run);
        try {
          server.invoke(request, first, socket, this, sealed::join);
        } finally {
          sealed.join();
        }
      } else {
        onRequest.run();
        server.invoke(request, first, socket, this, () -> {});
      }
    }
  }
}
