package dev.plinth.supervisor.daemon.windows;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Quantities;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * When a client gives up on a stuck supervisor: before a hook's agent would, which then runs the
 * call, and once a run's timeout has passed.
 *
 * @param after the time until the client first wants a sign of life
 * @param silence how long it then waits for one
 */
record ClientDeadline(Duration after, Duration silence, int status, String message) {
  /** The only failure of a hook that every agent takes for a block. */
  static final int BLOCKED = 2;

  static final Duration MAX_SILENCE = Duration.ofSeconds(30);

  /** The supervisor answers a hook within 50 seconds, and installed hooks get 120. */
  private static final Duration MAX_HOOK_TIME = Duration.ofSeconds(60);

  private static final int TIMED_OUT = 124;
  private static final String TIMEOUT = "--timeout";

  static Optional<ClientDeadline> of(List<String> arguments) {
    if (arguments.indexOf("hook") == 0) {
      return Optional.of(
          new ClientDeadline(
              MAX_HOOK_TIME,
              Duration.ZERO,
              BLOCKED,
              "the supervisor is stuck, so the call is blocked. The person can end it with plinth"
                  + " stop, and the next call starts a new one."));
    }
    return timeoutIn(arguments)
        .map(
            timeout ->
                new ClientDeadline(
                    timeout,
                    MAX_SILENCE,
                    TIMED_OUT,
                    "timed out, and the supervisor is stuck. If the command still runs, plinth stop"
                        + " ends it."));
  }

  private static Optional<Duration> timeoutIn(List<String> arguments) {
    if (arguments.indexOf("run") != 0) {
      return Optional.empty();
    }
    List<String> words = arguments.stream().takeWhile(word -> !word.equals("--")).toList();
    try {
      for (int i = 1; i < words.size(); i++) {
        if (words.get(i).startsWith(TIMEOUT + "=")) {
          return Optional.of(Quantities.duration(words.get(i).substring(TIMEOUT.length() + 1)));
        }
        if (words.get(i - 1).equals(TIMEOUT)) {
          return Optional.of(Quantities.duration(words.get(i)));
        }
      }
      return Optional.empty();
    } catch (PlinthException refusedByTheSupervisor) {
      return Optional.empty();
    }
  }
}
