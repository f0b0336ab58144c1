package dev.plinth.supervisor.session;

import dev.plinth.profiles.Mode;
import org.jspecify.annotations.Nullable;

/**
 * What the person can change in a live session.
 *
 * @param planFirst act as {@code plan} until a plan is approved
 * @param plan the plan that was submitted last
 */
public record ModeState(Mode mode, boolean planFirst, @Nullable String plan) {
  public boolean awaitsApproval() {
    return planFirst && plan != null;
  }

  public Mode modeInForce() {
    return planFirst ? Mode.PLAN : mode;
  }
}
