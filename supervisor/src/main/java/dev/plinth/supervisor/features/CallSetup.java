package dev.plinth.supervisor.features;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.sandbox.ResourceCaps;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Termination;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A command about to start. The setters work only while attaching. */
public interface CallSetup extends CallContext, Launcher {
  default AdmittedCall admitted() {
    return new AdmittedCall(
        callId(),
        sessionId(),
        workspace(),
        directory(),
        subject(),
        profile(),
        mode(),
        decision(),
        guarantees(),
        approved(),
        callerEnvironment(),
        files(),
        this);
  }

  default void add(Additions more) {
    environment().putAll(more.variables);
    more.watchers.forEach(this::watch);
    more.harmless.forEach(this::ignoreDenials);
    more.onStarted.forEach(this::onStarted);
    more.onEnded.forEach(this::onEnded);
    more.onTreeGone.forEach(this::onTreeGone);
  }

  Sandbox sandbox();

  /** The session's directory that commands can read and not change. It may not exist yet. */
  Path scratch();

  /** The command's environment, without secrets. Change it in place while attaching. */
  @Override
  Map<String, String> environment();

  /** True when nothing but temp may change: in plan mode, and for a safe read that runs unasked. */
  boolean readOnly();

  /** Until this is called, everything outside the session is closed. */
  void setNetwork(NetworkRules rules);

  /**
   * Decides a fetch through the pipeline, records it, and waits for the person if it asks. Returns
   * the denial for the feature to report, or null if the fetch may go ahead.
   */
  @Nullable Denial judgeFetch(String url);

  /** Whether {@link #judgeFetch} could allow any host that the profile does not list. */
  boolean mayFetchMore();

  /** The hosts that a yes to this command lent it. */
  List<String> lentHosts();

  /** Keeps quiet about refusals that harm nothing, such as that of an optional lock file. */
  void ignoreDenials(Predicate<Denial> harmless);

  void setCaps(ResourceCaps caps);

  void setGate(LaunchCallbacks.GateDoor door);

  /** Runs once the command has started, and for each process tree of {@link #start}. */
  void onStarted(Consumer<Running> hook);

  /** Kills all the call's processes, and names the limit in its result. Never blocks. */
  void endAtLimit(String limit, String explanation);

  /** Raises the result's figures to these, for a feature that measures the whole tree. */
  void reportUsage(Termination.Usage usage);

  /**
   * A launch with the call's own rights, watchers and gate, as they stand once every feature has
   * attached. Copy it with other parts to give a process other rights.
   */
  @Override
  Launch launch(Command command);

  /** Starts a further process tree, which the call's timeout, cancel and end also cover. */
  @Override
  Running start(Launch launch);
}
