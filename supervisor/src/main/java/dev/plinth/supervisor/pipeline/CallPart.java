package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a call that the mode has a say on.
 *
 * @param subject what an exact grant for it names
 * @param reason what it does, as a clause
 * @param target what allow rules are matched against; null if none can answer for it
 * @param inShell whether it belongs to a call of the sh tool
 */
record CallPart(
    Tool tool,
    String subject,
    Effect effect,
    String reason,
    @Nullable RuleTarget target,
    boolean inShell) {

  PendingApproval need() {
    return new PendingApproval(tool, subject, effect);
  }
}
