package dev.plinth.supervisor.features.git.context;

import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the gate remembers of a running hook, for the git commands that the hook gives in turn. */
public final class HookRun {
  private final @Nullable Path index;
  private final SetAsideEdits setAside = new SetAsideEdits();
  private final Set<String> backups = ConcurrentHashMap.newKeySet();

  /** The index is the one that git named to the hook. */
  public HookRun(@Nullable Path index) {
    this.index = index;
  }

  public SetAsideEdits setAside() {
    return setAside;
  }

  public boolean wasGiven(Path file) {
    return file.equals(index);
  }

  /**
   * Tools such as lint-staged stash everything, reset what they like, restore it and drop the
   * stash.
   */
  public void noteBackup(String stash) {
    backups.add(stash);
  }

  public boolean hasBackup() {
    return !backups.isEmpty();
  }

  public boolean isBackup(String stash) {
    return backups.contains(stash);
  }
}
