package dev.plinth.supervisor.features.git.run;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.plan.GitAction;
import dev.plinth.supervisor.features.git.plan.GitApproval;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A repository on this machine that a push goes to, and that commands cannot write. Its side of the
 * push is a gated git of its own, so its hooks are ordinary commands too.
 *
 * @param named the path as git was given it
 */
record LocalRemote(GitGate gate, GitInvocation pusher, ShimRequest request, Path named, Path data) {
  /** Null if there is no such repository, or if it needs no gate. */
  static @Nullable LocalRemote find(GitGate gate, GitInvocation pusher, ShimRequest request) {
    String given = request.arguments().get(0);
    Path named = gate.call.expand(request.directory(), given).normalize();
    Path data = dataAt(named);
    return data == null || gate.call.paths().isWritable(data.resolve("packed-refs"))
        ? null
        : new LocalRemote(gate, pusher, request, named, data);
  }

  /** The git directory that git would find at a remote's path, or null. */
  static @Nullable Path dataAt(Path named) {
    for (String suffix : List.of("/.git", "", ".git/.git", ".git")) {
      Path data = LinkResolver.resolve(OsText.path(OsText.of(named) + suffix));
      if (Files.isRegularFile(data.resolve("HEAD")) && Files.isDirectory(data.resolve("objects"))) {
        return data;
      }
    }
    return null;
  }

  /** Whether only a command's own word leads here, and here is its temp. */
  boolean isCommandsOwn(boolean personsRemote) {
    return !personsRemote && gate.call.paths().isTemp(data);
  }

  static boolean takesPushUnasked(GitGate gate, Path named, Path data, boolean personsRemote) {
    // A command can point a link in the workspace or in temp at any repository.
    boolean redirected =
        gate.call.paths().isCommandControlled(named)
            && !OsText.of(data).startsWith(OsText.of(named));
    return gate.call.paths().isGuarded(data) || (personsRemote && !redirected);
  }

  int receive(boolean personsRemote) throws IOException {
    if (!takesPushUnasked(gate, named, data, personsRemote)) {
      String what =
          "write to " + OsText.of(data) + ", which is not a remote that the person configured";
      GitApproval.obtain(
          pusher, List.of(new GitApproval.Need(GitAction.PUSH_TO_OTHERS, what)), false);
    }
    List<String> operands = List.of(OsText.of(data));
    GitLine line = GitLine.parse(data, request.environment(), List.of());
    GitInvocation invocation =
        gate.unboundInvocation(request, line, new Repository(data, data, data), null);
    return new GatedGit(
            gate,
            invocation,
            new GitPlan(new GitArguments("receive-pack", List.of(), operands, null)),
            false)
        .run();
  }
}
