package dev.plinth.supervisor.sandbox.windows;

import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Termination;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A command whose program could not be executed. */
record NeverStarted(boolean notFound, String error) implements Running {
  @Override
  public CompletableFuture<Termination> termination() {
    return CompletableFuture.completedFuture(new Termination.NotExecuted(notFound, error));
  }

  @Override
  public CompletableFuture<Void> treeGone() {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void signal(int number, boolean wholeGroup) {}

  @Override
  public void killTree() {}

  @Override
  public List<Long> processIds() {
    return List.of();
  }
}
