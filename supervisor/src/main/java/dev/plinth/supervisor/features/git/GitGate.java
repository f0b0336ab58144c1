package dev.plinth.supervisor.features.git;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitPaths;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.CallSetup;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The gate of one call. */
final class GitGate {
  /** Commands at the gate at once, hooks included. It also ends a hook that calls itself. */
  private static final int MAX_REQUESTS = 256;

  final GateServices shared;
  final CallSetup call;
  final RealGit git;
  final CallPaths places;
  final Decoys decoys;
  final NewRepositoryGuard uncovered;
  private final AtomicInteger requests = new AtomicInteger();
  private volatile boolean ranDirectly;

  GitGate(GateServices shared, CallSetup call, RealGit git) {
    this.shared = shared;
    this.call = call;
    this.git = git;
    places = new CallPaths(call);
    decoys = new Decoys(call, this::assessor);
    uncovered = new NewRepositoryGuard(call);
    // git diff tries to refresh the index whatever it is told, and does not mind failing.
    call.ignoreDenials(denial -> ranDirectly && denial.resource().endsWith("/index.lock"));
  }

  /** Takes a connection from any door of this call. */
  void serve(int descriptor, ShimRequest.Handler handler) {
    Descriptor socket = new Descriptor(descriptor);
    if (requests.incrementAndGet() > MAX_REQUESTS) {
      requests.decrementAndGet();
      socket.close();
      call.hint("more than " + MAX_REQUESTS + " git commands ran at once, so one was refused.");
      return;
    }
    Background.run(
        () -> {
          try {
            ShimRequest.serve(socket, call, handler);
          } finally {
            requests.decrementAndGet();
          }
        });
  }

  /** Lets the shim become real git, with the rights that it already has. */
  void runDirectly(ShimRequest request, Map<String, String> additions) throws IOException {
    ranDirectly = true;
    Map<String, String> environment = environmentOf(request);
    environment.putAll(additions);
    request.execute(git.placesForShim(), environment);
  }

  /** Lets a git that only starts other gits run directly, with those coming back to the gate. */
  void runThroughShim(ShimRequest request) throws IOException {
    runDirectly(request, Map.of("GIT_EXEC_PATH", OsText.of(shared.links().forCommands())));
  }

  /** A copy of the shim's environment, without what {@link #runThroughShim} added. */
  Map<String, String> environmentOf(ShimRequest request) {
    Map<String, String> environment = new LinkedHashMap<>(request.environment());
    environment.remove("GIT_EXEC_PATH", OsText.of(shared.links().forCommands()));
    return environment;
  }

  Path home() {
    return shared.nest().home();
  }

  /** Resolves a path from git's configuration. */
  Path expand(Path base, String path) {
    // The exec path is libexec/git-core or lib/git-core.
    return GitPaths.expand(
            path, base, home(), () -> List.of(git.execPath(this).resolve("../..").normalize()))
        .get(0);
  }

  DataLossCheck assessor() {
    return new DataLossCheck(shared.nest(), call.workspace());
  }
}
