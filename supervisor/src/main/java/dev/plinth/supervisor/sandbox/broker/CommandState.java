package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One command's tree, as the broker needs to know it.
 *
 * @param root the command's root directory, which it cannot change
 * @param minder the id of the tree's top process, as the command sees it
 * @param streams the regular files among the standard streams, with the access mode of each
 * @param covered trees that Landlock lets the command read whole
 * @param readableAtStart whether Landlock got a rule for what was at a path when the command
 *     started
 * @param alwaysReadable trees that are readable whatever the file rules say
 * @param spares directories that Landlock's read rules already cover
 * @param mirrors null if the command sees the host's own folders
 */
public record CommandState(
    Launch launch,
    Descriptor root,
    int minder,
    Map<Stat.Identity, Integer> streams,
    ReadWatch reads,
    ProtectedReads protectedReads,
    List<String> covered,
    Predicate<String> readableAtStart,
    List<String> alwaysReadable,
    Spares spares,
    @Nullable Mirrors mirrors) {

  /** Landlock's rules are fixed before a command starts, and follow a directory when it moves. */
  public interface Spares {
    Spares NONE = path -> null;

    /** An empty directory to move to the path in place of making one, or null if none is needed. */
    @Nullable Path take(String path);
  }

  FileRules files() {
    return launch.files();
  }

  public LaunchCallbacks callbacks() {
    return launch.callbacks();
  }
}
