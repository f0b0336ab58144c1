package dev.plinth.supervisor.sandbox.broker;

import java.io.IOException;
import java.util.concurrent.CompletionStage;

/** A watcher wants an answer first. Nothing has been changed, and the call is then judged anew. */
public final class AwaitingAnswer extends IOException {
  private static final long serialVersionUID = 1;

  public final transient CompletionStage<?> until;

  AwaitingAnswer(CompletionStage<?> until) {
    this.until = until;
  }
}
