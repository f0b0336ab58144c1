package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.floor.GateException;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A watcher that sees only some paths. */
public record FilteredWatcher(ChangeWatcher watcher, Predicate<String> shown)
    implements ChangeWatcher {
  /** Keeps the watchers from taking the exception's places for the project's files. */
  public static List<ChangeWatcher> outside(GateException exception, List<ChangeWatcher> watchers) {
    return watchers.stream()
        .<ChangeWatcher>map(it -> new FilteredWatcher(it, path -> !exception.covers(path)))
        .toList();
  }

  @Override
  public Review review(FileChange change) {
    return shown.test(change.path()) ? watcher.review(change) : Review.PROCEED;
  }

  @Override
  public @Nullable Denial refuseLink(String path, String text) {
    return shown.test(path) ? watcher.refuseLink(path, text) : null;
  }

  @Override
  public void before(FileChange change) {
    if (shown.test(change.path())) {
      watcher.before(change);
    }
  }

  @Override
  public void after(FileChange change) {
    if (shown.test(change.path())) {
      watcher.after(change);
    }
  }
}
