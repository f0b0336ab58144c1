package dev.plinth.supervisor.features;

import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Running;
import java.util.Map;

/** Starts further processes under an admitted command. */
public interface Launcher {
  /** The command's environment, without secrets. Do not change it. */
  Map<String, String> environment();

  /** A launch with the call's own rights, watchers and gate. Only once the command is starting. */
  Launch launch(Command command);

  /** Starts a process tree, which the call's timeout, cancel and end also cover. */
  Running start(Launch launch);
}
