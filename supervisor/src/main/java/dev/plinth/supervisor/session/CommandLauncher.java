package dev.plinth.supervisor.session;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.RunnerTemp;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.secrets.EnvironmentFilter;
import dev.plinth.profiles.secrets.RemovedVariables;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.Launcher;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Termination;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Starts an admitted command and waits for it. The one place that builds a call's {@link Launch}.
 */
final class CommandLauncher implements Launcher {
  private static final String RUNTIME_VARIABLE = "XDG_RUNTIME_DIR";

  final AdmittedCall call;
  final Sandbox sandbox;

  private final CallState state;
  private final FileRules profileFiles;
  private final Map<String, String> environment;
  private final RemovedVariables removed;
  private volatile @Nullable Launch own;
  private UnaryOperator<Launch> widening = UnaryOperator.identity();

  CommandLauncher(Admission.Admitted admitted, SessionSandbox sandboxes, CallState state) {
    this.state = state;
    call = admitted.command();
    profileFiles = admitted.call().files();
    List<String> secrets = admitted.secretVariables();
    environment = new LinkedHashMap<>(call.files().environment(call.callerEnvironment(), secrets));
    Map<String, String> standIns = standIns(secrets);
    environment.putAll(standIns);
    RemovedVariables all =
        new EnvironmentFilter(call.profile()).removed(call.callerEnvironment(), secrets);
    removed =
        new RemovedVariables(
            all.names(),
            all.passable().stream().filter(name -> !standIns.containsKey(name)).toList());
    state.reportRemoved(removed.names());
    sandbox = sandboxes.sandbox(profileFiles, call.directory(), state.log::hint);
    if (HostSystem.LINUX.isCurrent()) {
      sandbox.tempDirectory().ifPresent(this::redirectSockets);
    }
    if (RunnerTemp.isHiddenBy(call.profile())) {
      sandbox.tempDirectory().ifPresent(temp -> environment.replace(RunnerTemp.VARIABLE, temp));
    }
  }

  /** For an agent itself. What the git gate starts for it keeps a command's rights. */
  void widenOwnLaunch(UnaryOperator<Launch> widen) {
    widening = widen;
  }

  Outcome run(
      RunRequest request, Features.Rights rights, LaunchCallbacks.@Nullable ProgramRules programs) {
    List<String> argv = argv(request.program());
    LaunchCallbacks callbacks =
        new LaunchCallbacks(state.log::deny, state.watchers(), programs, rights.gate());
    try (Streams.Attachment streams = request.streams().attach(sandbox)) {
      int umask = state.info.caller().umask();
      Command command = new Command(argv, environment, call.directory(), umask, streams.stdio());
      Launch launch =
          Launch.admitted(command, call.files(), rights.network(), rights.caps(), callbacks);
      own = launch;
      Running running = start(isSafeRead() ? launch.expectingOnlyReads() : widening.apply(launch));
      state.markStarted(running);
      streams.started();
      running.onSuspend(streams::suspended);
      if (!call.guarantees().contained()) {
        state.log.hint(
            "ran uncontained: there is no containment here, so the command had your own rights.");
      }
      return outcomeOf(await(running), argv.get(0));
    } catch (RuntimeException e) {
      state.trees.kill();
      throw e;
    }
  }

  @Override
  public Map<String, String> environment() {
    return environment;
  }

  @Override
  public Launch launch(Command command) {
    return Objects.requireNonNull(own, "not started yet").withCommand(command);
  }

  @Override
  public Running start(Launch launch) {
    return state.start(sandbox, launch);
  }

  /** The profile's values, but for the variables whose real ones an approval lends. */
  private Map<String, String> standIns(@Nullable List<String> approved) {
    Map<String, String> values = call.profile().setVariables();
    if (approved != null) {
      List<String> lent = new ArrayList<>(call.profile().texts(Key.LEND_VARIABLES));
      lent.addAll(approved);
      values
          .keySet()
          .removeIf(
              name ->
                  environment.containsKey(name)
                      && lent.stream().anyMatch(pattern -> Glob.matchesName(pattern, name)));
    }
    return values;
  }

  /** Which of several the command missed is for the person to say. */
  private String invitationToPass() {
    String name = removed.passable().size() == 1 ? removed.passable().get(0) : "NAME";
    Setting entry =
        ProfileText.setting(Key.PASS_VARIABLES, name.matches("\\w+") ? name : "NAME", "hint");
    return state.info.session().refused.invitation(List.of(entry));
  }

  private boolean hasPrivateTemp() {
    return sandbox.tempDirectory().filter("/tmp"::equals).isPresent();
  }

  /** The person's own folders for sockets are closed, and their tmux server with them. */
  private void redirectSockets(String temp) {
    String own = environment.getOrDefault(RUNTIME_VARIABLE, "");
    // A client looks for a granted socket by this variable.
    if (own.isEmpty()
        || profileFiles.sockets().stream().noneMatch(path -> path.startsWith(own + "/"))) {
      environment.put(RUNTIME_VARIABLE, hasPrivateTemp() ? "/dev/shm/.runtime" : temp);
    }
    if (profileFiles.sockets().stream().noneMatch(path -> path.contains("/tmux-"))) {
      environment.remove("TMUX");
      environment.put("TMUX_TMPDIR", temp);
    }
  }

  private boolean isSafeRead() {
    return call.decision().effect() == Effect.SAFE_READ;
  }

  private List<String> argv(Program program) {
    if (program instanceof Program.Argv words) {
      return words.words();
    }
    Path home = state.info.session().where().home();
    Surroundings where = new Surroundings(home, call.workspace(), environment);
    return program instanceof Program.FollowedScript
        ? Shell.followed(call.subject(), where, profileFiles)
        : Shell.argv(call.subject(), where, profileFiles);
  }

  private Termination await(Running running) {
    Duration limit = state.info.timeout();
    Future<?> timer = limit == null ? null : Background.after(limit, () -> expire(limit));
    try {
      Termination termination = running.termination().join();
      Outcome cause = state.interruption();
      if (cause instanceof Outcome.TimedOut || cause instanceof Outcome.Signalled) {
        state.trees.terminate();
      } else if (cause != null) {
        state.trees.kill();
      } else if (!state.info.session().lasting()) {
        SandboxHints.endedBackgroundJob(call.subject(), state.trees::processIds)
            .ifPresent(state.log::hint);
        state.trees.kill();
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
    if (state.interrupt(new Outcome.TimedOut(limit))) {
      state.trees.terminate();
    }
  }

  private Outcome outcomeOf(Termination termination, String program) {
    if (termination instanceof Termination.Exited exited) {
      state.reportUsage(exited.usage());
      if (exited.code() != 0 && !isSafeRead()) {
        removed.hint().map(hint -> hint + invitationToPass()).ifPresent(state.log::hint);
      }
      if (exited.code() != 0 && hasPrivateTemp()) {
        SandboxHints.hiddenByPrivateTemp(call.subject(), profileFiles, state.info.session().refused)
            .ifPresent(state.log::hint);
      }
      return new Outcome.Exited(exited.code());
    }
    if (termination instanceof Termination.Signalled signalled) {
      state.reportUsage(signalled.usage());
      return new Outcome.Signalled(signalled.signal());
    }
    Termination.NotExecuted failure = (Termination.NotExecuted) termination;
    String why = failure.notFound() ? "command not found" : failure.error();
    return new Outcome.NotExecuted(failure.notFound(), program + ": " + why);
  }
}
