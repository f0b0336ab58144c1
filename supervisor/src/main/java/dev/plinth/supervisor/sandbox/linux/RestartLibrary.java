package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Listener;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The library that repeats a trapped call which a signal interrupted. See restart.c. */
record RestartLibrary(@Nullable String path) {
  private static final String ASAN_ANY_ORDER = "verify_asan_link_order=0";

  static RestartLibrary find(Distribution distribution, BrokerSettings settings)
      throws IOException {
    Path library = distribution.program("restart.so");
    // Without a killable wait, a call that was interrupted may have taken effect.
    if (Listener.restartsCalls() || !settings.waitsKillably() || !Files.exists(library)) {
      return new RestartLibrary(null);
    }
    String path = OsText.of(library.toRealPath());
    // LD_PRELOAD has no way to quote these.
    return new RestartLibrary(path.chars().anyMatch(c -> " :$".indexOf(c) >= 0) ? null : path);
  }

  Launch preload(Launch launch) {
    if (path == null) {
      return launch;
    }
    Command command = launch.command();
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    environment.merge("LD_PRELOAD", path, RestartLibrary::append);
    // For a program whose own default options take the place of the library's.
    environment.merge("ASAN_OPTIONS", ASAN_ANY_ORDER, RestartLibrary::append);
    return launch.withCommand(
        new Command(
            command.argv(), environment, command.directory(), command.umask(), command.stdio()));
  }

  private static String append(String given, String own) {
    return given.contains(own) ? given : given.isEmpty() ? own : given + ":" + own;
  }
}
