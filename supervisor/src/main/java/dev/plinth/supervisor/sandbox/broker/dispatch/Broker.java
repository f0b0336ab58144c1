package dev.plinth.supervisor.sandbox.broker.dispatch;

import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Listener.Notification;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Forks;
import dev.plinth.supervisor.sandbox.broker.AwaitingAnswer;
import dev.plinth.supervisor.sandbox.broker.BrokerThreads;
import dev.plinth.supervisor.sandbox.broker.CommandState;
import dev.plinth.supervisor.sandbox.broker.Handover;
import dev.plinth.supervisor.sandbox.broker.LockScope;
import dev.plinth.supervisor.sandbox.broker.LongPaths;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.SessionState;
import dev.plinth.supervisor.sandbox.broker.SyscallDenied;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import dev.plinth.supervisor.sandbox.broker.TreeLocks;
import dev.plinth.supervisor.sandbox.broker.Umasks;
import dev.plinth.supervisor.sandbox.broker.ipc.SessionIpc;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Answers the trapped calls of one command's tree, until its last process has ended. */
public final class Broker {
  /**
   * Shared by every change, and exclusive for those that alter where a path leads. It spans all
   * sessions, since two of them may work in one folder.
   */
  private static final TreeLocks PATHS = new TreeLocks();

  private static final int MAX_BLOCKED_CALLS = 256;

  private static final int MAX_GUESSES = 8;

  private final Handover handover;
  private final Listener listener;
  private final SyscallTable table;
  private final SessionState sessionState;
  private final SessionIpc ipc;
  private final CommandState commandState;
  private final LongPaths longPaths = new LongPaths();
  private final Umasks umasks;
  private final Semaphore blockedCalls = new Semaphore(MAX_BLOCKED_CALLS);
  private final CompletableFuture<Void> unused = new CompletableFuture<>();

  /** The loop and the calls in other threads. The last to finish closes the descriptors. */
  private final AtomicInteger users = new AtomicInteger(1);

  /** Where the last change was made, and so the guess for the next. */
  private volatile List<String> latestTrees = List.of();

  private Broker(
      Listener listener,
      SyscallTable table,
      SessionState sessionState,
      SessionIpc ipc,
      CommandState commandState) {
    this.listener = listener;
    this.handover = new Handover(listener, sessionState.settings);
    this.table = table;
    this.ipc = ipc;
    this.sessionState = sessionState;
    this.commandState = commandState;
    this.umasks = new Umasks(commandState.launch().command().umask());
  }

  /**
   * Takes ownership of the listener and of the command state's root.
   *
   * @return completes when no process is left, and exceptionally if the broker had to give up
   */
  public static CompletableFuture<Void> serve(
      Listener listener,
      SyscallTable table,
      SessionState sessionState,
      SessionIpc ipc,
      CommandState commandState) {
    Broker broker = new Broker(listener, table, sessionState, ipc, commandState);
    BrokerThreads.run(broker::loop, broker::giveUp);
    return broker.unused;
  }

  /**
   * Held while the supervisor forks. A child's copy of a descriptor that is on its way to a command
   * would make that command's next exec of the file fail with ETXTBSY.
   */
  public static Lock forkLock() {
    return Forks.LOCK.writeLock();
  }

  private void loop() {
    try {
      for (Notification call; (call = listener.receive()) != null; ) {
        handle(call);
      }
    } catch (ErrnoException | RuntimeException | Error e) {
      giveUp(e);
      return;
    }
    leave();
    unused.complete(null);
  }

  private void giveUp(Throwable cause) {
    leave();
    unused.completeExceptionally(cause);
  }

  private void handle(Notification call) {
    SyscallTable.Trap trap = table.trapOf(call.number());
    answer(
        call,
        () ->
            trap.locking() == SyscallTable.Locking.UNLOCKED
                ? perform(trap.handler(), call, new LockScope(commandState, List.of()))
                : performLocked(trap, call));
  }

  private Reply performLocked(SyscallTable.Trap trap, Notification call) throws IOException {
    boolean exclusive = trap.locking() == SyscallTable.Locking.EXCLUSIVE;
    List<String> trees = latestTrees;
    for (int attempt = 1; ; attempt++) {
      LockScope scope = new LockScope(commandState, trees);
      try (TreeLocks.Claim unused = PATHS.lock(trees, exclusive)) {
        return perform(trap.handler(), call, scope);
      } catch (LockScope.WrongTree guessedWrong) {
        // Another thread can keep changing the path.
        trees = attempt < MAX_GUESSES ? scope.needed() : List.of("/");
      } finally {
        if (!scope.needed().isEmpty() && !scope.needed().contains("/")) {
          latestTrees = scope.needed();
        }
      }
    }
  }

  private Reply perform(SyscallTable.Handler handler, Notification call, LockScope scope)
      throws IOException {
    TrappedCall caller =
        new TrappedCall(
            listener, call, sessionState, commandState, longPaths, umasks, handover, scope);
    try {
      return handler.handle(caller, ipc);
    } finally {
      if (caller.passedMirror && commandState.mirrors() != null) {
        commandState.mirrors().refresh();
      }
    }
  }

  /** Every way out of here answers the call or hands it on, and any failure refuses it. */
  private void answer(Notification call, Reply.Rest work) {
    try {
      deliver(call, work.run());
    } catch (ErrnoException e) {
      listener.fail(call, e.errno());
    } catch (SyscallDenied refusal) {
      commandState.callbacks().denials().accept(refusal.denial);
      listener.fail(call, refusal.errno);
    } catch (AwaitingAnswer postponement) {
      users.incrementAndGet();
      CompletionStage<?> ignored =
          postponement.until.whenComplete(
              (answer, failure) -> elsewhere(call, () -> handleIfPending(call), () -> {}));
    } catch (IOException | RuntimeException e) {
      listener.fail(call, Errno.EIO);
      LoggerFactory.getLogger(Broker.class)
          .error("refused call {} after a failure", call.number(), e);
    }
  }

  private void handleIfPending(Notification call) {
    if (listener.isPending(call)) {
      handle(call);
    }
  }

  private void deliver(Notification call, Reply reply) throws ErrnoException {
    if (reply instanceof Reply.Value value) {
      listener.succeed(call, value.value());
    } else if (reply instanceof Reply.Opened opened) {
      int number;
      try {
        number = handover.give(call, opened.descriptor(), opened.closeOnExec());
      } finally {
        Handover.letGo(opened.descriptor());
      }
      listener.succeed(call, number);
    } else if (reply instanceof Reply.Later later) {
      finishLater(call, later);
    } else {
      listener.resume(call);
    }
  }

  private void finishLater(Notification call, Reply.Later later) throws ErrnoException {
    Runnable release = () -> later.holds().forEach(Descriptor::close);
    if (!blockedCalls.tryAcquire()) {
      release.run();
      throw new ErrnoException("too many blocked calls", Errno.EAGAIN);
    }
    users.incrementAndGet();
    Reply.Rest rest =
        () -> {
          try {
            return later.rest().run();
          } finally {
            // Before the reply: the caller's close must be the last one.
            release.run();
          }
        };
    elsewhere(
        call,
        () -> answer(call, rest),
        () -> {
          release.run();
          blockedCalls.release();
        });
  }

  /** The caller has counted the new user already. */
  private void elsewhere(Notification call, Runnable task, Runnable afterwards) {
    Consumer<Runnable> finishing =
        body -> {
          try {
            body.run();
          } finally {
            afterwards.run();
            leave();
          }
        };
    BrokerThreads.run(
        () -> finishing.accept(task),
        failure -> finishing.accept(() -> listener.fail(call, Errno.EIO)));
  }

  private void leave() {
    if (users.decrementAndGet() == 0) {
      listener.close();
      commandState.root().close();
    }
  }
}
