package dev.plinth.supervisor.daemon.windows;

import dev.plinth.bridge.windows.Console;
import dev.plinth.bridge.windows.Handle;
import dev.plinth.bridge.windows.Job;
import dev.plinth.bridge.windows.ProcessStart;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.windows.Executable;
import dev.plinth.supervisor.base.windows.WindowsPaths;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a request through wsl.exe, on this process's own streams. */
public final class WslPassthrough {
  private final WslRequest request;
  private final WindowsVariables variables;

  public WslPassthrough(WslRequest request, WindowsVariables variables) {
    this.request = request;
    this.variables = variables;
  }

  /** Returns the exit status of the Plinth inside. */
  public int run() {
    // The job ends wsl.exe if this process is killed.
    try (Job job = new Job(0, 0)) {
      WslFacts snapshot = snapshot(job);
      List<String> arguments = new ArrayList<>(request.arguments());
      for (int i = 0; i < request.paths().size(); i++) {
        arguments.set(request.paths().get(i), snapshot.translated().get(i + 1));
      }
      arguments.addAll(
          0, List.of("/usr/bin/env", "PATH=" + snapshot.searchPath(), snapshot.plinth()));
      // wsl.exe shares the console, and passes Ctrl-C on by itself.
      Console.onInterrupt(() -> {});
      List<Long> streams = IntStream.range(0, 3).mapToObj(Handle::standard).toList();
      try (WindowsProcess wsl =
          start(snapshot.translated().get(0), arguments, shared(), streams, job)) {
        return wsl.waitFor();
      }
    }
  }

  private WslFacts snapshot(Job job) {
    try (Handle.Pipe pipe = Handle.Pipe.create();
        WindowsProcess wsl =
            start(
                "~",
                WslFacts.command(request.windowsPaths()),
                variables.with("WSL_UTF8", "1"),
                List.of(0L, pipe.writer().value(), pipe.writer().value()),
                job)) {
      byte[] output = pipe.drain();
      return WslFacts.read(wsl.waitFor(), output, request.windowsPaths());
    }
  }

  /** The environment, with Plinth's own variables added to those that WSL hands over. */
  private WindowsVariables shared() {
    List<String> names =
        Stream.concat(
                Stream.ofNullable(variables.get("WSLENV")),
                Stream.of("PLINTH_SESSION", "NO_COLOR")
                    .filter(name -> variables.get(name) != null)
                    .map(name -> name + "/u"))
            .toList();
    return names.isEmpty() ? variables : variables.with("WSLENV", String.join(":", names));
  }

  private WindowsProcess start(
      String linuxDirectory,
      List<String> command,
      WindowsVariables environment,
      List<Long> streams,
      Job job) {
    List<String> argv = new ArrayList<>(List.of("wsl.exe"));
    if (request.distribution() != null) {
      argv.addAll(List.of("--distribution", request.distribution()));
    }
    // Only --exec keeps the default shell from reading the words again.
    argv.addAll(List.of("--cd", linuxDirectory, "--exec"));
    argv.addAll(command);
    String neutral = variables.windowsDirectory();
    Executable wsl = Executable.find(argv, environment, neutral, WindowsPaths.ofThisMachine());
    if (wsl == null) {
      throw new PlinthException("wsl.exe is not on PATH. Install WSL2 with: wsl --install");
    }
    return new ProcessStart(
            wsl.program(), wsl.commandLine(), wsl.environment(), neutral, streams, List.of(job))
        .onOwnConsole();
  }
}
