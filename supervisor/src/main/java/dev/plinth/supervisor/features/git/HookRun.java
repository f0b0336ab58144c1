package dev.plinth.supervisor.features.git;

import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the gate remembers of a running hook, for the git commands that the hook gives in turn. */
final class HookRun {
  private final @Nullable Path index;
  private final Set<String> backups = ConcurrentHashMap.newKeySet();

  /** The index is the one that git named to the hook. */
  HookRun(@Nullable Path index) {
    this.index = index;
  }

  boolean wasGiven(Path file) {
    return file.equals(index);
  }

  /**
   * Tools such as lint-staged stash everything, reset what they like, restore it and drop the
   * stash.
   */
  void noteBackup(String stash) {
    backups.add(stash);
  }

  boolean hasBackup() {
    return !backups.isEmpty();
  }

  boolean isBackup(String stash) {
    return backups.contains(stash);
  }
}
