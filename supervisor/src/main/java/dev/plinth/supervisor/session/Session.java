package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.approval.Durations;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.approval.SessionGrants;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Calls that share a workspace, a profile, answers, temp and loopback. Its limits are fixed when it
 * starts. Safe for concurrent use.
 */
public final class Session implements AutoCloseable {
  /** A command that is still running, or has left processes behind. */
  public record Job(
      String id, String command, Instant started, boolean background, List<Long> processIds) {}

  /** What the read tool gives. The content is empty unless the status is 0. */
  public record Reading(CallResult result, ByteBuffer content) {}

  private final String id = "s" + Ids.next();
  private final Instant started = Instant.now();
  private final Services services;
  private final boolean lasting;
  private final Consumer<Session> onEnd;
  private final Surroundings where;
  private final Profile profile;
  private final SessionGrants sessionGrants;
  private final ModeControl modeControl;
  private final SessionSandbox sessionSandbox;
  private final SessionPipeline judge;

  private final Map<String, ActiveCall> calls = new LinkedHashMap<>();
  private final Set<Path> starts = new CopyOnWriteArraySet<>();
  private final AtomicBoolean noticesTold = new AtomicBoolean();
  private volatile boolean announced;
  private boolean closed;

  Session(Services services, SessionOptions options, boolean lasting, Consumer<Session> onEnd) {
    this.services = services;
    this.lasting = lasting;
    this.onEnd = onEnd;
    Path workspace = Workspaces.choose(options.directory(), options.workspace());
    where = new Surroundings(services.nest().home(), workspace, options.environment());
    ProfileLoader loader = ProfileLoader.system();
    profile =
        options.additions().isEmpty()
            ? loader.load(where, options.profile(), options.directory())
            : loader.loadWith(where, options.profile(), options.directory(), options.additions());
    sessionGrants = new SessionGrants(services.grants(), workspace);
    sessionSandbox = new SessionSandbox(services, profile, workspace, id);
    judge = new SessionPipeline(this, services.pipeline());

    SavedMode standing = SavedMode.read(services.nest());
    Mode mode = options.mode() == null ? standing.modeUnder(profile) : profile.cap(options.mode());
    boolean planFirst = options.planFirst() || profile.planFirst() || standing.planFirst();
    modeControl =
        new ModeControl(this, services.promptQueue(), new ModeState(mode, planFirst, null));
  }

  public String id() {
    return id;
  }

  public Instant started() {
    return started;
  }

  public Path workspace() {
    return where.workspace();
  }

  public Profile profile() {
    return profile;
  }

  public SessionGrants sessionGrants() {
    return sessionGrants;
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

  /** Whether later calls can join it. */
  public boolean isLasting() {
    return lasting;
  }

  /** What this host enforces. Throws if that is less than the profile requires. */
  public Guarantees guarantees() {
    return sessionSandbox.guarantees();
  }

  /** Decides as if a person were present. Runs nothing and records nothing. */
  public Decision check(Call call, @Nullable Mode mode) {
    return judge.decide(call, modeControl.modeFor(mode), scope(), ignored -> {});
  }

  /** Throws only if the request would widen the session's limits, or the session has ended. */
  public CallResult run(Caller caller, RunRequest request) {
    Duration wanted = request.timeout();
    Duration most = profile.timeout().orElse(null);
    if (lasting && wanted != null && most != null && wanted.compareTo(most) > 0) {
      throw new PlinthException(
          "session %s limits a call to %s, so nothing ran. Ask for that or less."
              .formatted(id, Durations.show(most)));
    }
    Duration timeout = profile.timeout(wanted).orElse(null);
    return enter(
            new CommandCall(this, caller, modeControl.modeFor(request.mode()), timeout, request))
        .perform(request.report());
  }

  /** Reads a regular file of at most 64 MiB. */
  public Reading read(Caller caller, Path path) {
    FileCall call = enter(new FileCall(this, caller, path, null));
    return new Reading(call.perform(null), call.content());
  }

  /** Replaces or makes a file, with its missing folders. */
  public CallResult write(Caller caller, Path path, byte[] content) {
    return enter(new FileCall(this, caller, path, content)).perform(null);
  }

  /**
   * Judges a fetch, and has {@code fetcher} make it if it may. The fetcher must put each redirect
   * to the function that it is given, which answers with a denial or null.
   */
  public CallResult fetch(
      Caller caller, String url, Consumer<Function<String, @Nullable Denial>> fetcher) {
    return enter(new FetchCall(this, caller, url, fetcher)).perform(null);
  }

  /** Judges, asks and records for work that the caller does itself. Returns null for a yes. */
  public @Nullable Denial permit(Caller caller, Call call, @Nullable Mode mode) {
    Outcome outcome =
        enter(new PermitCall(this, caller, call, modeControl.modeFor(mode)))
            .perform(null)
            .outcome();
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
    Json fields =
        SessionPipeline.describe(call).put("mode", mode.label()).put("profile", profile.name());
    record(
        "decision", Ids.next(), SessionPipeline.describe(decision, fields), caller.environment());
    return judge.question(call, decision, mode);
  }

  public List<Job> jobs() {
    return calls().stream().flatMap(call -> call.asJob().stream()).toList();
  }

  /**
   * Ends a job's processes and waits until they are gone. Returns false if there is no such job.
   */
  public boolean stop(String jobId) {
    for (ActiveCall call : calls()) {
      if (call.callId().equals(jobId)) {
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
      List<ActiveCall> open = calls();
      open.forEach(ActiveCall::abort);
      sessionSandbox.close();
      open.forEach(ActiveCall::awaitOver);
      services.features().sessionEnded(id);
      if (announced) {
        Features.runLogged(() -> record("session", new Json().put("state", "ended")));
      }
    } finally {
      onEnd.accept(this);
    }
  }

  /** Proves that commands could run here, and records the start. */
  void announce() {
    scope();
    ModeState modeState = modeControl.modeState();
    record(
        "session",
        new Json()
            .put("state", "started")
            .put("mode", modeState.mode().label())
            .put("plan_first", modeState.planFirst())
            .put("profile", profile.name())
            .put("tier", guarantees().tier()));
    announced = true;
  }

  /** A call may repeat the session's profile and workspace, and never name others. */
  void requireSameLimits(SessionOptions options) {
    String named = options.profile();
    Path place = options.workspace();
    boolean otherProfile =
        named != null
            && !ProfileLoader.system()
                .load(where, named, options.directory())
                .name()
                .equals(profile.name());
    if (otherProfile || (place != null && !LinkResolver.resolve(place).equals(workspace()))) {
      throw new PlinthException(
          "the %s of session %s was fixed when it started, so nothing ran. Leave out --%1$s, or start another session."
              .formatted(otherProfile ? "profile" : "workspace", id));
    }
  }

  void record(String event, Json fields) {
    record(event, null, fields, where.environment());
  }

  void record(String event, @Nullable String call, Json fields, Map<String, String> environment) {
    Json all = new Json().put("workspace", OsText.of(workspace()));
    fields.fields().forEach(all::put);
    services.ledger().append(event, id, call, all, text -> Secrets.mask(text, environment));
  }

  /** The profile's notices, for the first call that asks. */
  List<String> untoldNotices() {
    return noticesTold.getAndSet(true) ? List.of() : profile.notices();
  }

  Services services() {
    return services;
  }

  SessionSandbox sessionSandbox() {
    return sessionSandbox;
  }

  /** The file policy as of now. It follows the variables of the session's start, never a call's. */
  FileScope scope() {
    return FileScope.of(profile, where, services.distribution().root())
        .startedIn(List.copyOf(starts));
  }

  SessionPipeline judge() {
    return judge;
  }

  synchronized void leave(ActiveCall call) {
    calls.remove(call.callId());
  }

  private synchronized <C extends ActiveCall> C enter(C call) {
    if (closed) {
      throw new PlinthException("session " + id + " has ended, so nothing ran. Start a new one.");
    }
    calls.put(call.callId(), call);
    return call;
  }

  private synchronized List<ActiveCall> calls() {
    return List.copyOf(calls.values());
  }
}
