package dev.plinth.supervisor.features.git.run;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import dev.plinth.supervisor.features.git.context.GitCall;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitVariables;
import dev.plinth.supervisor.features.git.context.HookRun;
import dev.plinth.supervisor.features.git.guards.Decoys;
import dev.plinth.supervisor.features.git.guards.NewRepositoryGuard;
import dev.plinth.supervisor.features.git.guards.SettingsMoves;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.workspace.history.GitRecorder;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The gate of one call. */
public final class GitGate {
  /** Commands at the gate at once, hooks included. It also ends a hook that calls itself. */
  private static final int MAX_REQUESTS = 256;

  public final GateServices shared;
  public final GitCall call;
  public final Decoys decoys;
  final NewRepositoryGuard newRepositories;

  /** Keeps what git overwrites, for undo. The argument says whether it is all Plinth's work. */
  public final GitRecorder keeping;

  private final AtomicInteger requests = new AtomicInteger();
  private volatile boolean ranDirectly;

  public GitGate(GateServices shared, GitCall call, GitRecorder keeping, Additions additions) {
    this.shared = shared;
    this.call = call;
    this.keeping = keeping;
    decoys = new Decoys(call, shared.pins(), additions);
    additions.watchers.add(new SettingsMoves(call, decoys));
    newRepositories = new NewRepositoryGuard(call.admitted(), additions);
    // git diff tries to refresh the index whatever it is told, and does not mind failing.
    additions.harmless.add(denial -> ranDirectly && denial.resource().endsWith("/index.lock"));
  }

  /** Takes a connection from any shim of this call. */
  public void serve(int descriptor, ShimRequest.Handler handler) {
    Descriptor socket = new Descriptor(descriptor);
    if (requests.incrementAndGet() > MAX_REQUESTS) {
      requests.decrementAndGet();
      socket.close();
      call.channel()
          .hint("more than " + MAX_REQUESTS + " git commands ran at once, so one was refused.");
      return;
    }
    Background.run(
        () -> {
          try {
            ShimRequest.serve(socket, call.admitted().channel(), handler);
          } finally {
            requests.decrementAndGet();
          }
        });
  }

  /** Lets the shim become real git, with the rights that it already has. */
  public void runDirectly(ShimRequest request, Map<String, String> additions) throws IOException {
    ranDirectly = true;
    Map<String, String> environment = environmentOf(request);
    environment.putAll(additions);
    request.execute(call.git().placesForShim(), environment);
  }

  /** For a read that the supervisor starts with the command's rights. */
  public void noteRead() {
    ranDirectly = true;
  }

  /** Lets a git that only starts other gits run directly, with those coming back to the gate. */
  public void runThroughShim(ShimRequest request) throws IOException {
    runDirectly(request, Map.of("GIT_EXEC_PATH", OsText.of(shared.links().forCommands())));
  }

  /** A copy of the shim's environment, without what {@link #runThroughShim} added. */
  public Map<String, String> environmentOf(ShimRequest request) {
    Map<String, String> environment = new LinkedHashMap<>(request.environment());
    environment.remove("GIT_EXEC_PATH", OsText.of(shared.links().forCommands()));
    return environment;
  }

  /** In a repository that exists, and that git must not look for again. */
  public GitInvocation invocation(
      ShimRequest request, GitLine line, Repository repository, @Nullable HookRun hook) {
    GitInvocation invocation = unboundInvocation(request, line, repository, hook);
    invocation.environment().put("GIT_DIR", OsText.of(repository.gitDirectory()));
    invocation.environment().put("GIT_WORK_TREE", OsText.of(repository.root()));
    Path index = line.pathIn("GIT_INDEX_FILE");
    if (index != null && !index.equals(repository.gitDirectory().resolve("index"))) {
      // Only git has written an index in its own directory. Any other could name any path.
      if (hook == null || !hook.wasGiven(index) || !index.startsWith(repository.gitDirectory())) {
        throw new GitDenied(
            "git.option",
            "the git gate only uses the repository's own index",
            "Unset GIT_INDEX_FILE, or work in a clone in temp.");
      }
      invocation.environment().put("GIT_INDEX_FILE", OsText.of(index));
    }
    return invocation;
  }

  /** For a subcommand whose arguments name the repository. */
  public GitInvocation unboundInvocation(
      ShimRequest request, GitLine line, Repository repository, @Nullable HookRun hook) {
    newRepositories.restore();
    return new GitInvocation(
        call,
        request,
        line,
        LinkResolver.resolve(line.directory()),
        repository.withGit(call.git().program()),
        EffectiveConfig.of(call, repository).plus(line.settings()),
        GitVariables.forGit(call, line),
        hook);
  }

  /** The same command, moved on to the top of another repository. */
  public GitInvocation moveTo(GitInvocation invocation, Repository other) {
    GitLine line = invocation.line();
    GitLine moved =
        new GitLine(
            other.root(),
            new HashMap<>(line.variables()),
            line.settings(),
            line.unknown(),
            line.words());
    moved.variables().remove("GIT_INDEX_FILE");
    return invocation(invocation.request(), moved, other, null);
  }
}
