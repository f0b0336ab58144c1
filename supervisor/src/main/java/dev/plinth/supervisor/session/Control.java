package dev.plinth.supervisor.session;

import java.util.concurrent.CompletableFuture;

/** A caller's hold on one call, usable from any thread, before and while it runs. */
public final class Control {

  private final CompletableFuture<CallState> target = new CompletableFuture<>();

  /** Passes a signal on. A call whose command has not started yet is cancelled instead. */
  public void signal(int number, boolean wholeGroup) {
    var unused = target.thenAccept(call -> call.signal(number, wholeGroup));
  }

  /** Withdraws any prompt and kills the call's processes. Does nothing once the call has ended. */
  public void cancel() {
    var unused = target.thenAccept(CallState::cancel);
  }

  void bind(CallState call) {
    target.complete(call);
  }
}
