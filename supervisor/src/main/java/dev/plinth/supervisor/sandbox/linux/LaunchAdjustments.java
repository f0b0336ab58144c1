package dev.plinth.supervisor.sandbox.linux;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Adjusts a launch so that ordinary tools work, and work quietly, inside a Linux sandbox. */
final class LaunchAdjustments {
  private LaunchAdjustments() {}

  static Launch apply(Launch launch, String tempDirectory) {
    Command command = launch.command();
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    environment.put("TMPDIR", tempDirectory);
    List.of("TMP", "TEMP").forEach(name -> environment.replace(name, tempDirectory));
    if (Processes.userId() == 0) {
      // As root, tar restores owners and fails when it cannot, and no command has that capability.
      environment.merge(
          "TAR_OPTIONS",
          "--no-same-owner",
          (given, own) -> given.contains(own) ? given : own + " " + given);
    }
    LaunchCallbacks callbacks = launch.callbacks();
    Consumer<Denial> denials =
        denial -> {
          if (!denial.resource().startsWith(SharedTemp.JVM_COUNTERS)) {
            callbacks.denials().accept(denial);
          }
        };
    return launch
        .withCommand(
            new Command(
                command.argv(), environment, command.directory(), command.umask(), command.stdio()))
        .withCallbacks(
            new LaunchCallbacks(
                denials, callbacks.changes(), callbacks.programs(), callbacks.gate()));
  }
}
