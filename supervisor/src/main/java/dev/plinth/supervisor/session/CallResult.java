package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.sandbox.Termination;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a call did.
 *
 * @param call null if it failed before it had a session
 * @param decision null if it failed before one was made
 * @param guarantees null if no backend was needed or found
 * @param denialCount every refusal, with repeats and those too many to list
 * @param changesComplete false if there were too many to list, or the tier cannot see them
 * @param removedVariables the names of those that the command did not get, or got without a secret
 */
public record CallResult(
    Outcome outcome,
    @Nullable Identity call,
    @Nullable Decision decision,
    @Nullable Guarantees guarantees,
    List<Refusal> denials,
    long denialCount,
    List<String> hints,
    Map<String, Change> changes,
    boolean changesComplete,
    Duration wallTime,
    Termination.Usage usage,
    List<String> removedVariables) {

  /** Which call it was. */
  public record Identity(String id, String sessionId, Path workspace, Mode mode) {}

  /** A denial, and how often it happened. */
  public record Refusal(Denial denial, long count) {}

  /** The net effect of a call on a path. */
  public enum Change {
    CREATED,
    MODIFIED,
    DELETED
  }

  static CallResult failed(String message) {
    return new CallResult(
        new Outcome.Failed(message),
        null,
        null,
        null,
        List.of(),
        0,
        List.of(),
        Map.of(),
        true,
        Duration.ZERO,
        Termination.Usage.UNKNOWN,
        List.of());
  }

  public int exitStatus() {
    return outcome.exitStatus();
  }
}
