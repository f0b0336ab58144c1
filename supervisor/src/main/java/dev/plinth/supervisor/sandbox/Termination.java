package dev.plinth.supervisor.sandbox;

import java.time.Duration;

/** How a command's own process ended. */
public sealed interface Termination {
  /** It exited by itself. */
  record Exited(int code, Usage usage) implements Termination {}

  /** A signal ended it. */
  record Signalled(int signal, Usage usage) implements Termination {}

  /** Containment was ready, but the program could not be executed. */
  record NotExecuted(boolean notFound, String error) implements Termination {}

  /** What the process and the descendants it waited for used. */
  record Usage(Duration cpuTime, long peakMemoryBytes) {
    public static final Usage UNKNOWN = new Usage(Duration.ZERO, 0);
  }
}
