package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.features.CallContext;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.sandbox.Termination;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What every call goes through, whatever its tool: decide, ask, record, work, and tell. */
abstract class ActiveCall implements CallContext, Control.Target {
  /** Only ends a wait for processes that the kernel cannot kill yet. */
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** SIGHUP, SIGINT, SIGQUIT and SIGTERM. */
  private static final Set<Integer> ENDING_SIGNALS = Set.of(1, 2, 3, 15);

  final Session session;
  final Caller caller;
  final Instant began = Instant.now();
  final List<ChangeWatcher> watchers = new CopyOnWriteArrayList<>();
  final ChangedFiles changes = new ChangedFiles();
  final CallPrompts asking;

  private final String id = Ids.next();
  private final Tool tool;
  private final String subject;
  private final Mode mode;
  private final @Nullable Duration timeout;
  private final Notices notices;
  private final List<Runnable> endedHooks = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> goneHooks = new CompletableFuture<>();
  private final CompletableFuture<Void> gone = new CompletableFuture<>();
  private final CompletableFuture<Void> told = new CompletableFuture<>();
  private final AtomicReference<@Nullable Outcome> interruption = new AtomicReference<>();
  private volatile @Nullable Decision decision;
  private volatile @Nullable Guarantees guarantees;
  private volatile @Nullable FileScope scope;
  private volatile boolean approved;
  private volatile boolean started;
  private volatile boolean ended;

  ActiveCall(
      Session session,
      Caller caller,
      Tool tool,
      String subject,
      Mode mode,
      @Nullable Duration timeout) {
    this.session = session;
    this.caller = caller;
    this.tool = tool;
    this.subject = subject;
    this.mode = mode;
    this.timeout = timeout;
    notices = new Notices(caller.notices());
    asking = new CallPrompts(this, session, caller);
  }

  /** The tool's own part. It must call {@link #admit} before it does anything. */
  abstract Outcome work();

  /** The call's own work is over. Leads to {@link #vanish}, now or once its processes are gone. */
  void release() {
    vanish();
  }

  Termination.Usage usage() {
    return Termination.Usage.UNKNOWN;
  }

  List<String> removedVariables() {
    return List.of();
  }

  Optional<Session.Job> asJob() {
    return Optional.empty();
  }

  final CallResult perform(@Nullable Path reportFile) {
    long start = System.nanoTime();
    Report report = null;
    Outcome outcome;
    try {
      caller.control().bind(this);
      scope = session.scope();
      report = reportFile == null ? null : Report.at(reportFile, scope);
      session.untoldNotices().forEach(this::hint);
      guarantees = session.guarantees();
      outcome = work();
    } catch (PlinthException e) {
      outcome = new Outcome.Failed(String.valueOf(e.getMessage()));
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      LoggerFactory.getLogger(ActiveCall.class).error("call {} failed", id, e);
      outcome = new Outcome.Failed("internal error (" + e + "). Please report it.");
    }
    asking.close();
    endedHooks.forEach(Features::runLogged);
    ended = true;
    outcome = Objects.requireNonNullElse(interruption.get(), outcome);
    release();
    CallResult result = conclude(outcome, Duration.ofNanos(System.nanoTime() - start));
    told.complete(null);
    try {
      if (report != null) {
        report.write(result, caller.umask());
      }
    } catch (PlinthException e) {
      notices.say(String.valueOf(e.getMessage()));
    }
    notices.close(outcome.message());
    return result;
  }

  /**
   * Decides, records, and asks if need be. Returns null if the call may go on.
   *
   * @param dress adds to the question what only the tool can show
   */
  final @Nullable Outcome admit(Call call, UnaryOperator<Question> dress) {
    Decision made = decide(call);
    decision = made;
    Denial denial = settle(call, made, dress, () -> approved = true);
    Outcome interrupted = interruption.get();
    if (interrupted != null) {
      return interrupted;
    }
    return denial == null ? null : refuse(denial);
  }

  final Decision decide(Call call) {
    return session.judge().decide(call, mode, scope(), this::hint);
  }

  /** The file policy of a call that may write and was lent nothing. */
  final FileScope scope() {
    return Objects.requireNonNull(scope, "not begun");
  }

  @Override
  public FileScope files() {
    return scope();
  }

  /** Records a decision and puts its question, if it has one. Returns null for a yes. */
  final @Nullable Denial settle(
      Call call, Decision made, UnaryOperator<Question> dress, Runnable onYes) {
    record(
        "decision",
        SessionPipeline.describe(
            made,
            SessionPipeline.describe(call)
                .put("mode", mode.label())
                .put("profile", profile().name())));
    if (made.verdict() == Verdict.DENY) {
      return made.denial(call.tool());
    }
    Question question = session.judge().question(call, made, mode);
    if (made.verdict() == Verdict.ALLOW && !session.sessionGrants().refuses(question)) {
      return null;
    }
    Answer answer = ask(canAsk() ? dress.apply(question) : question).join();
    if (answer.isYes()) {
      onYes.run();
      return null;
    }
    String reason = made.reason() + ", and " + answer.whyNot();
    return SessionPipeline.denial(call, made, reason, asking.remedy(answer, call.tool(), made));
  }

  final Outcome refuse(Denial denial) {
    deny(denial);
    return new Outcome.Refused(denial);
  }

  /** Sets the outcome, unless the call has one. Returns whether it did. */
  final boolean interrupt(Outcome outcome) {
    boolean first = !ended && interruption.compareAndSet(null, outcome);
    asking.withdraw(Answer.CANCEL);
    return first;
  }

  final @Nullable Outcome interruption() {
    return interruption.get();
  }

  final void markStarted() {
    started = true;
  }

  final boolean hasEnded() {
    return ended;
  }

  final @Nullable Duration timeout() {
    return timeout;
  }

  /** Ends the call and whatever it has left running. Does not wait. */
  void abort() {
    interrupt(new Outcome.Cancelled(started));
  }

  /** Nothing of the call is left. */
  final void vanish() {
    asking.withdraw(Answer.NOBODY);
    goneHooks.complete(null);
    if (told.isDone()) {
      recordOrTell("job", OutcomeRecords.ofJob(changes.drain()));
    }
    session.leave(this);
    gone.complete(null);
  }

  final void awaitGone() {
    gone.copy().completeOnTimeout(null, TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
  }

  /** Also waits until the outcome is in the ledger. */
  final void awaitOver() {
    CompletableFuture.allOf(gone, told)
        .completeOnTimeout(null, TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  @Override
  public void signal(int number, boolean wholeGroup) {
    if (ENDING_SIGNALS.contains(number)) {
      interrupt(new Outcome.Signalled(number));
    }
  }

  @Override
  public final void cancel() {
    if (!ended) {
      abort();
    }
  }

  @Override
  public final String callId() {
    return id;
  }

  @Override
  public final String sessionId() {
    return session.id();
  }

  @Override
  public final Path workspace() {
    return session.workspace();
  }

  @Override
  public final Path directory() {
    return caller.directory();
  }

  @Override
  public final String subject() {
    return subject;
  }

  @Override
  public final Profile profile() {
    return session.profile();
  }

  @Override
  public final Mode mode() {
    return mode;
  }

  @Override
  public final Decision decision() {
    return Objects.requireNonNull(decision, "not decided yet");
  }

  @Override
  public final boolean approved() {
    return approved || decision().has(Decision.Term.PREAPPROVED);
  }

  @Override
  public final Guarantees guarantees() {
    return Objects.requireNonNull(guarantees, "no backend yet");
  }

  @Override
  public final Map<String, String> callerEnvironment() {
    return caller.environment();
  }

  @Override
  public final void watch(ChangeWatcher watcher) {
    watchers.add(watcher);
  }

  @Override
  public void deny(Denial denial) {
    if (notices.deny(denial)) {
      recordOrTell("denial", Report.describe(denial));
      if (session.modeControl().modeState().planFirst()) {
        hint(
            "plan first is on, so nothing can change until a plan is approved. In a session, send one with `plinth plan submit`.");
      }
    }
  }

  @Override
  public final void hint(String text) {
    notices.hint(text);
  }

  @Override
  public final CompletableFuture<Answer> ask(Question question) {
    return asking.ask(question, timeout);
  }

  @Override
  public final boolean canAsk() {
    return asking.canAsk();
  }

  @Override
  public final void record(String event, Map<String, String> fields) {
    Json json = new Json();
    new TreeMap<>(fields).forEach(json::put);
    record(event, json);
  }

  @Override
  public final void onEnded(Runnable hook) {
    endedHooks.add(hook);
  }

  @Override
  public final void onTreeGone(Runnable hook) {
    var unused = goneHooks.thenRun(() -> Features.runLogged(hook));
  }

  final void record(String event, Json fields) {
    session.record(event, id, fields, caller.environment());
  }

  private void recordOrTell(String event, Json fields) {
    try {
      record(event, fields);
    } catch (PlinthException e) {
      hint(String.valueOf(e.getMessage()));
    }
  }

  private CallResult conclude(Outcome outcome, Duration wall) {
    Guarantees host = guarantees;
    boolean seesChanges =
        tool != Tool.SH || !started || (host != null && host.given().contains(Guarantee.UNDO));
    CallResult result =
        new CallResult(
            outcome,
            new CallResult.Identity(id, session.id(), workspace(), mode),
            decision,
            host,
            notices.refusals(),
            notices.total(),
            notices.hints(),
            changes.drain(),
            seesChanges && changes.isComplete(),
            wall,
            usage(),
            removedVariables());
    try {
      record("outcome", OutcomeRecords.ofCall(tool, subject, started, result));
    } catch (PlinthException e) {
      // If the ledger is why the call failed, the outcome says so already.
      if (started || !(outcome instanceof Outcome.Failed)) {
        hint(String.valueOf(e.getMessage()));
      }
    }
    return result;
  }
}
