package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Updates submodules a level at a time, so that each level is planned and configured by itself. */
final class Submodules {
  private static final String GITLINK = "160000 ";

  private Submodules() {}

  static List<Path> pathsIn(GitInvocation invocation, GitArguments arguments) {
    List<String> pathspecs = arguments.all().isEmpty() ? List.of(":/") : arguments.all();
    List<String> listing = List.of("ls-files", "--stage", "-z", "--full-name", "--");
    return invocation.query().list("\0", Lists.concat(listing, pathspecs)).stream()
        .filter(entry -> entry.startsWith(GITLINK))
        .map(entry -> invocation.repository().root().resolve(OsText.path(entry.split("\t", 2)[1])))
        .toList();
  }

  static int update(GitInvocation invocation, GitArguments arguments) throws IOException {
    GitOperation operation = new GitOperation(invocation, arguments.without("--recursive"));
    List<Path> paths = pathsIn(invocation, arguments);
    List<Path> absent = paths.stream().filter(path -> repositoryAt(path) == null).toList();
    int status = operation.runOnce();
    for (Path path : paths) {
      Repository inner = repositoryAt(path);
      if (inner == null) {
        continue;
      }
      if (absent.contains(path)) {
        // Its remote comes from .gitmodules, which commands can write.
        OwnershipRecord.update(
            inner.withGit(invocation.gate().git.program()), OwnershipRecord::noteRepository);
      }
      if (status == 0 && arguments.has("--recursive")) {
        status =
            update(
                invocation.in(inner),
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
