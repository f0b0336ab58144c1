package dev.plinth.supervisor.agents.mcp;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.stdio.JsonLines;
import dev.plinth.supervisor.agents.stdio.Params;
import dev.plinth.supervisor.agents.stdio.ServerLimits;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Session;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator.ValidationResponse;
import io.modelcontextprotocol.server.McpAsyncServerExchange;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One MCP client's server: the tools of {@code tools.json}, in one session. */
public final class ToolServer {
  private static final int MAX_CALLS = 64;
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);

  /** The profile's expiry ends a prompt, so the SDK's own limit must not come first. */
  private static final Duration NO_LIMIT = Duration.ofDays(365);

  private final ServerLimits terms;
  private final Session session;
  private final LineTransport transport;
  private final Map<String, BiFunction<Caller, Params, ToolReply>> tools;
  private final Semaphore places = new Semaphore(MAX_CALLS);

  private ToolServer(ServerLimits terms, Session session, LineTransport transport) {
    this.terms = terms;
    this.session = session;
    this.transport = transport;
    ShellTools shell = new ShellTools(session);
    FileTools files = new FileTools(session);
    tools =
        Map.of(
            "run", shell::run,
            "job", (caller, params) -> shell.job(params),
            "read", files::read,
            "write", files::write,
            "edit", files::edit,
            "fetch", new WebTool(session)::fetch,
            "submit_plan", this::submitPlan);
  }

  /** Serves until the client's input ends. */
  public static void serve(ServerLimits terms, Session session, JsonLines lines)
      throws IOException {
    JsonFactory bounded =
        JsonFactory.builder()
            .streamReadConstraints(
                StreamReadConstraints.builder().maxTokenCount(Json.MAX_TOKENS).build())
            .build();
    McpJsonMapper json =
        new JacksonMcpJsonMapper(new ObjectMapper(bounded).addMixIn(Json.class, AsFields.class));
    new ToolServer(terms, session, new LineTransport(lines, json)).listen(json);
  }

  private void listen(McpJsonMapper json) throws IOException {
    String version = ToolServer.class.getPackage().getImplementationVersion();
    McpServer.AsyncSpecification<?> server =
        McpServer.async(transport)
            .serverInfo("plinth", Objects.requireNonNullElse(version, "unknown"))
            .instructions(instructions())
            .capabilities(McpSchema.ServerCapabilities.builder().tools(false).build())
            .requestTimeout(NO_LIMIT)
            .jsonMapper(json)
            // Params checks each argument, and Dialog each answer.
            .validateToolInputs(false)
            .jsonSchemaValidator((schema, value) -> ValidationResponse.asValid(""));
    try (InputStream table =
        Objects.requireNonNull(ToolServer.class.getResourceAsStream("tools.json"))) {
      for (McpSchema.Tool tool :
          json.readValue(table.readAllBytes(), new TypeRef<List<McpSchema.Tool>>() {})) {
        server.toolCall(tool, (client, request) -> call(tool, client, request));
      }
    }
    server.build();
    transport.listen();
  }

  private String instructions() {
    return "These tools act in the workspace %s under Plinth, and relative paths start there. A denial names its rule and what to do instead: follow that, and do not look for a way round it.%s\n\n%s"
        .formatted(
            OsText.of(session.workspace()),
            session.modeControl().modeState().planFirst()
                ? " Nothing can change until a plan sent with submit_plan is approved."
                : "",
            session.limitsText());
  }

  private Mono<CallToolResult> call(
      McpSchema.Tool tool, McpAsyncServerExchange client, CallToolRequest request) {
    if (!places.tryAcquire()) {
      return Mono.just(
          ToolReply.failure(MAX_CALLS + " calls are under way. Wait for one to end.").result());
    }
    Caller caller =
        terms.caller(
            session.workspace(),
            ElicitationApprover.of(client, transport),
            line -> {},
            new Control());
    Disposable heartbeat = heartbeat(client, request.progressToken());
    CompletableFuture<CallToolResult> result =
        CompletableFuture.supplyAsync(
            () -> {
              try {
                return perform(tool, caller, request).result();
              } finally {
                heartbeat.dispose();
                places.release();
              }
            },
            Background::run);
    return Mono.fromFuture(result, true)
        .doOnCancel(
            () -> {
              // A background job outlives the call that started it.
              if (!result.isDone()) {
                caller.control().cancel();
              }
            });
  }

  private ToolReply perform(McpSchema.Tool tool, Caller caller, CallToolRequest request) {
    Map<?, ?> properties = (Map<?, ?>) Objects.requireNonNull(tool.inputSchema().get("properties"));
    try {
      Params params =
          new Params(Objects.requireNonNullElse(request.arguments(), Map.of()))
              .only(properties.keySet().stream().map(String::valueOf).toList());
      return Objects.requireNonNull(tools.get(tool.name())).apply(caller, params);
    } catch (Params.Invalid | PlinthException e) {
      return ToolReply.failure(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(ToolServer.class).error("{} failed", tool.name(), e);
      return ToolReply.failure("internal error (" + e + "). Please report it.");
    }
  }

  /** Keeps a client from giving up on a long build or an open prompt. */
  private static Disposable heartbeat(McpAsyncServerExchange client, @Nullable Object token) {
    if (token == null) {
      return () -> {};
    }
    return Flux.interval(HEARTBEAT, Schedulers.boundedElastic())
        .onBackpressureDrop()
        .concatMap(
            beat ->
                client.progressNotification(
                    McpSchema.ProgressNotification.builder(token, beat + 1.0).build()))
        .subscribe();
  }

  private ToolReply submitPlan(Caller caller, Params params) {
    String state = terms.submit(session, params.text("plan"), caller.approver()).join();
    String next =
        switch (state) {
          case "approved" -> "The plan is approved. Go ahead.";
          case "rejected" -> "The plan was rejected. Ask the person what to change.";
          default ->
              "The plan awaits approval. Ask the person to run: plinth plan approve --session "
                  + session.id();
        };
    return new ToolReply().put("state", state).text("message", next);
  }

  /** Lets the SDK write our own JSON objects. */
  abstract static class AsFields {
    @JsonValue
    abstract Map<String, Object> fields();
  }
}
