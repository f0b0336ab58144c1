package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.approval.Durations;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.approval.SessionGrants;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.features.git.GitForecast;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Calls that share a workspace, a profile, answers, temp and loopback. Only the person can widen
 * its limits. Safe for concurrent use.
 */
public final class Session implements AutoCloseable {
  /** A command that is still running, or has left processes behind. */
  public record Job(
      String id, String command, Instant started, boolean background, List<Long> processIds) {}

  /** What the read tool gives. The content is empty unless the status is 0. */
  public record Reading(CallResult result, ByteBuffer content) {}

  private final String id = "s" + Ids.next();
  private final Instant started = Instant.now();
  private final Path installation;
  private final PromptQueue promptQueue;
  private final Features features;
  private final Consumer<Session> onEnd;
  private final SessionInfo info;
  private final SessionLog log;
  private final SessionGrants sessionGrants;
  private final ModeControl modeControl;
  private final SessionSandbox sessionSandbox;
  private final SessionPipeline pipeline;
  private final CallRunner runner;
  private final Notifier notifier;
  private final ProfileControl profileControl;
  private final FileToolCalls fileTools;

  private final Map<String, CallState> calls = new LinkedHashMap<>();
  private final Set<Path> starts = new CopyOnWriteArraySet<>();

  private volatile boolean announced;
  private boolean closed;

  Session(Services services, SessionOptions options, boolean lasting, Consumer<Session> onEnd) {
    installation = services.distribution().root();
    promptQueue = services.promptQueue();
    features = services.features();
    this.onEnd = onEnd;
    Path workspace = Workspaces.choose(options.directory(), options.workspace());
    Surroundings where = new Surroundings(services.nest().home(), workspace, options.environment());
    ProfileLoader loader = ProfileLoader.system();
    Profile profile =
        options.additions().isEmpty()
            ? loader.load(where, options.profile(), options.directory())
            : loader.loadWith(where, options.profile(), options.directory(), options.additions());
    info = new SessionInfo(id, where, profile, lasting);
    log = new SessionLog(services.ledger(), info);
    sessionGrants = new SessionGrants(services.grants(), workspace);
    sessionSandbox = new SessionSandbox(services.nest(), services.distribution(), info);
    pipeline = new SessionPipeline(info, sessionGrants, sessionSandbox, services.pipeline());
    runner = new CallRunner(pipeline, sessionSandbox, this::scope);
    notifier = new Notifier(info, this::scope);
    profileControl =
        new ProfileControl(
            info,
            options,
            log,
            installation,
            call -> check(call, null),
            wider -> features.widened(id, wider));
    fileTools = new FileToolCalls(this, pipeline, sessionSandbox, features);

    SavedMode saved = SavedMode.read(services.nest());
    Mode mode = options.mode() == null ? saved.modeUnder(profile) : profile.cap(options.mode());
    boolean planFirst = options.planFirst() || profile.planFirst() || saved.planFirst();
    modeControl =
        new ModeControl(info, log, promptQueue, notifier, new ModeState(mode, planFirst, null));
  }

  public String id() {
    return id;
  }

  public Instant started() {
    return started;
  }

  public Path workspace() {
    return info.workspace();
  }

  public Profile profile() {
    return info.profile();
  }

  public SessionGrants sessionGrants() {
    return sessionGrants;
  }

  public ProfileControl profileControl() {
    return profileControl;
  }

  public ModeControl modeControl() {
    return modeControl;
  }

  /**
   * From the next command on, the folder in which an agent was started cannot be moved or removed.
   */
  public void pin(Path directory) {
    starts.add(directory);
  }

  public FileToolCalls fileTools() {
    return fileTools;
  }

  /** Whether later calls can join it. */
  public boolean isLasting() {
    return info.lasting();
  }

  /** What this host enforces. Throws if that is less than the profile requires. */
  public Guarantees guarantees() {
    return sessionSandbox.guarantees();
  }

  /** What commands can write and reach here, and how to ask for more, in words for a model. */
  public String limitsText() {
    return LimitsText.of(info, modeControl.modeFor(null), guarantees());
  }

  /** Decides as if a person were present. Runs nothing and records nothing. */
  public Decision check(Call call, @Nullable Mode mode) {
    return pipeline.decide(call, modeControl.modeFor(mode), scope(), ignored -> {});
  }

  /** As {@link #check}, with what the git gate will say once the call runs. */
  public Decision forecast(Call call, @Nullable Mode mode) {
    Decision decision = check(call, mode);
    return guarantees().contained() && !decision.has(Decision.Term.PREAPPROVED)
        ? GitForecast.refine(decision, call, profile(), scope(), info.where().home())
        : decision;
  }

  /** Throws only if the request would widen the session's limits, or the session has ended. */
  public CallResult run(Caller caller, RunRequest request) {
    Duration wanted = request.timeout();
    Duration most = profile().timeout().orElse(null);
    if (isLasting() && wanted != null && most != null && wanted.compareTo(most) > 0) {
      throw new PlinthException(
          "session %s limits a call to %s, so nothing ran. Ask for that or less."
              .formatted(id, Durations.show(most)));
    }
    Duration timeout = profile().timeout(wanted).orElse(null);
    Mode asked = request.mode();
    Call call = request.program().asCall(caller);
    CallInfo arrived =
        new CallInfo(
            Ids.next(), info, caller, Tool.SH, call.subject(), modeControl.modeFor(asked), timeout);
    return perform(
        arrived,
        request.report(),
        (admission, state) -> {
          if (asked != null && profile().cap(asked) != asked) {
            state.log.hint(
                "the administrator's policy caps the mode at " + profile().cap(asked) + ".");
          }
          String stale = profileControl.newStaleness();
          if (stale != null) {
            state.log.hint(stale);
          }
          SandboxHints.serversOfOtherCalls(call.subject(), this::jobs).ifPresent(state.log::hint);
          return runCommand(call, request, admission, state);
        });
  }

  /** A command's life: decide, admit, extend, start, wait. {@link CallRunner} records the end. */
  private Outcome runCommand(Call call, RunRequest request, Admission admission, CallState state) {
    Decision decision = admission.decide(call);
    Admission.Admitted admitted = admission.admit(call, decision);
    CommandLauncher launcher = new CommandLauncher(admitted, sessionSandbox, state);
    Features.Rights rights = features.extend(launcher, admission, state);
    state.stopIfInterrupted();
    state.prepareStart();
    return launcher.run(request, rights, pipeline.programs());
  }

  /** Reads a regular file of at most 64 MiB. */
  public Reading read(Caller caller, Path path) {
    Path named = caller.directory().resolve(path);
    FileTool tool = new FileTool(fileTools, named, null);
    return new Reading(perform(caller, Tool.READ, OsText.of(named), null, tool), tool.content());
  }

  /** Replaces or makes a file, with its missing folders. */
  public CallResult write(Caller caller, Path path, byte[] content) {
    Path named = caller.directory().resolve(path);
    return perform(
        caller, Tool.WRITE, OsText.of(named), null, new FileTool(fileTools, named, content));
  }

  /**
   * Judges a fetch, and has {@code fetcher} make it if it may. The fetcher must put each redirect
   * to the function that it is given, which answers with a denial or null.
   */
  public CallResult fetch(
      Caller caller, String url, Consumer<Function<String, @Nullable Denial>> fetcher) {
    return perform(caller, Tool.FETCH, url, null, new FetchTool(url, fetcher));
  }

  /** Judges, asks and records for work that the caller does itself. Returns null if it may. */
  public @Nullable Denial permit(Caller caller, Call call, @Nullable Mode mode) {
    CallRunner.Work onlyAdmit =
        (admission, state) -> {
          admission.admit(call, admission.decide(call));
          return new Outcome.Exited(0);
        };
    Outcome outcome = perform(caller, call.tool(), call.subject(), mode, onlyAdmit).outcome();
    if (outcome instanceof Outcome.Refused refused) {
      return refused.denial();
    }
    if (outcome.exitStatus() != 0) {
      throw new PlinthException(String.valueOf(outcome.message()));
    }
    return null;
  }

  /** Records that a decision goes to a dialog of the caller's, and returns what it must ask. */
  public Question refer(Caller caller, Call call, Decision decision, @Nullable Mode wanted) {
    Mode mode = modeControl.modeFor(wanted);
    log.record(
        "decision", Ids.next(), pipeline.describe(call, decision, mode), caller.environment());
    Question question = pipeline.question(call, decision, mode);
    if (decision.verdict() == Verdict.ASK) {
      notifier.announce(question, LoggerFactory.getLogger(Session.class)::warn);
    }
    return question;
  }

  public List<Job> jobs() {
    return calls().stream().flatMap(call -> call.asJob().stream()).toList();
  }

  /**
   * Ends a job's processes and waits until they are gone. Returns false if there is no such job.
   */
  public boolean stop(String jobId) {
    for (CallState call : calls()) {
      if (call.info.id().equals(jobId)) {
        call.abort();
        call.awaitOver();
        return true;
      }
    }
    return false;
  }

  /** Ends every process of the session, and forgets its answers. */
  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    try {
      modeControl.withdraw();
      List<CallState> open = calls();
      open.forEach(CallState::abort);
      sessionSandbox.close();
      open.forEach(CallState::awaitOver);
      features.sessionEnded(id);
      if (announced) {
        Features.runLogged(() -> log.record("session", new Json().put("state", "ended")));
      }
    } finally {
      onEnd.accept(this);
    }
  }

  /** Proves that commands could run here, records the start, and returns the file policy. */
  FileRules announce() {
    FileRules files = scope();
    ModeState modeState = modeControl.modeState();
    Json started =
        new Json()
            .put("state", "started")
            .put("mode", modeState.mode().label())
            .put("plan_first", modeState.planFirst())
            .put("profile", profile().name())
            .put("tier", guarantees().tier());
    // So that no start is recorded after the moment for its end has passed.
    synchronized (this) {
      requireOpen();
      log.record("session", started);
      announced = true;
    }
    return files;
  }

  /** A call may repeat the session's profile and workspace, and never name others. */
  void requireSameLimits(SessionOptions options) {
    String named = options.profile();
    Path place = options.workspace();
    boolean otherProfile =
        named != null
            && !ProfileLoader.system()
                .load(info.where(), named, options.directory())
                .name()
                .equals(profile().name());
    if (otherProfile || (place != null && !LinkResolver.resolve(place).equals(workspace()))) {
      throw new PlinthException(
          "the %s of session %s was fixed when it started, so nothing ran. Leave out --%1$s, or start another session."
              .formatted(otherProfile ? "profile" : "workspace", id));
    }
  }

  SessionPipeline pipeline() {
    return pipeline;
  }

  Features features() {
    return features;
  }

  Path home() {
    return info.where().home();
  }

  /** The file policy as of now. It follows the variables of the session's start, never a call's. */
  FileRules scope() {
    return FileRules.of(
        profile(), info.where(), installation, FilesInGit.INSTANCE, List.copyOf(starts));
  }

  CallResult perform(
      Caller caller, Tool tool, String subject, @Nullable Mode wanted, CallRunner.Work work) {
    Mode mode = modeControl.modeFor(wanted);
    return perform(new CallInfo(Ids.next(), info, caller, tool, subject, mode, null), null, work);
  }

  CallResult perform(CallInfo call, @Nullable Path report, CallRunner.Work work) {
    CallLog callLog = new CallLog(call, log, modeControl);
    CallState state = new CallState(call, callLog, promptQueue, () -> leave(call.id()));
    enter(state);
    CallResult result =
        runner.run(
            state, new CallPrompts(state, sessionGrants, promptQueue, notifier), report, work);
    state.forwardTo(this::foreground);
    return result;
  }

  private Optional<CallState> foreground() {
    return calls().stream().filter(CallState::isInForeground).reduce((earlier, later) -> later);
  }

  private synchronized void leave(String callId) {
    calls.remove(callId);
  }

  private synchronized void enter(CallState call) {
    requireOpen();
    calls.put(call.info.id(), call);
  }

  private synchronized void requireOpen() {
    if (closed) {
      throw new PlinthException("session " + id + " has ended, so nothing ran. Start a new one.");
    }
  }

  private synchronized List<CallState> calls() {
    return List.copyOf(calls.values());
  }
}
