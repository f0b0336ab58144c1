package dev.plinth.supervisor.session;

import java.util.concurrent.CompletableFuture;

/** A caller's hold on one call, usable from any thread, before and while it runs. */
public final class Control {
  private static final int SIGHUP = 1;
  private static final int SIGTERM = 15;

  private final CompletableFuture<CallState> target = new CompletableFuture<>();

  private volatile boolean forWholeTree;

  /** From now on a signal goes to the whole group, and SIGTERM or SIGHUP ends the whole tree. */
  public void actOnWholeTree() {
    forWholeTree = true;
  }

  /** Passes a signal on. A call whose command has not started yet is cancelled instead. */
  public void signal(int number, boolean wholeGroup) {
    boolean ends = forWholeTree && (number == SIGHUP || number == SIGTERM);
    var unused =
        target.thenAccept(
            call -> {
              if (ends) {
                call.terminate(new Outcome.Signalled(number));
              } else {
                call.signal(number, wholeGroup || forWholeTree);
              }
            });
  }

  /** Withdraws any prompt and kills the call's processes. Does nothing once the call has ended. */
  public void cancel() {
    var unused = target.thenAccept(CallState::cancel);
  }

  void bind(CallState call) {
    target.complete(call);
  }
}
