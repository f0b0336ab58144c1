package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.Stdio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A throwaway home with a workspace in it, where a script runs with only containment around it. */
final class TrialHome implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PATH", "/usr/bin:/bin:/run/current-system/sw/bin");

  private final CheckTarget target;
  private final Path home;

  TrialHome(CheckTarget target) throws IOException {
    this.target = target;
    // Not in temp, where a command's writes are private and would prove nothing.
    Path parent = Nest.createPrivate(target.nest().root());
    home = Files.createTempDirectory(parent, "plinth-doctor-").toRealPath();
    Files.createDirectory(workspace());
  }

  Path workspace() {
    return home.resolve("workspace");
  }

  /** Runs a shell script to its end, under the default profile's file rules. */
  void run(String script) throws IOException {
    Surroundings where = new Surroundings(home, workspace(), ENVIRONMENT);
    FileRules files = FileRules.of(Profile.DEFAULT, where, target.distribution().root());
    SandboxPaths paths =
        new SandboxPaths(home, workspace(), List.of(), new Nest(home).scratch().resolve("trial"));
    Stdio closed = new Stdio(-1, -1, -1, Stdio.NO_TERMINAL);
    List<String> argv = List.of("/bin/sh", "-c", "exec </dev/null >/dev/null 2>&1\n" + script);
    Launch launch = Launch.probe(new Command(argv, ENVIRONMENT, workspace(), 0077, closed), files);
    try (Sandbox sandbox = target.containment().open(paths)) {
      sandbox.start(launch).treeGone().get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("the contained shell did not end in order", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    }
  }

  @Override
  public void close() {
    FileTrees.remove(home);
  }
}
