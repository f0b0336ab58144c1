package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.nio.file.Files;

/**
 * Git replaces a config file, and that is vetted. The right to change its mode must not open it.
 */
public final class ConfigOpens implements ChangeWatcher {
  @Override
  public Review review(FileChange change) {
    String path = change.path();
    boolean config = path.endsWith("/config") || path.endsWith("/config.worktree");
    if (change.kind() != FileChange.Kind.WRITE
        || !config
        || !Files.isRegularFile(OsText.path(path).resolveSibling("HEAD"))
        || path.contains("/logs/refs/")) {
      return Review.PROCEED;
    }
    return new Review.Refuse(
        new Denial(
            Denial.Kind.GIT,
            path,
            "git.config",
            "git's config is on the floor",
            GitDenied.BY_HAND));
  }
}
