package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.broker.CommandState;
import dev.plinth.supervisor.sandbox.linux.setup.LandlockRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes a package cache readable that does not exist yet, or is removed and made again, in a
 * directory that Landlock allows only entry by entry. A rule follows its directory, so an empty one
 * waits in the nest with a rule on it, and the broker moves it into place when the command asks for
 * that directory.
 */
record SpareDirectories(Map<String, Path> byTarget) implements CommandState.Spares {
  static SpareDirectories prepare(
      List<String> roots, List<String> caches, LandlockRules layer, Path store) throws IOException {
    Map<String, Path> spares = new HashMap<>();
    for (String root : roots) {
      boolean mayBeRemade = caches.contains(root) && !layer.isReadable(Subtrees.parentOf(root));
      if ((mayBeRemade || !layer.isReadable(root))
          && !Subtrees.anyContains(spares.keySet(), root)) {
        String target = firstMissing(OsText.path(root));
        // Named after its target, so that commands side by side have rules for the same one.
        Path spare =
            Nest.createPrivate(
                store
                    .resolve("spare")
                    .resolve(UUID.nameUUIDFromBytes(OsText.encode(target)).toString()));
        layer.allowReading(OsText.of(spare));
        spares.put(target, spare);
      }
    }
    return new SpareDirectories(spares);
  }

  @Override
  public @Nullable Path take(String path) {
    return byTarget.get(path);
  }

  private static String firstMissing(Path path) {
    Path parent = path.getParent();
    return parent == null || Files.exists(parent) ? OsText.of(path) : firstMissing(parent);
  }
}
