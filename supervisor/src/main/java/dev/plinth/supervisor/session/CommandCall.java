package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.profiles.files.RunnerTemp;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.profiles.secrets.EnvironmentFilter;
import dev.plinth.profiles.secrets.RemovedVariables;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.CallSetup;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.TemporaryAccess;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.sandbox.ClosedNetwork;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.sandbox.ResourceCaps;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Termination;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call of the {@code sh} tool, from its decision until its last process is gone. */
final class CommandCall extends ActiveCall implements CallSetup {
  private final RunRequest request;
  private final Call call;
  private final ProcessTrees trees = new ProcessTrees(this::vanish);
  private final Map<String, String> environment = new LinkedHashMap<>();
  private final List<Consumer<Running>> startedHooks = new CopyOnWriteArrayList<>();
  private final List<Predicate<Denial>> harmless = new CopyOnWriteArrayList<>();
  private final AtomicReference<Termination.Usage> usage =
      new AtomicReference<>(Termination.Usage.UNKNOWN);
  private volatile NetworkRules network = new ClosedNetwork();
  private volatile RemovedVariables removed = RemovedVariables.NONE;
  private volatile ResourceCaps caps = ResourceCaps.NONE;
  private volatile LaunchCallbacks.@Nullable GateDoor gate;
  private volatile @Nullable FileScope files;
  private volatile @Nullable Sandbox sandbox;
  private volatile @Nullable Running command;

  CommandCall(
      Session session, Caller caller, Mode mode, @Nullable Duration timeout, RunRequest request) {
    this(session, caller, mode, timeout, request, request.program().asCall(caller));
  }

  private CommandCall(
      Session session,
      Caller caller,
      Mode mode,
      @Nullable Duration timeout,
      RunRequest request,
      Call call) {
    super(session, caller, Tool.SH, call.subject(), mode, timeout);
    this.request = request;
    this.call = call;
  }

  @Override
  Outcome work() {
    Mode wanted = request.mode();
    if (wanted != null && profile().cap(wanted) != wanted) {
      hint("the administrator's policy caps the mode at " + profile().cap(wanted) + ".");
    }
    Outcome refusal = admit(call, question -> question);
    if (refusal != null) {
      return refusal;
    }
    prepare();
    Outcome interrupted = interruption();
    if (interrupted != null) {
      return interrupted;
    }
    List<String> argv = argv();
    try (Streams.Attachment streams = request.streams().attach(sandbox())) {
      Command own = new Command(argv, environment, directory(), caller.umask(), streams.stdio());
      Running running = start(launch(own, decision().effect() == Effect.SAFE_READ));
      command = running;
      markStarted();
      streams.started();
      running.onSuspend(streams::suspended);
      if (!guarantees().contained()) {
        hint("ran uncontained: there is no containment here, so the command had your own rights.");
      }
      return outcomeOf(await(running), argv.get(0));
    } catch (RuntimeException e) {
      trees.kill();
      throw e;
    }
  }

  private List<String> argv() {
    if (request.program() instanceof Program.Argv words) {
      return words.words();
    }
    Surroundings where =
        new Surroundings(session.services().nest().home(), session.workspace(), environment);
    return request.program() instanceof Program.FollowedScript
        ? Shell.followed(subject(), where, scope())
        : Shell.argv(subject(), where, scope());
  }

  private void prepare() {
    boolean lent = approved() && SessionPipeline.lends(decision(), mode());
    FileScope rights = lent ? scope().lending(loan().paths()) : scope();
    boolean contained = guarantees().contained();
    files = readOnly() ? rights.readOnly() : rights;
    environment.putAll(rights.environment(callerEnvironment(), lent ? loan().variables() : null));
    removed =
        new EnvironmentFilter(profile())
            .removed(callerEnvironment(), lent ? loan().variables() : null);

    sandbox = session.sessionSandbox().sandbox(this::visible, this::hint);
    if (RunnerTemp.isHiddenBy(profile())) {
      sandbox().tempDirectory().ifPresent(temp -> environment.replace(RunnerTemp.VARIABLE, temp));
    }
    session.services().features().forCall(contained).forEach(feature -> feature.attach(this));
    watch(changes);
  }

  /** What must not vanish behind the session's private temp, if it lies in the host's. */
  private List<Path> visible() {
    FileLayout layout = scope().layout();
    Stream<Path> own = Stream.of(session.services().distribution().root(), directory());
    Stream<Path> granted =
        Stream.of(layout.writable(), layout.caches(), layout.readable(), scope().sockets())
            .flatMap(List::stream)
            .map(OsText::path);
    return Stream.concat(own, granted).filter(path -> path.getParent() != null).toList();
  }

  private Termination await(Running running) {
    Duration limit = timeout();
    Future<?> timer = limit == null ? null : Background.after(limit, () -> expire(limit));
    try {
      Termination termination = running.termination().join();
      if (interruption() instanceof Outcome.TimedOut) {
        trees.terminate();
      } else if (interruption() != null || !session.isLasting()) {
        trees.kill();
      }
      return termination;
    } catch (CompletionException e) {
      throw new PlinthException(
          "lost hold of the command: " + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
          e);
    } finally {
      if (timer != null) {
        timer.cancel(false);
      }
    }
  }

  private void expire(Duration limit) {
    if (interrupt(new Outcome.TimedOut(limit))) {
      trees.terminate();
    }
  }

  private Outcome outcomeOf(Termination termination, String program) {
    if (termination instanceof Termination.Exited exited) {
      reportUsage(exited.usage());
      if (exited.code() != 0 && decision().effect() != Effect.SAFE_READ) {
        removed.hint().ifPresent(this::hint);
      }
      return new Outcome.Exited(exited.code());
    }
    if (termination instanceof Termination.Signalled signalled) {
      reportUsage(signalled.usage());
      return new Outcome.Signalled(signalled.signal());
    }
    Termination.NotExecuted failure = (Termination.NotExecuted) termination;
    String why = failure.notFound() ? "command not found" : failure.error();
    return new Outcome.NotExecuted(failure.notFound(), program + ": " + why);
  }

  @Override
  void release() {
    boolean lingers = session.isLasting() && interruption() == null;
    if (!lingers) {
      trees.kill();
    }
    trees.seal();
    if (!lingers) {
      awaitGone();
    }
  }

  @Override
  Termination.Usage usage() {
    return Objects.requireNonNull(usage.get());
  }

  @Override
  List<String> removedVariables() {
    return removed.names();
  }

  @Override
  Optional<Session.Job> asJob() {
    List<Long> processes = trees.processIds();
    return processes.isEmpty()
        ? Optional.empty()
        : Optional.of(new Session.Job(callId(), subject(), began, hasEnded(), processes));
  }

  @Override
  void abort() {
    super.abort();
    Background.run(trees::kill);
  }

  @Override
  public void signal(int number, boolean wholeGroup) {
    Running running = command;
    if (running == null) {
      super.signal(number, wholeGroup);
      // It may have started meanwhile, unaware of the signal.
      if (interruption() != null) {
        Background.run(trees::kill);
      }
    } else if (!hasEnded()) {
      running.signal(number, wholeGroup);
    }
  }

  @Override
  public void deny(Denial denial) {
    if (harmless.stream().noneMatch(test -> test.test(denial))) {
      super.deny(denial);
    }
  }

  @Override
  public FileScope files() {
    return Objects.requireNonNull(files, "not approved yet");
  }

  @Override
  public Sandbox sandbox() {
    return Objects.requireNonNull(sandbox, "not approved yet");
  }

  @Override
  public Path scratch() {
    return session.sessionSandbox().scratch();
  }

  @Override
  public Map<String, String> environment() {
    return environment;
  }

  @Override
  public boolean readOnly() {
    return mode() == Mode.PLAN || decision().has(Decision.Term.READ_ONLY);
  }

  @Override
  public void setNetwork(NetworkRules rules) {
    network = rules;
  }

  @Override
  public @Nullable Denial judgeFetch(String url) {
    Call fetch = Call.fetch(url, directory());
    Decision made = decide(fetch);
    if (made.verdict() == Verdict.ASK && isLent(Endpoint.ofUrl(url))) {
      return null;
    }
    return settle(
        fetch,
        made,
        question -> question.withDetails(List.of("wanted by: " + subject())),
        () -> {});
  }

  @Override
  public boolean mayFetchMore() {
    return !readOnly() && (canAsk() || !lentHosts().isEmpty() || session.judge().allowsSomeFetch());
  }

  @Override
  public List<String> lentHosts() {
    return loan().hosts();
  }

  private boolean isLent(Endpoint endpoint) {
    return lentHosts().stream().anyMatch(host -> HostPattern.parse(host).matches(endpoint));
  }

  private TemporaryAccess loan() {
    return approved() ? decision().loan() : TemporaryAccess.NOTHING;
  }

  @Override
  public void ignoreDenials(Predicate<Denial> test) {
    harmless.add(test);
  }

  @Override
  public void setCaps(ResourceCaps limits) {
    caps = limits;
  }

  @Override
  public void setGate(LaunchCallbacks.GateDoor door) {
    gate = door;
  }

  @Override
  public void onStarted(Consumer<Running> hook) {
    startedHooks.add(hook);
  }

  @Override
  public void endAtLimit(String limit, String explanation) {
    interrupt(new Outcome.LimitHit(limit, explanation));
    Background.run(trees::kill);
  }

  @Override
  public void reportUsage(Termination.Usage seen) {
    usage.updateAndGet(
        old ->
            new Termination.Usage(
                Collections.max(List.of(old.cpuTime(), seen.cpuTime())),
                Math.max(old.peakMemoryBytes(), seen.peakMemoryBytes())));
  }

  @Override
  public Launch launch(Command what) {
    return launch(what, false);
  }

  private Launch launch(Command what, boolean expectsOnlyReads) {
    LaunchCallbacks callbacks =
        new LaunchCallbacks(this::deny, List.copyOf(watchers), session.judge().programs(), gate);
    return new Launch(what, files(), network, caps, callbacks, expectsOnlyReads);
  }

  @Override
  public Running start(Launch launch) {
    Running running = trees.start(sandbox(), launch);
    startedHooks.forEach(hook -> hook.accept(running));
    return running;
  }
}
