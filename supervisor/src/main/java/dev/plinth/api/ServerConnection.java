package dev.plinth.api;

import dev.plinth.supervisor.base.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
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

  /** A request, and where the output of its command goes. */
  record Sent(long id, Map<String, OutputStream> sinks, CompletableFuture<Json> reply) {
    Json await() throws IOException, InterruptedException {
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

  Json call(String method, Json params) throws IOException, InterruptedException {
    return send(method, params, Map.of()).await();
  }

  Sent send(String method, Json params, Map<String, OutputStream> sinks) throws IOException {
    Sent sent = new Sent(lastId.incrementAndGet(), sinks, new CompletableFuture<>());
    byte[] message = envelope(sent.id()).put("method", method).put("params", params).bytes();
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
    write(
        envelope(null)
            .put("method", "cancel")
            .put("params", new Json().put("run", run.id()))
            .bytes());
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
        receive(Json.parse(line.getBytes(StandardCharsets.UTF_8)));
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

  private void receive(Json message) {
    switch (message.text("method")) {
      case "" -> settle(message);
      case "output" -> deliver(part(message, "params"));
      case "approval" -> {
        String id = message.text("id");
        Thread asking = daemon("plinth-approver", () -> ask(id, part(message, "params")));
        prompts.put(id, asking);
        asking.start();
      }
      case "withdrawn" ->
          Optional.ofNullable(prompts.get(part(message, "params").text("id")))
              .ifPresent(Thread::interrupt);
      default -> {}
    }
  }

  private void settle(Json response) {
    Sent sent = waiting.remove(response.number("id"));
    if (sent == null) {
      return;
    }
    if (response.fields().containsKey("error")) {
      sent.reply().completeExceptionally(new IOException(part(response, "error").text("message")));
    } else {
      sent.reply().complete(part(response, "result"));
    }
  }

  private void deliver(Json output) {
    Sent run = waiting.get(output.number("run"));
    OutputStream sink = run == null ? null : run.sinks().get(output.text("stream"));
    if (run == null || sink == null || run.reply().isDone()) {
      return;
    }
    try {
      sink.write(Base64.getDecoder().decode(output.text("data")));
      sink.flush();
    } catch (IOException | RuntimeException e) {
      run.reply().completeExceptionally(e);
    }
  }

  private void ask(String id, Json params) {
    Json response = envelope(id);
    try {
      ApprovalRequest.Choice choice =
          Objects.requireNonNull(approver).answer(ApprovalRequest.of(params));
      response.put("result", new Json().put("answer", choice.wireName()));
    } catch (InterruptedException | RuntimeException e) {
      response.put("error", new Json().put("code", -32000).put("message", e.toString()));
    } finally {
      prompts.remove(id);
      write(response.bytes());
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

  private static Json envelope(@Nullable Object id) {
    return new Json().put("jsonrpc", "2.0").put("id", id);
  }

  private static Json part(Json message, String name) {
    return message.fields().get(name) instanceof Json object ? object : new Json();
  }

  private static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }
}
