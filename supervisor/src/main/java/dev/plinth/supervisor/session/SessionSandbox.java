package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session's sandbox: opened for its first command, and again if the keeper has died. */
final class SessionSandbox implements AutoCloseable {
  private final Nest nest;
  private final Distribution distribution;
  private final Profile profile;
  private final Path workspace;
  private final Path scratch;
  private @Nullable Sandbox sandbox;
  private boolean closed;
  private volatile boolean hostTemp;

  SessionSandbox(Nest nest, Distribution distribution, SessionInfo session) {
    this.nest = nest;
    this.distribution = distribution;
    profile = session.profile();
    workspace = session.workspace();
    scratch = nest.scratch().resolve(session.id());
  }

  /**
   * What this host enforces.
   *
   * @throws PlinthException if there is no backend, or it gives less than the profile requires
   */
  Guarantees guarantees() {
    Guarantees guarantees = Backends.select(profile, distribution).guarantees();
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

  /** Counts for a sandbox that is not open yet. */
  void shareHostTemp() {
    hostTemp = true;
  }

  /** The live sandbox. The paths count only if one must be opened. */
  synchronized Sandbox sandbox(FileRules files, Path directory, Consumer<String> hints) {
    if (closed) {
      throw new PlinthException("the session has ended, so nothing ran. Start a new one.");
    }
    if (sandbox != null && !sandbox.isAlive()) {
      release();
      hints.accept(
          "the session's keeper had died, so its temp files and background jobs are gone.");
    }
    if (sandbox == null) {
      SandboxPaths paths =
          new SandboxPaths(nest.home(), workspace, visible(files, directory), scratch, hostTemp);
      sandbox = Backends.select(profile, distribution).open(paths);
    }
    return sandbox;
  }

  @Override
  public synchronized void close() {
    closed = true;
    release();
  }

  /** What must not vanish behind the session's private temp, if it lies in the host's. */
  private List<Path> visible(FileRules files, Path directory) {
    FileLayout layout = files.layout();
    Stream<Path> own = Stream.of(distribution.root(), directory);
    Stream<Path> granted =
        Stream.of(layout.writable(), layout.caches(), layout.readable(), files.sockets())
            .flatMap(List::stream)
            .map(OsText::path);
    return Stream.concat(own, granted).filter(path -> path.getParent() != null).toList();
  }

  private void release() {
    Sandbox old = sandbox;
    sandbox = null;
    if (old != null) {
      old.close();
    }
  }
}
