package dev.plinth.supervisor.session;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A session's sandbox: opened for its first command, and again if the keeper has died. */
final class SessionSandbox implements AutoCloseable {
  private final Services services;
  private final Profile profile;
  private final Path workspace;
  private final Path scratch;
  private @Nullable Sandbox sandbox;
  private boolean closed;

  SessionSandbox(Services services, Profile profile, Path workspace, String sessionId) {
    this.services = services;
    this.profile = profile;
    this.workspace = workspace;
    scratch = services.nest().scratch().resolve(sessionId);
  }

  Path scratch() {
    return scratch;
  }

  /**
   * What this host enforces.
   *
   * @throws PlinthException if there is no backend, or it gives less than the profile requires
   */
  Guarantees guarantees() {
    Guarantees guarantees = Backends.select(profile, services.distribution()).guarantees();
    if (!guarantees.given().containsAll(profile.require())) {
      String missing =
          profile.require().stream()
              .filter(wanted -> !guarantees.given().contains(wanted))
              .map(Report::label)
              .sorted()
              .collect(Collectors.joining(", "));
      throw new PlinthException(
          ("the profile requires %s, which the %s tier does not give on this host, so nothing ran."
                  + " `plinth doctor` names the fix for a better tier.")
              .formatted(missing, guarantees.tier()));
    }
    return guarantees;
  }

  /** The live sandbox. {@code visible} is asked for only if one must be opened. */
  synchronized Sandbox sandbox(Supplier<List<Path>> visible, Consumer<String> hints) {
    if (closed) {
      throw new PlinthException("the session has ended, so nothing ran. Start a new one.");
    }
    if (sandbox != null && !sandbox.isAlive()) {
      release();
      hints.accept(
          "the session's keeper had died, so its temp files and background jobs are gone.");
    }
    if (sandbox == null) {
      SandboxPaths site =
          new SandboxPaths(services.nest().home(), workspace, visible.get(), scratch);
      sandbox = Backends.select(profile, services.distribution()).open(site);
    }
    return sandbox;
  }

  @Override
  public synchronized void close() {
    closed = true;
    release();
  }

  private void release() {
    Sandbox old = sandbox;
    sandbox = null;
    if (old != null) {
      old.close();
    }
  }
}
