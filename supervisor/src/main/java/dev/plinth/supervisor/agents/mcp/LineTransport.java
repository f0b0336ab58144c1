package dev.plinth.supervisor.agents.mcp;

import dev.plinth.supervisor.agents.stdio.JsonLines;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCNotification;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse.JSONRPCError;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * The SDK's transport on a client's streams. It reads on the invocation's own thread, which so
 * learns when the input ends, and it carries cancellations both ways.
 */
final class LineTransport implements McpServerTransportProvider, McpServerTransport {
  private static final String CANCELLED = "notifications/cancelled";

  private final JsonLines lines;
  private final McpJsonMapper json;
  private final Map<Object, Disposable> serving = new ConcurrentHashMap<>();

  /** The ids that the SDK gave our unanswered requests, by their params. */
  private final Map<Object, Object> asking = Collections.synchronizedMap(new IdentityHashMap<>());

  private @Nullable McpServerSession session;

  LineTransport(JsonLines lines, McpJsonMapper json) {
    this.lines = lines;
    this.json = json;
  }

  /** Serves until the client's input ends, and then cancels what is under way. */
  void listen() throws IOException {
    try {
      for (byte[] line = lines.receive(); line != null; line = lines.receive()) {
        JSONRPCMessage message;
        try {
          message =
              McpSchema.deserializeJsonRpcMessage(json, new String(line, StandardCharsets.UTF_8));
        } catch (IOException | RuntimeException e) {
          lines.refuseUnreadable(line);
          continue;
        }
        receive(message);
      }
    } finally {
      serving.values().forEach(Disposable::dispose);
    }
  }

  /** Tells the client to drop our request with these params, unless it has answered. */
  void withdraw(Object params) {
    Object id = asking.remove(params);
    if (id != null) {
      send(new JSONRPCNotification(CANCELLED, Map.of("requestId", id)));
    }
  }

  private void receive(JSONRPCMessage message) {
    if (message instanceof JSONRPCNotification note && note.method().equals(CANCELLED)) {
      Object id = note.params() instanceof Map<?, ?> params ? params.get("requestId") : null;
      Disposable request = id == null ? null : serving.get(id);
      if (request != null) {
        request.dispose();
      }
      return;
    }
    if (message instanceof JSONRPCRequest call
        && call.method().equals("tools/call")
        && !(call.params() instanceof Map<?, ?> params && params.get("name") instanceof String)) {
      JSONRPCError error =
          new JSONRPCError(
              McpSchema.ErrorCodes.INVALID_PARAMS,
              "tools/call needs params with the tool's name.",
              null);
      send(new McpSchema.JSONRPCResponse(McpSchema.JSONRPC_VERSION, call.id(), null, error));
      return;
    }
    if (message instanceof McpSchema.JSONRPCResponse response) {
      asking.values().remove(response.id());
    }
    Mono<Void> work = session().handle(message);
    Disposable.Swap hold = Disposables.swap();
    if (message instanceof JSONRPCRequest request) {
      serving.put(request.id(), hold);
      work = work.doFinally(signal -> serving.remove(request.id(), hold));
    }
    hold.update(
        work.subscribe(
            null,
            failure ->
                LoggerFactory.getLogger(LineTransport.class).warn("a message failed", failure)));
  }

  private void send(JSONRPCMessage message) {
    if (message instanceof JSONRPCRequest request) {
      asking.put(request.params(), request.id());
    }
    try {
      lines.send(json.writeValueAsBytes(message));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private McpServerSession session() {
    return Objects.requireNonNull(session, "no server yet");
  }

  @Override
  public void setSessionFactory(McpServerSession.Factory factory) {
    session = factory.create(this);
  }

  @Override
  public Mono<Void> sendMessage(JSONRPCMessage message) {
    return Mono.fromRunnable(() -> send(message));
  }

  @Override
  public Mono<Void> notifyClients(String method, Object params) {
    return session().sendNotification(method, params);
  }

  @Override
  public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
    return json.convertValue(data, type);
  }

  @Override
  public List<String> protocolVersions() {
    return McpServerTransportProvider.super.protocolVersions();
  }

  @Override
  public Mono<Void> closeGracefully() {
    return Mono.empty();
  }

  /** The streams belong to the invocation. */
  @Override
  public void close() {}
}
