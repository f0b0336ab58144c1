package dev.plinth.supervisor.workspace.history;

import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * How the git gate tells undo and the ledger what gated git does in one call. As a function, it
 * gives the watcher for git's changes to working files, and takes whether those count as made by
 * Plinth.
 */
public interface GitRecorder extends Function<Boolean, ChangeWatcher> {
  /** Gated git is about to run. Runs may nest. Never throws, and may start git. */
  Run begin(Repository repository);

  /** A push has succeeded for one ref. An id of zeros says that the ref was deleted. */
  void pushed(Repository repository, String remote, String ref, String id);

  /** One run of gated git. */
  interface Run {
    /**
     * Git has ended, in whatever way. Never throws.
     *
     * @param mayHaveMoved takes a branch's full name. Another process may have moved the others.
     */
    void end(Predicate<String> mayHaveMoved);
  }
}
