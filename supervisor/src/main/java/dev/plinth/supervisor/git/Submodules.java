package dev.plinth.supervisor.git;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.repository.Made;
import dev.plinth.supervisor.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Updates submodules a level at a time, so that each level is planned and configured by itself. */
final class Submodules {
  private static final String GITLINK = "160000 ";

  private Submodules() {}

  static List<Path> pathsIn(Scene scene, Arguments arguments) {
    List<String> pathspecs = arguments.all().isEmpty() ? List.of(":/") : arguments.all();
    List<String> listing = List.of("ls-files", "--stage", "-z", "--full-name", "--");
    return scene.query().list("\0", Words.concat(listing, pathspecs)).stream()
        .filter(entry -> entry.startsWith(GITLINK))
        .map(entry -> scene.repository().root().resolve(OsText.path(entry.split("\t", 2)[1])))
        .toList();
  }

  static int update(Scene scene, Arguments arguments) throws IOException {
    Operation operation = new Operation(scene, arguments.without("--recursive"));
    List<Path> paths = pathsIn(scene, arguments);
    List<Path> absent = paths.stream().filter(path -> repositoryAt(path) == null).toList();
    int status = operation.runOnce();
    for (Path path : paths) {
      Repository inner = repositoryAt(path);
      if (inner == null) {
        continue;
      }
      if (absent.contains(path)) {
        // Its remote comes from .gitmodules, which commands can write.
        Made.update(inner.withGit(scene.gate().git.program()), Made::noteRepository);
      }
      if (status == 0 && arguments.has("--recursive")) {
        status =
            update(
                scene.in(inner),
                new Arguments(arguments.name(), arguments.options(), List.of(), null));
      }
    }
    return status;
  }

  private static @Nullable Repository repositoryAt(Path path) {
    Repository found = Repository.enclosing(path);
    return found != null && found.root().equals(path) && Places.resolved(path).equals(path)
        ? found
        : null;
  }
}
