package dev.plinth.supervisor.agents.stdio;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.ModeControl;
import dev.plinth.supervisor.session.ModeState;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Supervisor;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the person fixed by starting a server. Its client can only tighten these. */
public record ServerLimits(
    Supervisor supervisor, SessionOptions options, int umask, boolean unattended) {
  /** Starts a session, in the server's mode unless a stricter one is wanted. */
  public Session open(@Nullable Mode wanted, boolean planFirst) {
    if (wanted != null) {
      Mode most = supervisor.preview(options).modeControl().modeState().mode();
      if (wanted.cappedAt(most) != wanted) {
        throw new PlinthException(
            "this server is in %s, and a client cannot widen that to %s. Have the person start it with --mode %2$s."
                .formatted(most, wanted));
      }
    }
    return supervisor.open(
        new SessionOptions(
            options.directory(),
            options.environment(),
            options.workspace(),
            options.profile(),
            wanted == null ? options.mode() : wanted,
            planFirst || options.planFirst(),
            options.additions()));
  }

  public Caller caller(
      Path directory, Approver approver, Consumer<String> notices, Control control) {
    return new Caller(
        directory, options.environment(), umask, approver, unattended, notices, control);
  }

  /** Submits a plan. Gives "approved", "rejected", or "pending" if nobody said. */
  public CompletableFuture<String> submit(Session session, String plan, Approver approver) {
    ModeControl modeControl = session.modeControl();
    return modeControl
        .submit(plan, unattended || session.profile().unattended() ? Approver.NOBODY : approver)
        .thenApply(
            answer -> {
              // The answer does not tell if `plinth plan` settled it, but the mode state does.
              ModeState now = modeControl.modeState();
              if (!plan.equals(now.plan())) {
                return "rejected";
              }
              return now.planFirst() ? "pending" : "approved";
            });
  }
}
