package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.Durations;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Outcome;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.RunRequest;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.Streams;
import dev.plinth.supervisor.session.Supervisor;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers agents' hooks, and runs the commands that it has rewritten. Safe for concurrent use. */
public final class AgentHooks {
  private static final Duration MAX_IDLE = Duration.ofHours(1);

  /** An agent goes ahead when its hook times out, and the shortest default is a minute. */
  private static final Duration TIMEOUT = Duration.ofSeconds(50);

  /** Codex applies such a call itself, but only if it has not been rewritten. */
  private static final Pattern PATCH_BY_SHELL =
      Pattern.compile("\\s*+(cd [^&\\n]++&& *+)?apply_?patch *+<<");

  private final Nest nest;
  private final ShellText shell;
  private final AgentSessions sessions;
  private final PromptQueue promptQueue;
  private final OneTimeStore<Ticket> tickets = new OneTimeStore<>();
  private final OneTimeStore<String> lastDirectories = new OneTimeStore<>();

  public AgentHooks(Supervisor supervisor, Nest nest, Distribution distribution) {
    this.nest = nest;
    shell = new ShellText(distribution);
    sessions = new AgentSessions(supervisor, nest, MAX_IDLE);
    promptQueue = supervisor.promptQueue();
  }

  /**
   * The agent's answer to the payload. Whatever this throws must block the call.
   *
   * @param directory the working directory of the hook's process
   * @param gone completes when the agent no longer waits, which withdraws any prompt
   * @param hosted null for an agent outside containment
   */
  public Json answer(
      Agent agent,
      InputStream in,
      Path directory,
      Map<String, String> environment,
      CompletableFuture<?> gone,
      @Nullable HostedAgent hosted)
      throws InterruptedException {
    CompletableFuture<Json> answer =
        CompletableFuture.supplyAsync(
            () ->
                HookPayload.use(
                    agent,
                    in,
                    sent -> {
                      HookPayload payload =
                          hosted == null || hosted.dialog() ? sent : sent.withoutDialog();
                      Path start =
                          hosted == null ? payload.start(directory, environment) : hosted.start();
                      return rule(payload, start, environment, gone, hosted).answerTo(payload);
                    }),
            Background::run);
    try {
      return answer.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new PlinthException(
          "no answer came within %s, so the call is blocked. Send it again."
              .formatted(Durations.show(TIMEOUT)),
          e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof PlinthException known
          ? known
          : new IllegalStateException(e.getCause());
    }
  }

  /** Runs a rewritten command and returns its exit status. */
  public int run(
      String id, String text, Caller client, Streams streams, @Nullable HostedAgent hosted) {
    Ticket ticket = tickets.take(id);
    if (ticket == null
        || !ticket.text().equals(text)
        || (hosted != null && !hosted.session().equals(ticket.session()))) {
      throw new PlinthException(
          "this call's ticket has expired, was used already or is for another command, so nothing"
              + " ran. Send the command itself again.");
    }
    // An agent that stops a command means all of it, and cannot see the processes to signal them.
    client.control().actOnWholeTree();
    ticket.session().fileTools().catchUp();
    Caller caller =
        new Caller(
            client.directory(),
            client.environment(),
            client.umask(),
            hosted == null || hosted.answeredSince().test(ticket.issued())
                ? ticket.approverIn(client.directory())
                : Approver.NOBODY,
            false,
            client.notices(),
            client.control());
    DirectoryReport report = new DirectoryReport(streams);
    RunRequest request =
        ticket.followed()
            ? new RunRequest(new Program.FollowedScript(text), report, ticket.mode(), null, null)
            : new RunRequest(new Program.Script(text), streams, ticket.mode(), null, null);
    CallResult result = ticket.session().run(caller, request);
    CallResult.Identity call = result.call();
    if (result.outcome() instanceof Outcome.Signalled && call != null) {
      // As after a Ctrl-C, which background processes ignore.
      ticket.session().stop(call.id());
    }
    sessions.touch(ticket.session());
    String directory = report.directory();
    if (directory != null) {
      lastDirectories.put(id, directory, TIMEOUT);
    }
    return result.exitStatus();
  }

  /**
   * Where a ticket's command ended, as a word for {@code cd} that no final newline is lost from.
   */
  public String directoryAfter(String id) {
    return Objects.requireNonNullElse(lastDirectories.take(id), ".") + "/";
  }

  private HookAnswer rule(
      HookPayload payload,
      Path start,
      Map<String, String> environment,
      CompletableFuture<?> gone,
      @Nullable HostedAgent hosted) {
    ToolIntent intent = AgentTools.intent(payload, nest.home(), hosted != null);
    if (intent == null) {
      return HookAnswer.NO_OBJECTION;
    }
    Session session =
        hosted == null ? sessions.sessionFor(payload, start, environment) : hosted.session();
    // Codex goes on without the hook once the folder that it starts hooks in is gone.
    session.pin(LinkResolver.resolve(start));
    session.fileTools().catchUp();
    if (intent instanceof ToolIntent.Command command) {
      return ruleCommand(command, payload, start, session, payload.caller(environment, gone));
    }
    AgentSettings settings = new AgentSettings(payload.agent(), nest.home(), start, environment);
    return new OwnWorkJudge(payload, settings, session, hosted != null, gone)
        .rule((ToolIntent.OwnWork) intent);
  }

  private HookAnswer ruleCommand(
      ToolIntent.Command command, HookPayload payload, Path start, Session session, Caller caller) {
    ShellText.requirePosix();
    if (payload.agent() == Agent.CODEX && PATCH_BY_SHELL.matcher(command.text()).lookingAt()) {
      throw new PlinthException(
          "apply_patch is no command here. Call the apply_patch tool with the same patch.");
    }
    Path directory = LinkResolver.resolve(command.directory());
    Call call = Call.script(command.text(), directory, caller.environment());
    Mode mode = payload.shellMode();
    Decision decision = session.check(call, mode);
    AgentRule own =
        decision.verdict() == Verdict.DENY ? null : objection(call, payload, start, session);
    if (own != null && (own.verdict() == Verdict.DENY || !payload.hasDialog())) {
      Decision refusal = own.refusal(decision);
      session.refer(caller, call, refusal, mode);
      return HookAnswer.deny(refusal.denial(call.tool()));
    }
    boolean asks = decision.verdict() == Verdict.ASK && !session.profile().unattended();
    Ticket.Approval approval = null;
    if (asks && payload.hasDialog()) {
      approval = new Ticket.Approval(session.refer(caller, call, decision, mode), directory, null);
    } else if (decision.verdict() == Verdict.ALLOW && payload.hasDialog()) {
      approval = gateQuestion(call, mode, session, caller);
    } else if (decision.verdict() != Verdict.ALLOW && !(asks && promptQueue.isAttended())) {
      Denial denial = session.permit(caller, call, mode);
      if (denial != null) {
        return HookAnswer.deny(denial);
      }
    }
    // The run judges the call again, and puts what is still open to `plinth approve`.
    boolean followed = command.keepsDirectory() && ShellText.mayMove(command.text());
    Ticket ticket =
        new Ticket(session, command.text(), mode, followed, approval, System.nanoTime());
    String id = UUID.randomUUID().toString();
    tickets.put(id, ticket, approval == null ? MAX_IDLE : session.profile().promptExpiry());
    String rewritten = shell.run(payload.agent(), id, ticket);
    if (approval == null && own != null) {
      String reason = "The rule %s in %s asks about this.".formatted(own.text(), own.source());
      return new HookAnswer(Verdict.ASK, SafeText.line(reason), rewritten);
    }
    return approval == null
        ? new HookAnswer(Verdict.ALLOW, "", rewritten)
        : HookAnswer.ask(List.of(approval.question()), rewritten);
  }

  /**
   * What the git gate will ask, for the agent's dialog. With `plinth approve` open, it asks there.
   */
  private Ticket.@Nullable Approval gateQuestion(
      Call call, @Nullable Mode mode, Session session, Caller caller) {
    if (!call.subject().contains("git")
        || session.profile().unattended()
        || promptQueue.isAttended()) {
      return null;
    }
    Decision foreseen = session.forecast(call, mode);
    if (foreseen.verdict() != Verdict.ASK) {
      return null;
    }
    // A headless agent shows the question to its model as a refusal.
    String otherwise = "or: " + foreseen.remedy().replaceFirst("\\.$", "");
    Question question = session.refer(caller, call, foreseen, mode).withDetails(List.of(otherwise));
    return new Ticket.Approval(question, call.directory(), foreseen.rule());
  }

  /** The agent's own rule against a command. Its files are read anew, so that edits hold. */
  private @Nullable AgentRule objection(
      Call call, HookPayload payload, Path start, Session session) {
    AgentSettings settings =
        new AgentSettings(payload.agent(), nest.home(), start, call.environment());
    return AgentRules.read(settings, payload)
        .objection(call, new Surroundings(nest.home(), session.workspace(), call.environment()));
  }
}
