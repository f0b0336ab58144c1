package dev.plinth.api;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The client's side of docs/serve.md, over one server process. */
final class ServerConnection {
  /** The server cannot say which request it found too long. */
  private static final int MAX_MESSAGE_BYTES = 8 << 20;

  private static final JsonMapper JSON =
      JsonMapper.builder().disable(JsonNodeFeature.WRITE_NULL_PROPERTIES).build();

  /** A request, and where the output of its command goes. */
  record Sent(long id, Map<String, OutputStream> sinks, CompletableFuture<JsonNode> reply) {
    JsonNode await() throws IOException, InterruptedException {
      try {
        return reply.get();
      } catch (ExecutionException e) {
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        throw new IOException(cause.getMessage(), cause);
      }
    }

    void awaitUnlessOver(Sent other) throws IOException, InterruptedException {
      new Sent(id, sinks, reply.applyToEither(other.reply, first -> first)).await();
    }
  }

  private final Process server;
  private final @Nullable ApprovalHandler approver;
  private final AtomicLong lastId = new AtomicLong();
  private final Map<Long, Sent> waiting = new ConcurrentHashMap<>();
  private final Map<String, Thread> prompts = new ConcurrentHashMap<>();

  /** Completes with the reason once the server says no more. */
  private final CompletableFuture<String> ended = new CompletableFuture<>();

  ServerConnection(Process server, @Nullable ApprovalHandler approver) {
    this.server = server;
    this.approver = approver;
    daemon("plinth-session", this::listen).start();
  }

  JsonNode call(String method, JsonNode params) throws IOException, InterruptedException {
    return send(method, params, Map.of()).await();
  }

  Sent send(String method, JsonNode params, Map<String, OutputStream> sinks) throws IOException {
    Sent sent = new Sent(lastId.incrementAndGet(), sinks, new CompletableFuture<>());
    byte[] message =
        bytes(envelope().put("id", sent.id()).put("method", method).set("params", params));
    if (message.length > MAX_MESSAGE_BYTES) {
      throw new IOException(
          "the request is larger than 8 MiB, so nothing ran. Pass the data as input.");
    }
    waiting.put(sent.id(), sent);
    if (ended.isDone()) {
      failWaiting();
    }
    if (!write(message)) {
      // Once it has gone, the listener tells why.
      close();
    }
    return sent;
  }

  /** Ends a run, whose streams get nothing more. */
  void cancel(Sent run) {
    waiting.remove(run.id());
    write(bytes(envelope().put("method", "cancel").set("params", object().put("run", run.id()))));
  }

  void close() {
    try {
      server.getOutputStream().close();
    } catch (IOException e) {
      // It has gone already.
    }
    server.onExit().completeOnTimeout(server, 1, TimeUnit.MINUTES).join();
    // Unlike Process.destroy, this leaves the last responses to be read.
    server.toHandle().destroyForcibly();
  }

  private void listen() {
    String why = "the session has ended. Open a new one.";
    try (BufferedReader lines = server.inputReader(StandardCharsets.UTF_8);
        BufferedReader complaints = server.errorReader(StandardCharsets.UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        receive(JSON.readTree(line));
      }
      String complaint = complaints.lines().collect(Collectors.joining("\n"));
      why = complaint.isEmpty() ? why : complaint;
    } catch (IOException e) {
      why = "lost the connection to Plinth (" + e.getMessage() + ").";
    } finally {
      ended.complete(why);
      failWaiting();
      prompts.values().forEach(Thread::interrupt);
      close();
    }
  }

  private void receive(JsonNode message) {
    switch (message.path("method").asText()) {
      case "" -> settle(message);
      case "output" -> deliver(message.path("params"));
      case "approval" -> {
        String id = message.path("id").asText();
        Thread asking = daemon("plinth-approver", () -> ask(id, message.path("params")));
        prompts.put(id, asking);
        asking.start();
      }
      case "withdrawn" ->
          Optional.ofNullable(prompts.get(message.path("params").path("id").asText()))
              .ifPresent(Thread::interrupt);
      default -> {}
    }
  }

  private void settle(JsonNode response) {
    Sent sent = waiting.remove(response.path("id").asLong());
    if (sent == null) {
      return;
    }
    if (response.has("error")) {
      sent.reply()
          .completeExceptionally(new IOException(response.path("error").path("message").asText()));
    } else {
      sent.reply().complete(response.path("result"));
    }
  }

  private void deliver(JsonNode output) {
    Sent run = waiting.get(output.path("run").asLong());
    OutputStream sink = run == null ? null : run.sinks().get(output.path("stream").asText());
    if (run == null || sink == null || run.reply().isDone()) {
      return;
    }
    try {
      sink.write(Base64.getDecoder().decode(output.path("data").asText()));
      sink.flush();
    } catch (IOException | RuntimeException e) {
      run.reply().completeExceptionally(e);
    }
  }

  private void ask(String id, JsonNode params) {
    ObjectNode response = envelope().put("id", id);
    try {
      ApprovalRequest.Choice choice =
          Objects.requireNonNull(approver).answer(ApprovalRequest.of(params));
      response.set("result", object().put("answer", choice.wireName()));
    } catch (InterruptedException | RuntimeException e) {
      response.set("error", object().put("code", -32000).put("message", e.toString()));
    } finally {
      prompts.remove(id);
      write(bytes(response));
    }
  }

  private synchronized boolean write(byte[] message) {
    try {
      OutputStream requests = server.getOutputStream();
      requests.write(message);
      requests.write('\n');
      requests.flush();
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private void failWaiting() {
    waiting
        .values()
        .forEach(sent -> sent.reply().completeExceptionally(new IOException(ended.join())));
    waiting.values().removeIf(sent -> sent.reply().isDone());
  }

  private static ObjectNode envelope() {
    return object().put("jsonrpc", "2.0");
  }

  /** A field that is null is left out. */
  static ObjectNode object() {
    return JSON.createObjectNode();
  }

  private static byte[] bytes(JsonNode message) {
    try {
      return JSON.writeValueAsBytes(message);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }
}
