package dev.plinth.supervisor.doctor;

import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.supervisor.containment.ClosedNetwork;
import dev.plinth.supervisor.containment.Command;
import dev.plinth.supervisor.containment.Enclosure;
import dev.plinth.supervisor.containment.Launch;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.containment.ResourceCaps;
import dev.plinth.supervisor.containment.Site;
import dev.plinth.supervisor.containment.Stdio;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.host.Trees;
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
final class Trial implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PATH", "/usr/bin:/bin:/run/current-system/sw/bin");

  private final Patient patient;
  private final Path home;

  Trial(Patient patient) throws IOException {
    this.patient = patient;
    // Not in temp, where a command's writes are private and would prove nothing.
    Path parent = Nest.createPrivate(patient.nest().root());
    home = Files.createTempDirectory(parent, "plinth-doctor-").toRealPath();
    Files.createDirectory(workspace());
  }

  Path workspace() {
    return home.resolve("workspace");
  }

  /** Runs a shell script to its end, under the default profile's file rules. */
  void run(String script) throws IOException {
    Surroundings where = new Surroundings(home, workspace(), ENVIRONMENT);
    FileRules files = FileScope.of(Profile.DEFAULT, where, patient.distribution().root());
    Site site = new Site(home, workspace(), List.of(), new Nest(home).scratch().resolve("trial"));
    Stdio closed = new Stdio(-1, -1, -1, Stdio.NO_TERMINAL);
    List<String> argv = List.of("/bin/sh", "-c", "exec </dev/null >/dev/null 2>&1\n" + script);
    Launch launch =
        new Launch(
            new Command(argv, ENVIRONMENT, workspace(), 0077, closed),
            files,
            new ClosedNetwork(),
            ResourceCaps.NONE,
            new Oversight(denial -> {}, List.of(), null, null));
    try (Enclosure enclosure = patient.containment().open(site)) {
      enclosure.start(launch).treeGone().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("the contained shell did not end in order", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    }
  }

  @Override
  public void close() {
    Trees.remove(home);
  }
}
