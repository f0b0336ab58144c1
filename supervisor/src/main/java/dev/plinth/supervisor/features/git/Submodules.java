package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.plan.Planner;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.features.git.run.GitGate;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Updates submodules a level at a time, so that each level is planned and configured by itself. */
final class Submodules {
  private Submodules() {}

  /** Git is told the path, so that it cannot choose another than the one that was planned. */
  static int add(GitGate gate, GitInvocation invocation, GitArguments arguments)
      throws IOException {
    if (arguments.all().isEmpty() || arguments.all().size() > 2) {
      throw new GitDenied(
          "git.option", "git submodule add takes a URL and a path", "Correct the command.");
    }
    return update(
        gate,
        invocation,
        arguments.withOperand(1, NewRepository.nameOf("clone", arguments.all(), false)));
  }

  static int update(GitGate gate, GitInvocation invocation, GitArguments arguments)
      throws IOException {
    GitOperation operation =
        new GitOperation(gate, invocation, arguments.without("--recursive", "--rebase", "--merge"));
    List<Path> paths = Planner.submodulePaths(invocation, arguments);
    List<Path> absent = paths.stream().filter(path -> repositoryAt(path) == null).toList();
    if (paths.isEmpty() && arguments.all().isEmpty()) {
      return 0;
    }
    for (Path path : paths) {
      Repository inner = repositoryAt(path);
      if (arguments.has("--rebase", "--merge")
          && inner != null
          && inner.withGit(gate.call.git().program()).currentBranch() != null) {
        throw new GitDenied(
            "git.option",
            "the git gate does not rebase or merge the branch of the submodule " + OsText.of(path),
            "Run git rebase or git merge in the submodule, or git submodule update --checkout.");
      }
    }
    List<Path> empty = absent.stream().filter(TrackedSettings::isEmpty).toList();
    int status = operation.runOnce();
    for (Path path : paths) {
      Repository inner = repositoryAt(path);
      if (inner == null) {
        continue;
      }
      if (absent.contains(path)) {
        // Its remote comes from .gitmodules, which commands can write.
        OwnershipRecord.update(
            inner.withGit(gate.call.git().program()),
            made -> {
              made.noteRepository();
              if (empty.contains(path)) {
                made.noteTree();
              }
            });
      }
      if (status == 0 && arguments.has("--recursive")) {
        status =
            update(
                gate,
                gate.moveTo(invocation, inner),
                new GitArguments(arguments.name(), arguments.options(), List.of(), null));
      }
    }
    return status;
  }

  private static @Nullable Repository repositoryAt(Path path) {
    Repository found = Repository.enclosing(path);
    return found != null && found.root().equals(path) && LinkResolver.resolve(path).equals(path)
        ? found
        : null;
  }
}
