package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Holds directories in place while gated git works in them. Otherwise a command could swap one for
 * a link, after the gate has looked and before git enters it.
 */
public final class PinnedDirectories implements ChangeWatcher {
  private final List<String> pinned = new CopyOnWriteArrayList<>();

  /** Pins the directory and its ancestors, which need not exist. The result lets go. */
  public Runnable hold(Path directory) {
    String path = OsText.of(directory);
    pinned.add(path);
    if (!LinkResolver.resolve(directory).equals(directory) || Files.isSymbolicLink(directory)) {
      pinned.remove(path);
      throw new GitDenied(
          "git.link", path + " leads through a symbolic link", "Use the directory's real path.");
    }
    return () -> pinned.remove(path);
  }

  @Override
  public Review review(FileChange change) {
    boolean inPlace =
        change.kind() == FileChange.Kind.WRITE
            || change.kind() == FileChange.Kind.METADATA
            || (change.kind() == FileChange.Kind.CREATE && change.directory());
    if (inPlace || !(isPinned(change.path()) || isPinned(change.source()))) {
      return Review.PROCEED;
    }
    return new Review.Refuse(
        new Denial(
            Denial.Kind.WRITE,
            change.path(),
            "git.busy",
            "git is working in this directory",
            "Wait until git has finished."));
  }

  /** Other watchers may have taken their time since the review. The broker fails the call. */
  @Override
  public void before(FileChange change) {
    if (review(change) instanceof Review.Refuse) {
      throw new PlinthException("git began to work in " + change.path() + ". Try again.");
    }
  }

  private boolean isPinned(@Nullable String path) {
    for (String held : pinned) {
      if (path != null && Subtrees.contains(path, held)) {
        return true;
      }
    }
    return false;
  }
}
