package dev.plinth.supervisor.session;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.AgentState;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Stage;
import dev.plinth.supervisor.pipeline.TemporaryAccess;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one long call in which an agent itself runs. */
public final class AgentRingCall implements AutoCloseable {
  private final Session session;
  private final ModeControl modes;
  private final SessionPipeline pipeline;
  private final Features features;
  private final FileRules files;

  /** With the agent's own rights. Rules keep what a start works out from them. */
  private final Map<FileRules, FileRules> widened = new ConcurrentHashMap<>();

  private CompletableFuture<Void> prepared = CompletableFuture.completedFuture(null);

  private AgentRingCall(Session session, FileRules files) {
    this.session = session;
    this.files = files;
    modes = session.modeControl();
    pipeline = session.pipeline();
    features = session.features();
  }

  /** Records the session's start, and throws if no command could run in it. */
  public static AgentRingCall announce(Session session) {
    return new AgentRingCall(session, session.announce());
  }

  /** Gets the sandbox ready on another thread, while the caller copies the agent's settings. */
  public void expect(Path start, AgentState own) {
    SessionSandbox sandboxes = pipeline.sandboxes();
    prepared =
        CompletableFuture.runAsync(
            () -> sandboxes.sandbox(files, start, hint -> {}).expect(widen(files, own)),
            Background::run);
  }

  /** Runs an agent until it ends. Its commands come back as calls of their own. */
  public CallResult run(Caller caller, AgentRing ring, Streams streams) {
    return session.perform(
        info(caller, ring),
        null,
        new CallRunner.Work() {
          @Override
          public FileRules files(Supplier<FileRules> ofSession) {
            return files;
          }

          @Override
          public Outcome run(Admission admission, CallState state) {
            return work(ring, streams, admission, state);
          }
        });
  }

  /** Must come before the session's end. */
  @Override
  public void close() {
    awaitPreparation();
  }

  /** What failed in advance fails again in the call itself. */
  private void awaitPreparation() {
    prepared.exceptionally(failure -> null).join();
  }

  /** An agent needs its model in plan mode too, so a watcher applies that mode to its writes. */
  private CallInfo info(Caller caller, AgentRing ring) {
    Mode mode = modes.modeFor(null);
    return new CallInfo(
        Ids.next(),
        pipeline.session(),
        caller,
        Tool.SH,
        ring.subject(),
        mode == Mode.PLAN ? Mode.ASK : mode,
        null);
  }

  private Outcome work(AgentRing ring, Streams streams, Admission admission, CallState state) {
    Program program = new Program.Argv(ring.argv());
    Call call = program.asCall(state.info.caller());
    Decision decision = admission.decide(call);
    Admission.Admitted admitted =
        admission.admit(call, decision.stage() == Stage.DENY ? decision : startedByPerson(ring));
    CommandLauncher launcher = new CommandLauncher(admitted, pipeline.sandboxes(), state);
    String temp =
        launcher
            .sandbox
            .tempDirectory()
            .orElseThrow(() -> new PlinthException("an agent cannot run without containment."));
    Features.Rights rights = features.extend(launcher, admission, state, ring.modelKeys());
    state.log.ignore(List.of(ring::isHarmless));
    state.stopIfInterrupted();
    launcher.widenOwnLaunch(launch -> forAgent(ring, launch, temp));
    awaitPreparation();
    RunRequest request = new RunRequest(program, streams, null, null, null);
    return launcher.run(request, rights, pipeline.programs());
  }

  private Decision startedByPerson(AgentRing ring) {
    return new Decision(
        Verdict.ALLOW,
        Stage.ALLOW,
        "agent",
        "the person started the agent",
        "",
        Effect.WRITE,
        ring.subject(),
        List.of(),
        new TemporaryAccess(ring.hosts(), List.of(), List.of()),
        Set.of(Decision.Term.PREAPPROVED),
        List.of());
  }

  private Launch forAgent(AgentRing ring, Launch launch, String temp) {
    Command command = launch.command();
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    environment.putAll(ring.variables(temp));
    LaunchCallbacks usual = launch.callbacks();
    List<ChangeWatcher> watchers =
        Stream.concat(Stream.of(new PlanModeGuard(modes)), usual.changes().stream()).toList();
    LaunchCallbacks.ProgramRules denyRules = usual.programs();
    LaunchCallbacks.ProgramRules programs =
        argv -> {
          ring.starting(argv);
          return denyRules == null ? null : denyRules.judge(argv);
        };
    IntConsumer channel = ring.channel(() -> watchers.forEach(ChangeWatcher::nextToolCall));
    return launch
        .withCommand(
            new Command(
                command.argv(), environment, command.directory(), command.umask(), command.stdio()))
        .withFiles(widen(launch.files(), ring.state()))
        .withCallbacks(
            new LaunchCallbacks(
                usual.denials(), watchers, programs, new AgentEndpoint(usual.gate(), channel)));
  }

  private FileRules widen(FileRules rules, AgentState own) {
    return widened.computeIfAbsent(rules, any -> rules.with(own));
  }

  private record PlanModeGuard(ModeControl modes) implements ChangeWatcher {
    @Override
    public Review review(FileChange change) {
      return modes.modeFor(null) != Mode.PLAN
          ? Review.PROCEED
          : new Review.Refuse(
              new Denial(
                  Denial.Kind.WRITE,
                  change.path(),
                  "mode.plan",
                  "nothing can change in plan mode",
                  "Describe the change, or ask the person to switch modes with `plinth mode`."));
    }
  }

  /** The git gate's endpoint, if there is a git, with the agent's channel beside it. */
  private record AgentEndpoint(LaunchCallbacks.@Nullable GateEndpoint git, IntConsumer channel)
      implements LaunchCallbacks.GateEndpoint {
    @Override
    public void accept(int descriptor) {
      if (git == null) {
        new Descriptor(descriptor).close();
      } else {
        git.accept(descriptor);
      }
    }

    @Override
    public Map<Path, Path> standIns() {
      return git == null ? Map.of() : git.standIns();
    }
  }
}
