package dev.plinth.api;

/**
 * What Plinth would do with a command.
 *
 * @param decision whether it would run
 * @param rule a profile's rule as written, or a stable name such as {@code mode.ask}
 * @param reason why, as a clause that may quote the command
 */
public record CheckResult(Ruling decision, String rule, String reason) {
  /** The three decisions. */
  public enum Ruling {
    /** It runs. */
    ALLOW,
    /** It runs if the person says yes. */
    ASK,
    /** It does not run. */
    DENY
  }
}
