package dev.plinth.supervisor.sandbox.windows;

import dev.plinth.bridge.windows.Job;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Termination;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A started command and the job that holds all its descendants. */
final class JobTree implements Running {
  private static final int SIGKILL = 9;

  private final Job job;
  private final CompletableFuture<Termination> termination = new CompletableFuture<>();
  private final CompletableFuture<Void> treeGone = new CompletableFuture<>();
  private final AtomicInteger signal = new AtomicInteger();

  JobTree(Job job, WindowsProcess process) {
    this.job = job;
    Background.run(() -> follow(process));
  }

  private void follow(WindowsProcess process) {
    try (process) {
      int code = process.waitFor();
      Termination.Usage usage = new Termination.Usage(job.cpuTime(), job.peakMemoryBytes());
      int sent = signal.get();
      termination.complete(
          sent != 0 && code == 128 + sent
              ? new Termination.Signalled(sent, usage)
              : new Termination.Exited(code, usage));
      job.awaitEmpty();
    } catch (RuntimeException e) {
      termination.completeExceptionally(e);
    } finally {
      treeGone.complete(null);
    }
  }

  @Override
  public CompletableFuture<Termination> termination() {
    return termination;
  }

  @Override
  public CompletableFuture<Void> treeGone() {
    return treeGone;
  }

  /** Windows has no signals, so any of them ends the whole tree. */
  @Override
  public void signal(int number, boolean wholeGroup) {
    signal.compareAndSet(0, number);
    job.terminate(128 + signal.get());
  }

  @Override
  public void killTree() {
    signal(SIGKILL, true);
    treeGone.join();
  }

  @Override
  public List<Long> processIds() {
    return job.processIds();
  }
}
