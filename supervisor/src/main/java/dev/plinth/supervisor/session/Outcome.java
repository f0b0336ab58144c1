package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.approval.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a call ended. */
public sealed interface Outcome {
  /** The status that {@code plinth run} exits with. */
  int exitStatus();

  /** The stable name in reports and the ledger. */
  String label();

  /** What to tell the caller, where the command's own output and status do not say it. */
  default @Nullable String message() {
    return null;
  }

  /** The command ended by itself, or a file tool did its work. */
  record Exited(int exitStatus) implements Outcome {
    @Override
    public String label() {
      return "exited";
    }
  }

  /** A signal ended the command. */
  record Signalled(int signal) implements Outcome {
    @Override
    public int exitStatus() {
      return 128 + signal;
    }

    @Override
    public String label() {
      return "signalled";
    }
  }

  /** Its time ran out, and all its processes were ended. */
  record TimedOut(Duration limit) implements Outcome {
    @Override
    public int exitStatus() {
      return 124;
    }

    @Override
    public String label() {
      return "timed-out";
    }

    @Override
    public String message() {
      return "timed out after " + Durations.show(limit) + "; all its processes were ended.";
    }
  }

  /** It passed another limit, and all its processes were killed. */
  record LimitHit(String limit, String message) implements Outcome {
    @Override
    public int exitStatus() {
      return 128 + 9;
    }

    @Override
    public String label() {
      return "limit";
    }
  }

  /** The person or the caller ended it. */
  record Cancelled(boolean started) implements Outcome {
    @Override
    public int exitStatus() {
      return started ? 128 + 2 : 126;
    }

    @Override
    public String label() {
      return "cancelled";
    }

    @Override
    public String message() {
      return started ? "cancelled; all its processes were ended." : "cancelled; nothing ran.";
    }
  }

  /** The pipeline or the person said no. Nothing ran. */
  record Refused(Denial denial) implements Outcome {
    @Override
    public int exitStatus() {
      return 126;
    }

    @Override
    public String label() {
      return "refused";
    }
  }

  /** The program is missing or cannot be executed. */
  record NotExecuted(boolean notFound, String message) implements Outcome {
    @Override
    public int exitStatus() {
      return notFound ? 127 : 126;
    }

    @Override
    public String label() {
      return notFound ? "not-found" : "not-executable";
    }
  }

  /** Plinth failed or was misused. */
  record Failed(String message) implements Outcome {
    @Override
    public int exitStatus() {
      return 125;
    }

    @Override
    public String label() {
      return "failed";
    }
  }
}
