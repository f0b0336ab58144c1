package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.Effect;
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
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.RunRequest;
import dev.plinth.supervisor.session.SearchReach;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.Streams;
import dev.plinth.supervisor.session.Supervisor;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers agents' hooks, and runs the commands that it has rewritten. Safe for concurrent use. */
public final class AgentHooks {
  private static final Duration MAX_IDLE = Duration.ofHours(1);

  /** An agent goes ahead when its hook times out, and the shortest default is a minute. */
  private static final Duration TIMEOUT = Duration.ofSeconds(50);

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
            () -> {
              HookPayload payload = HookPayload.read(agent, in);
              if (hosted != null && !hosted.dialog()) {
                payload = payload.withoutDialog();
              }
              Path start = hosted == null ? payload.start(directory, environment) : hosted.start();
              return rule(payload, start, environment, gone, hosted).answerTo(payload);
            },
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
    int status = ticket.session().run(caller, request).exitStatus();
    sessions.touch(ticket.session());
    String directory = report.directory();
    if (directory != null) {
      lastDirectories.put(id, directory, TIMEOUT);
    }
    return status;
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
    ToolIntent intent = AgentTools.intent(payload, nest.home());
    if (intent == null) {
      return HookAnswer.NO_OBJECTION;
    }
    Session session =
        hosted == null ? sessions.sessionFor(payload, start, environment) : hosted.session();
    // Codex goes on without the hook once the folder that it starts hooks in is gone.
    session.pin(LinkResolver.resolve(start));
    Supplier<Caller> callers =
        () -> {
          Control control = new Control();
          var unused = gone.thenRun(control::cancel);
          // Notices are dropped: some agents read standard error as the answer.
          return new Caller(
              payload.directory(), environment, 0, Approver.NOBODY, false, notice -> {}, control);
        };
    return intent instanceof ToolIntent.Command command
        ? ruleCommand(command, payload, start, session, callers.get())
        : ruleOwnWork((ToolIntent.OwnWork) intent, payload, session, callers);
  }

  private HookAnswer ruleCommand(
      ToolIntent.Command command, HookPayload payload, Path start, Session session, Caller caller) {
    ShellText.requirePosix();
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
      approval = new Ticket.Approval(session.refer(caller, call, decision, mode), directory);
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
    if (approval == null && own != null) {
      String reason = "The rule %s in %s asks about this.".formatted(own.text(), own.source());
      return new HookAnswer(Verdict.ASK, SafeText.line(reason), shell.run(id, ticket));
    }
    return approval == null
        ? new HookAnswer(Verdict.ALLOW, "", shell.run(id, ticket))
        : new HookAnswer(Verdict.ASK, wording(List.of(approval.question())), shell.run(id, ticket));
  }

  /** The agent's own rule against a command. Its files are read anew, so that edits hold. */
  private @Nullable AgentRule objection(
      Call call, HookPayload payload, Path start, Session session) {
    AgentSettings settings =
        new AgentSettings(payload.agent(), nest.home(), start, call.environment());
    return AgentRules.read(settings, payload)
        .objection(call, new Surroundings(nest.home(), session.workspace(), call.environment()));
  }

  private HookAnswer ruleOwnWork(
      ToolIntent.OwnWork work, HookPayload payload, Session session, Supplier<Caller> callers) {
    Map<Call, Decision> decisions = new LinkedHashMap<>();
    work.calls().forEach(call -> decisions.put(call, session.check(call, null)));
    Set<Call> inReach = new HashSet<>();
    if (decisions.values().stream().noneMatch(decision -> decision.verdict() == Verdict.DENY)) {
      work.searches().stream()
          .flatMap(search -> SearchReach.restrictedFiles(session, search).stream())
          .forEach(file -> inReach.add(Call.read(OsText.of(file), payload.directory())));
    }
    inReach.forEach(call -> decisions.put(call, session.check(call, null)));
    for (String path : work.deleted()) {
      // The write tool cannot delete, so only rm tells whether someone's work would be lost.
      Call removal = Call.argv(List.of("rm", "--", path), payload.directory(), Map.of());
      Decision decision = session.check(removal, null);
      if (decision.covers(Effect.DELETE)) {
        decisions.put(removal, decision);
      }
    }
    // The strictest first, so that nobody is asked about a call that is denied anyway.
    List<Map.Entry<Call, Decision>> parts = new ArrayList<>(decisions.entrySet());
    parts.sort(Comparator.comparing(part -> part.getValue().verdict() != Verdict.DENY));
    boolean dialog = payload.hasDialog() && !session.profile().unattended();
    Set<String> seen = new HashSet<>();
    List<Question> questions = new ArrayList<>();
    for (Map.Entry<Call, Decision> part : parts) {
      Decision decision = part.getValue();
      if (!seen.add(decision.verdict() + decision.shown())) {
        continue;
      }
      if (dialog && decision.verdict() == Verdict.ASK) {
        questions.add(session.refer(callers.get(), part.getKey(), decision, null));
        continue;
      }
      Denial denial = session.permit(callers.get(), part.getKey(), null);
      if (denial != null) {
        return HookAnswer.deny(inReach.contains(part.getKey()) ? ofSearch(denial) : denial);
      }
    }
    return questions.isEmpty()
        ? HookAnswer.NO_OBJECTION
        : new HookAnswer(Verdict.ASK, wording(questions), null);
  }

  private static Denial ofSearch(Denial file) {
    String reason = "a file in its reach is restricted (" + file.reason() + ")";
    return new Denial(file.kind(), "the search", file.rule(), reason, SearchReach.REMEDY);
  }

  private static String wording(List<Question> questions) {
    return questions.stream()
        .flatMap(
            question -> Stream.concat(Stream.of(question.reason()), question.details().stream()))
        .map(SafeText::line)
        .collect(Collectors.joining("; ", "Plinth asks: ", "."));
  }
}
