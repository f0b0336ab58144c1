package dev.plinth.supervisor.sandbox.keeper;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.HostSystem;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Termination;
import dev.plinth.supervisor.sandbox.Termination.Usage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A command under its minder, which reports on it and takes orders over one channel. */
final class KeptCommand implements Running {
  /** How long a minder gets to end its tree before it is killed itself. */
  private static final Duration MINDER_GRACE = Duration.ofMillis(500);

  /** A process stuck in the kernel cannot be waited for, but it can do nothing more either. */
  private static final Duration ORPHAN_TIMEOUT = Duration.ofSeconds(10);

  /** ru_maxrss counts bytes on macOS and KiB on Linux. */
  private static final long MAXRSS_UNIT = HostSystem.MACOS.isCurrent() ? 1 : 1024;

  private final Descriptor channel;
  private final Keeper.Tree tree;
  private final CompletableFuture<Termination> termination = new CompletableFuture<>();
  private final CompletableFuture<Void> treeGone = new CompletableFuture<>();
  private volatile Runnable onSuspend = () -> {};

  /** Unlike {@link #treeGone}, nobody else's code runs when this completes. */
  private final CompletableFuture<Void> emptied = new CompletableFuture<>();

  /** A minder that was killed reports nothing, and its command is killed too. */
  private volatile Termination end = new Termination.Signalled(Processes.SIGKILL, Usage.UNKNOWN);

  /** Once set, only {@link #follow} inspects the tree and reports its end. */
  private volatile boolean ending;

  private final Object inspection = new Object();

  KeptCommand(Descriptor channel, Keeper.Tree tree) {
    this.channel = channel;
    this.tree = tree;
    CompletableFuture<Void> ignored =
        tree.emptied()
            .exceptionally(
                failure -> {
                  order(new Message(KeeperProtocol.REQUEST_KILL));
                  return null;
                });
  }

  @Override
  public CompletableFuture<Termination> termination() {
    return termination;
  }

  @Override
  public CompletableFuture<Void> treeGone() {
    return treeGone;
  }

  @Override
  public void onSuspend(Runnable listener) {
    onSuspend = listener;
  }

  @Override
  public void signal(int number, boolean wholeGroup) {
    order(
        new Message(KeeperProtocol.REQUEST_SIGNAL).putNumber(number).putNumber(wholeGroup ? 1 : 0));
  }

  @Override
  public void killTree() {
    order(new Message(KeeperProtocol.REQUEST_KILL));
    if (!isDoneWithin(emptied, MINDER_GRACE)) {
      tree.killMinder();
      isDoneWithin(emptied, ORPHAN_TIMEOUT.multipliedBy(2));
    }
  }

  @Override
  public List<Long> processIds() {
    return emptied.isDone() ? List.of() : tree.processIds();
  }

  /** Reads the minder's reports until the tree is gone. */
  void follow() {
    ending = readUntilFarewell();
    if (!ending) {
      isDoneWithin(tree.emptied(), ORPHAN_TIMEOUT);
    }
    synchronized (channel) {
      channel.close();
    }
    // No look may come after the end is reported, when the person may be changing files again.
    synchronized (inspection) {
      ending = true;
      tree.inspect();
    }
    tree.release();
    emptied.complete(null);
    termination.complete(end);
    treeGone.complete(null);
  }

  private boolean readUntilFarewell() {
    try {
      Termination notExecuted = null;
      for (Message report; (report = Message.receive(channel)) != null; ) {
        switch (report.type()) {
          case KeeperProtocol.REPLY_SUSPENDED -> onSuspend.run();
          case KeeperProtocol.REPLY_NOT_EXECUTED -> {
            int errno = (int) report.takeNumber();
            notExecuted = new Termination.NotExecuted(errno == Errno.ENOENT, Errno.describe(errno));
          }
          case KeeperProtocol.REPLY_ENDED -> {
            end = notExecuted != null ? notExecuted : ended(report);
            // Whatever waits for this may kill the tree, which needs this thread to go on reading.
            Background.run(this::reportEnd);
          }
          default -> {
            return true;
          }
        }
      }
      return false;
    } catch (IOException lost) {
      tree.killMinder();
      return false;
    }
  }

  private void reportEnd() {
    synchronized (inspection) {
      if (!ending) {
        tree.inspect();
      }
    }
    if (!ending) {
      termination.complete(end);
    }
  }

  private static Termination ended(Message report) throws IOException {
    int status = (int) report.takeNumber();
    Usage usage =
        new Usage(Duration.ofNanos(report.takeNumber() * 1000), report.takeNumber() * MAXRSS_UNIT);
    return status < 0
        ? new Termination.Signalled(-status, usage)
        : new Termination.Exited(status, usage);
  }

  private void order(Message order) {
    try {
      order.send(channel);
    } catch (IOException minderHasEnded) {
      // Its tree has ended with it, or the keeper is ending that now.
    }
  }

  private static boolean isDoneWithin(CompletableFuture<Void> future, Duration time) {
    return future
        .handle((value, failure) -> true)
        .completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
