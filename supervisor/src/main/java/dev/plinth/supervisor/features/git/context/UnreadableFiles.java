package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The working files that commands cannot read as they are. Git would take each for changed, and
 * then fail on it or stage the copy that lacks its secrets.
 */
public final class UnreadableFiles {
  private static final int MAX_EXCLUDED = 1000;

  private UnreadableFiles() {}

  /** Pathspecs that leave them out. Starts git only if the profile hides something here. */
  public static List<String> exclusions(GitCall call, Repository repository, GitLine line) {
    if (line.variables().containsKey("GIT_LITERAL_PATHSPECS")) {
      return List.of();
    }
    FileRules files = call.admitted().files();
    FileLayout layout = files.layout();
    Path root = repository.root();
    List<String> candidates = new ArrayList<>();
    layout.hiddenNames().forEach(name -> candidates.add(":(glob)**/" + name));
    Stream.concat(layout.hidden().stream(), layout.substitutes().keySet().stream())
        .map(OsText::path)
        .filter(path -> path.startsWith(root) && !path.startsWith(repository.commonDirectory()))
        .filter(Files::exists)
        .forEach(path -> candidates.add(":(literal)" + OsText.of(root.relativize(path))));
    if (candidates.isEmpty() || !call.paths().isGuarded(root)) {
      return List.of();
    }
    List<String> listing =
        List.of("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--");
    return new GitQuery(call, root, call.launcher().environment(), false)
        .list("\0", Lists.concat(listing, candidates)).stream()
            .filter(
                name -> {
                  String path = OsText.of(root.resolve(OsText.path(name)));
                  return files.judgeRead(path) != null || layout.substitutes().containsKey(path);
                })
            .limit(MAX_EXCLUDED)
            .map(name -> ":(top,literal,exclude)" + name)
            .toList();
  }
}
