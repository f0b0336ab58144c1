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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The libraries that hide the broker's effects from a program. One repeats a trapped call which a
 * signal interrupted (restart.c), and one lets UDP work in a shared network (datagrams.c).
 */
record PreloadedLibraries(List<String> paths) {
  private static final String ASAN_ANY_ORDER = "verify_asan_link_order=0";

  static PreloadedLibraries find(Distribution distribution, BrokerSettings settings)
      throws IOException {
    List<Path> wanted = new ArrayList<>();
    // Without a killable wait, a call that was interrupted may have taken effect.
    if (!Listener.restartsCalls() && settings.waitsKillably()) {
      wanted.add(distribution.program("restart.so"));
    }
    if (settings.relaysDatagrams()) {
      wanted.add(distribution.program("datagrams.so"));
    }
    List<String> paths = new ArrayList<>();
    for (Path library : wanted) {
      if (Files.exists(library)) {
        paths.add(OsText.of(library.toRealPath()));
      }
    }
    // LD_PRELOAD has no way to quote these.
    paths.removeIf(path -> path.chars().anyMatch(c -> " :$".indexOf(c) >= 0));
    return new PreloadedLibraries(List.copyOf(paths));
  }

  Launch preload(Launch launch) {
    if (paths.isEmpty()) {
      return launch;
    }
    Command command = launch.command();
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    paths.forEach(path -> environment.merge("LD_PRELOAD", path, PreloadedLibraries::append));
    // For a program whose own default options take the place of the library's.
    environment.merge("ASAN_OPTIONS", ASAN_ANY_ORDER, PreloadedLibraries::append);
    return launch.withCommand(
        new Command(
            command.argv(), environment, command.directory(), command.umask(), command.stdio()));
  }

  private static String append(String given, String own) {
    return given.contains(own) ? given : given.isEmpty() ? own : given + ":" + own;
  }
}
