package dev.plinth.supervisor.sandbox;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A started command and everything that it starts in turn. */
public interface Running {
  /** Completes when the command's own process has ended. Its descendants may go on. */
  CompletableFuture<Termination> termination();

  /** Completes when no process of the tree is left, after {@link #termination}. */
  CompletableFuture<Void> treeGone();

  /** Sends a signal to the command's own process, or to its whole process group. */
  void signal(int number, boolean wholeGroup);

  /** Names who is told when the terminal's suspend key has stopped the command's own process. */
  default void onSuspend(Runnable listener) {}

  /** Kills the whole tree, however it has detached itself, and waits until it is gone. */
  void killTree();

  /** The host's ids of the tree's live processes, for a watchdog or a job list. */
  List<Long> processIds();
}
