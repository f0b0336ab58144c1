package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.sandbox.Running;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which files a command's background jobs still hold open, and so may go on writing unseen. */
final class OpenFiles {
  private OpenFiles() {}

  static Set<String> of(List<Running> trees) {
    Set<String> paths = new HashSet<>();
    for (Running tree : trees) {
      if (!tree.treeGone().isDone()) {
        tree.processIds().forEach(process -> collect(process, paths));
      }
    }
    return paths;
  }

  private static void collect(long process, Set<String> paths) {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + process + "/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        paths.add(OsText.of(Files.readSymbolicLink(descriptor)));
      }
    } catch (IOException | UncheckedIOException e) {
      // The process ended meanwhile. A file that is missed only counts as someone's work.
    }
  }
}
