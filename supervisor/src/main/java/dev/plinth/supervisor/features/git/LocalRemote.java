package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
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
record LocalRemote(GitInvocation pusher, ShimRequest request, Path named, Path data) {
  /** Null if there is no such repository, or if it needs no gate. */
  static @Nullable LocalRemote find(GitInvocation pusher, ShimRequest request) {
    String given = request.arguments().get(0);
    Path named = pusher.gate().expand(request.directory(), given).normalize();
    for (String suffix : List.of("/.git", "", ".git/.git", ".git")) {
      Path data = LinkResolver.resolve(OsText.path(OsText.of(named) + suffix));
      if (Files.isRegularFile(data.resolve("HEAD")) && Files.isDirectory(data.resolve("objects"))) {
        return pusher.gate().places.isWritable(data.resolve("config"))
            ? null
            : new LocalRemote(pusher, request, named, data);
      }
    }
    return null;
  }

  /** Whether only a command's own word leads here, and here is its temp. */
  boolean isCommandsOwn(boolean personsRemote) {
    return !personsRemote && pusher.gate().places.isTemp(data);
  }

  int receive(boolean personsRemote) throws IOException {
    GitGate gate = pusher.gate();
    // A command can point a link in the workspace or in temp at any repository.
    boolean redirected =
        gate.places.isCommandControlled(named) && !OsText.of(data).startsWith(OsText.of(named));
    if (!gate.places.isGuarded(data) && (!personsRemote || redirected)) {
      String what =
          "write to " + OsText.of(data) + ", which is not a remote that the person configured";
      GitApproval.obtain(
          pusher, List.of(new GitApproval.Need(GitAction.PUSH_TO_OTHERS, what)), false);
    }
    List<String> operands = List.of(OsText.of(data));
    GitLine line = GitLine.parse(data, request.environment(), List.of());
    GitInvocation invocation =
        GitInvocation.unbound(gate, request, line, new Repository(data, data, data), null);
    return new GatedGit(
            invocation,
            new GitPlan(new GitArguments("receive-pack", List.of(), operands, null)),
            false)
        .run();
  }
}
