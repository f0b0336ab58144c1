package dev.plinth.supervisor.agents.rpc;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.stdio.JsonLines;
import dev.plinth.supervisor.agents.stdio.Params;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The client at the other end: JSON-RPC 2.0 requests, responses and notifications both ways. */
final class RpcPeer {
  private static final int METHOD_NOT_FOUND = -32601;
  private static final int INVALID_PARAMS = -32602;
  private static final int INTERNAL_ERROR = -32603;
  private static final int REFUSED = -32000;
  private static final int MAX_UNANSWERED = 1024;
  private static final int SHUTDOWN_TIMEOUT_SECONDS = 30;

  /** A method of ours. It is called in the order of the requests, and must not wait. */
  interface Method {
    CompletableFuture<Json> call(@Nullable Object id, Params params);
  }

  private final JsonLines lines;
  private final AtomicLong lastQuestion = new AtomicLong();
  private final Map<Object, CompletableFuture<Json>> questions = new ConcurrentHashMap<>();
  private final List<CompletableFuture<?>> unanswered = new CopyOnWriteArrayList<>();

  RpcPeer(JsonLines lines) {
    this.lines = lines;
  }

  /** Serves until the client's input ends. */
  void listen(Map<String, Method> methods) throws IOException {
    for (byte[] line = lines.receive(); line != null; line = lines.receive()) {
      try {
        receive(Json.parseBounded(new ByteArrayInputStream(line), JsonLines.MAX_BYTES), methods);
      } catch (IOException e) {
        lines.refuseUnreadable(line);
      }
    }
  }

  /** Waits until every request has had its response. */
  void finish() {
    CompletableFuture.allOf(unanswered.toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  void tell(String method, Json params) {
    lines.send(envelope(null).put("method", method).put("params", params).bytes());
  }

  /**
   * Sends a request without waiting. Cancelling the result withdraws it, and an error from the
   * client fails it.
   */
  CompletableFuture<Json> ask(String method, Json params) {
    String id = "q" + lastQuestion.incrementAndGet();
    CompletableFuture<Json> reply = new CompletableFuture<>();
    questions.put(id, reply);
    Background.run(
        () -> {
          lines.send(envelope(id).put("method", method).put("params", params).bytes());
          var unused =
              reply.whenCompleteAsync(
                  (result, failure) -> {
                    if (questions.remove(id) != null) {
                      tell("withdrawn", new Json().put("id", id));
                    }
                  },
                  Background::run);
        });
    return reply;
  }

  private void receive(Json message, Map<String, Method> methods) {
    Map<String, Object> fields = message.fields();
    Object id = fields.get("id");
    if (id != null && !(id instanceof String || id instanceof Number)) {
      lines.refuse(JsonLines.INVALID_REQUEST, "an id must be a string or a number.");
    } else if (!message.text("jsonrpc").equals("2.0")) {
      refuse(id, "a message needs \"jsonrpc\": \"2.0\".");
    } else if (fields.get("method") instanceof String name) {
      dispatch(id, name, fields.getOrDefault("params", new Json()), methods);
    } else if (id != null && !fields.containsKey("method")) {
      settle(id, fields.get("result"));
    } else if (!fields.containsKey("error")) {
      refuse(id, "a request needs a method, as a string.");
    }
  }

  private void settle(Object id, @Nullable Object result) {
    CompletableFuture<Json> reply = questions.remove(id);
    if (reply == null) {
      return;
    }
    if (result instanceof Json object) {
      reply.complete(object);
    } else {
      reply.completeExceptionally(new IOException("the client gave no result"));
    }
  }

  private void dispatch(
      @Nullable Object id, String name, Object params, Map<String, Method> methods) {
    Method method = methods.get(name);
    if (method == null) {
      fail(
          id,
          METHOD_NOT_FOUND,
          "there is no such method. Use: "
              + String.join(", ", new TreeSet<>(methods.keySet()))
              + ".");
    } else if (!(params instanceof Json named)) {
      fail(id, INVALID_PARAMS, "params must be an object.");
    } else if (unanswered.size() >= MAX_UNANSWERED && !name.equals("cancel")) {
      fail(id, REFUSED, MAX_UNANSWERED + " requests are under way. Wait for a response.");
    } else {
      try {
        CompletableFuture<?> sent =
            method
                .call(id, new Params(named.fields()))
                .handle(
                    (result, failure) -> {
                      respond(id, result, failure);
                      return null;
                    });
        unanswered.add(sent);
        var unused = sent.thenRun(() -> unanswered.removeIf(CompletableFuture::isDone));
      } catch (RuntimeException e) {
        respond(id, null, e);
      }
    }
  }

  private void respond(@Nullable Object id, @Nullable Json result, @Nullable Throwable failure) {
    if (failure == null) {
      if (id != null) {
        lines.send(envelope(id).put("result", result).bytes());
      }
    } else if (failure instanceof CompletionException && failure.getCause() != null) {
      respond(id, null, failure.getCause());
    } else if (failure instanceof Params.Invalid) {
      fail(id, INVALID_PARAMS, failure.getMessage());
    } else if (failure instanceof PlinthException) {
      fail(id, REFUSED, failure.getMessage());
    } else {
      LoggerFactory.getLogger(RpcPeer.class).error("a request failed", failure);
      fail(id, INTERNAL_ERROR, "internal error (" + failure + "). Please report it.");
    }
  }

  private void refuse(@Nullable Object id, String why) {
    if (id == null) {
      lines.refuse(JsonLines.INVALID_REQUEST, why);
    } else {
      fail(id, JsonLines.INVALID_REQUEST, why);
    }
  }

  /** A notification gets no response, even if it fails. */
  private void fail(@Nullable Object id, int code, @Nullable String why) {
    if (id != null) {
      lines.send(
          envelope(id).put("error", new Json().put("code", code).put("message", why)).bytes());
    }
  }

  private static Json envelope(@Nullable Object id) {
    return new Json().put("jsonrpc", "2.0").put("id", id);
  }
}
