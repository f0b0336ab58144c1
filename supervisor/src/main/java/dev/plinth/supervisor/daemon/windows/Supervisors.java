package dev.plinth.supervisor.daemon.windows;

import dev.plinth.bridge.windows.Handle;
import dev.plinth.bridge.windows.Identity;
import dev.plinth.bridge.windows.NamedPipe;
import dev.plinth.bridge.windows.ProcessStart;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.base.windows.CommandLines;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Finds and starts the supervisors of a home: one for each user, elevation and build. */
record Supervisors(Nest nest, Distribution distribution, WindowsVariables variables) {
  private static final String LOCK_ENDING = ".pipe";
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

  /** Held by the supervisor that serves the name, and tells {@code stop} which names to try. */
  static Path lockFile(Nest nest, String name) {
    return nest.directory("run").resolve(name + LOCK_ENDING);
  }

  /** A connection to this build's supervisor, which is started if there is none. */
  NamedPipe connect() throws IOException {
    String name =
        ownerPrefix() + digest(distribution.root() + "|" + Files.getLastModifiedTime(jvmOptions()));
    NamedPipe pipe = NamedPipe.connect(name);
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
    Path output = nest.root().resolve("run").resolve(name + ".out");
    while (pipe == null && deadline - System.nanoTime() > 0) {
      try (WindowsProcess started = start(name, output)) {
        boolean ended = false;
        while (pipe == null && !ended && deadline - System.nanoTime() > 0) {
          ended = started.endsWithin(Duration.ofMillis(20));
          pipe = NamedPipe.connect(name);
        }
        // One that lost the race to another ends with 0.
        if (pipe == null && ended && started.waitFor() != 0) {
          break;
        }
      }
    }
    if (pipe == null) {
      throw new PlinthException("the supervisor did not start. See " + output + ".");
    }
    return pipe;
  }

  /** The pipe names that supervisors of any build have served. */
  List<String> names() {
    String[] files = nest.root().resolve("run").toFile().list();
    String prefix = ownerPrefix();
    return Stream.ofNullable(files)
        .flatMap(Stream::of)
        .filter(file -> file.startsWith(prefix) && file.endsWith(LOCK_ENDING))
        .map(file -> file.replace(LOCK_ENDING, ""))
        .toList();
  }

  private String ownerPrefix() {
    return "plinth-" + digest(Identity.current() + "|" + nest.home()) + "-";
  }

  private Path jvmOptions() {
    return distribution.root().resolve("lib").resolve("jvm.options");
  }

  private WindowsProcess start(String name, Path output) {
    String java = System.getProperty("java.home") + "\\bin\\java.exe";
    String windows = variables.windowsDirectory();
    List<String> argv =
        List.of(
            java,
            "@" + jvmOptions(),
            "-Dplinth.distribution=" + distribution.root(),
            "-cp",
            distribution.root() + "\\lib\\*",
            PipeServer.class.getName(),
            name,
            idleSeconds());
    // Nothing else of the client's reaches it, as JAVA_TOOL_OPTIONS would run code. Paths in home
    // travel here, since Java reads its arguments in the ANSI code page.
    Map<String, String> environment =
        Map.of(
            "SystemRoot",
            windows,
            "PATH",
            windows + "\\System32",
            "TMP",
            nest.directory("run").toString(),
            PipeServer.HOME_VARIABLE,
            nest.home().toString());
    try (Handle log = Handle.appendingTo(output)) {
      return new ProcessStart(
              java,
              CommandLines.join(argv),
              environment,
              windows,
              List.of(0L, log.value(), log.value()),
              List.of())
          .detached();
    }
  }

  private String idleSeconds() {
    String seconds = variables.all().getOrDefault("PLINTH_IDLE_SECONDS", "900");
    if (!seconds.matches("[1-9]\\d{0,7}")) {
      throw new PlinthException(
          "PLINTH_IDLE_SECONDS is '" + SafeText.line(seconds) + "'. Give a whole number above 0.");
    }
    return seconds;
  }

  /** Only tells names apart: the peer is checked after connecting. Loads no security provider. */
  private static String digest(String text) {
    return HexFormat.of()
        .toHexDigits(
            text.toUpperCase(Locale.ROOT)
                .chars()
                .asLongStream()
                .reduce(0, (hash, c) -> hash * 1_000_003 + c));
  }
}
