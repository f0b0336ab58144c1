package dev.plinth.supervisor.workspace.authorship;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.File;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Which names a repository tracks, and which of them are staged. Where git fails, all are both. */
final class TrackedFiles {
  private static final int MAX_CACHED = 16;
  private static final Map<Path, SoftReference<TrackedFiles>> CACHE = new ConcurrentHashMap<>();

  private final Repository repository;
  private final List<@Nullable FileStat> state;
  private final @Nullable NavigableSet<String> tracked;
  private final @Nullable NavigableSet<String> staged;

  private TrackedFiles(Repository repository) {
    this.repository = repository;
    state = stateOf(repository);
    tracked = sorted(repository.trackedNames());
    staged = sorted(repository.stagedNames());
  }

  /** Null if git would have to be started. */
  static @Nullable TrackedFiles cached(Repository repository) {
    SoftReference<TrackedFiles> reference = CACHE.get(repository.gitDirectory());
    TrackedFiles files = reference == null ? null : reference.get();
    return files != null && files.isCurrent() ? files : null;
  }

  static TrackedFiles of(Repository repository) {
    TrackedFiles files = cached(repository);
    if (files == null) {
      files = new TrackedFiles(repository);
      if (CACHE.size() >= MAX_CACHED) {
        CACHE.clear();
      }
      if (files.tracked != null) {
        CACHE.put(repository.gitDirectory(), new SoftReference<>(files));
      }
    }
    return files;
  }

  boolean isCurrent() {
    return state.equals(stateOf(repository));
  }

  /** Whether the path, or anything below it, is tracked. */
  boolean tracks(String path) {
    if (tracked == null) {
      return true;
    }
    String name = nameOf(path);
    String next = tracked.ceiling(name + "/");
    return tracked.contains(name) || (next != null && next.startsWith(name + "/"));
  }

  /** Whether the index holds something else for the file than the latest commit does. */
  boolean isStaged(String path) {
    return staged == null || staged.contains(nameOf(path));
  }

  private String nameOf(String path) {
    return OsText.of(repository.root().relativize(OsText.path(path)))
        .replace(File.separatorChar, '/');
  }

  /** HEAD's log grows when the branch moves without a change to the index. */
  private static List<@Nullable FileStat> stateOf(Repository repository) {
    String data = OsText.of(repository.gitDirectory());
    return Arrays.asList(FileStat.of(data + "/index"), FileStat.of(data + "/logs/HEAD"));
  }

  private static @Nullable NavigableSet<String> sorted(@Nullable List<String> names) {
    return names == null ? null : new TreeSet<>(names);
  }
}
