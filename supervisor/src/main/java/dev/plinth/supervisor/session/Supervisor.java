package dev.plinth.supervisor.session;

import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import org.jspecify.annotations.Nullable;

/** The sessions of one home. Safe for concurrent use. */
public final class Supervisor implements AutoCloseable {
  public Supervisor(Nest nest, Distribution distribution) {}

  /** Runs a command in the named session, or that of {@code PLINTH_SESSION}, or one of its own. */
  public CallResult run(
      @Nullable String sessionId, SessionOptions options, Caller caller, RunRequest request) {
    return new CallResult(
        new Outcome.Failed("this build has no containment backend, so nothing ran."));
  }

  /** Whether no session is open and no call is under way. */
  public boolean isIdle() {
    return true;
  }

  @Override
  public void close() {}
}
