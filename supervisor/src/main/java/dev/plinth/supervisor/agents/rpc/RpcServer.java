package dev.plinth.supervisor.agents.rpc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.stdio.JsonLines;
import dev.plinth.supervisor.agents.stdio.Params;
import dev.plinth.supervisor.agents.stdio.PipedRun;
import dev.plinth.supervisor.agents.stdio.ServerLimits;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.ModeState;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.Report;
import dev.plinth.supervisor.session.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The methods of docs/serve.md, for one client. It can reach only the sessions that it opened. */
public final class RpcServer {
  private static final int PROTOCOL = 1;
  private static final int MAX_RUNS = 64;

  private record Opened(Session session, boolean answersPrompts) {}

  private record Run(PipedRun pipes, Control control) {}

  private final ServerLimits terms;
  private final RpcPeer peer;
  private final Map<String, Opened> sessions = new ConcurrentHashMap<>();
  private final Map<Object, Run> runs = new ConcurrentHashMap<>();

  private RpcServer(ServerLimits terms, RpcPeer peer) {
    this.terms = terms;
    this.peer = peer;
  }

  /** Serves until the client's input ends, and then ends its sessions. */
  public static void serve(ServerLimits terms, JsonLines lines) throws IOException {
    new RpcServer(terms, new RpcPeer(lines)).listen();
  }

  private void listen() throws IOException {
    try {
      peer.listen(
          Map.of(
              "session.open", (id, params) -> completedFuture(open(params)),
              "session.close", (id, params) -> close(params),
              "check", (id, params) -> completedFuture(check(params)),
              "run", this::run,
              "stdin", (id, params) -> stdin(params),
              "cancel", (id, params) -> completedFuture(cancel(params)),
              "plan.submit", (id, params) -> submit(params)));
    } finally {
      sessions.values().forEach(opened -> opened.session().close());
      peer.finish();
    }
  }

  private Json open(Params params) {
    boolean answersPrompts = params.only("mode", "plan_first", "approvals").flag("approvals");
    Session session = terms.open(mode(params), params.flag("plan_first"));
    sessions.put(session.id(), new Opened(session, answersPrompts));
    ModeState modeState = session.modeControl().modeState();
    return Report.describe(
        session.guarantees(),
        new Json()
            .put("protocol", PROTOCOL)
            .put("session", session.id())
            .put("workspace", OsText.of(session.workspace()))
            .put("mode", modeState.mode().label())
            .put("plan_first", modeState.planFirst()));
  }

  private CompletableFuture<Json> close(Params params) {
    Session session = opened(params.only("session")).session();
    sessions.remove(session.id());
    return CompletableFuture.runAsync(session::close, Background::run)
        .thenApply(done -> new Json());
  }

  private Json check(Params params) {
    params.only("session", "command", "argv", "read", "write", "fetch", "cwd", "mode");
    Session session = opened(params).session();
    Path here = params.directory(session.workspace());
    Map<String, String> environment = terms.options().environment();
    Call call =
        switch (params.oneOf("command", "argv", "read", "write", "fetch")) {
          case "command" -> Call.script(params.word("command"), here, environment);
          case "argv" -> Call.argv(params.words("argv"), here, environment);
          case "read" -> Call.read(params.word("read"), here);
          case "write" -> Call.write(params.word("write"), here);
          default -> Call.fetch(params.word("fetch"), here);
        };
    Decision decision = session.forecast(call, mode(params));
    return Report.describe(decision)
        .put("remedy", decision.verdict() == Verdict.DENY ? decision.remedy() : null);
  }

  private CompletableFuture<Json> run(@Nullable Object id, Params params) {
    params.only("session", "command", "argv", "cwd", "mode", "timeout_ms", "stdin");
    if (id == null || runs.containsKey(id)) {
      throw new Params.Invalid("a run needs an id that no other run is using.");
    }
    if (runs.size() >= MAX_RUNS) {
      throw new PlinthException(
          MAX_RUNS + " runs are under way, so nothing ran. Wait for one, or cancel it.");
    }
    Opened opened = opened(params);
    Program program =
        params.oneOf("command", "argv").equals("argv")
            ? new Program.Argv(params.words("argv"))
            : new Program.Script(params.word("command"));
    Mode mode = mode(params);
    Duration timeout = params.millis("timeout_ms");
    Caller caller =
        terms.caller(
            params.directory(opened.session().workspace()),
            approver(opened, id),
            line -> peer.tell("notice", new Json().put("run", id).put("text", line)),
            new Control());
    Output output = new Output(peer, id);
    PipedRun pipes =
        new PipedRun(bytes -> output.send("stdout", bytes), bytes -> output.send("stderr", bytes));
    if (!params.flag("stdin")) {
      var unused = pipes.endInput();
    }
    runs.put(id, new Run(pipes, caller.control()));
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return Report.of(pipes.run(opened.session(), caller, program, mode, timeout));
          } finally {
            output.end();
            runs.remove(id);
          }
        },
        Background::run);
  }

  private CompletableFuture<Json> stdin(Params params) {
    Run run = runs.get(params.only("run", "data", "eof").id("run"));
    if (run == null) {
      throw new PlinthException("no such run is under way.");
    }
    boolean last = params.flag("eof");
    CompletableFuture<?> fed = run.pipes().feed(data(params));
    return (last ? run.pipes().endInput() : fed)
        .handle(
            (done, failure) -> {
              if (failure != null) {
                throw new PlinthException("the command does not read its input any more.");
              }
              return new Json();
            });
  }

  private Json cancel(Params params) {
    Run run = runs.get(params.only("run").id("run"));
    if (run != null) {
      run.control().cancel();
    }
    return new Json().put("found", run != null);
  }

  private CompletableFuture<Json> submit(Params params) {
    Opened opened = opened(params.only("session", "plan"));
    return terms
        .submit(opened.session(), params.text("plan"), approver(opened, null))
        // Whoever settles a plan holds the session's lock, and must not wait for the client.
        .thenApplyAsync(state -> new Json().put("state", state), Background::run);
  }

  private Approver approver(Opened opened, @Nullable Object run) {
    return opened.answersPrompts() ? new PeerApprover(peer, run) : Approver.NOBODY;
  }

  private Opened opened(Params params) {
    Opened opened = sessions.get(params.text("session"));
    if (opened == null) {
      throw new PlinthException("this client has no such session. Start one with session.open.");
    }
    return opened;
  }

  private static @Nullable Mode mode(Params params) {
    try {
      return params.has("mode") ? Mode.parse(params.text("mode")) : null;
    } catch (PlinthException e) {
      throw new Params.Invalid(String.valueOf(e.getMessage()));
    }
  }

  private static byte[] data(Params params) {
    try {
      return Base64.getDecoder().decode(params.has("data") ? params.text("data") : "");
    } catch (IllegalArgumentException e) {
      throw new Params.Invalid("\"data\" must be base64, with no line breaks.");
    }
  }

  /** A run's output. None follows its response, after which the id is free for another. */
  private static final class Output {
    private final RpcPeer peer;
    private final Object run;
    private boolean ended;

    Output(RpcPeer peer, Object run) {
      this.peer = peer;
      this.run = run;
    }

    synchronized void send(String stream, byte[] bytes) {
      if (!ended) {
        String data = Base64.getEncoder().encodeToString(bytes);
        peer.tell("output", new Json().put("run", run).put("stream", stream).put("data", data));
      }
    }

    synchronized void end() {
      ended = true;
    }
  }
}
