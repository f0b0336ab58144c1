package dev.plinth.supervisor.agents;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.host.Visible;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.store.Json;
import org.jspecify.annotations.Nullable;

/**
 * What a hook tells its agent.
 *
 * @param command the rewritten command, for a shell call that may go on
 */
record Ruling(Verdict verdict, String reason, @Nullable String command) {
  /** Leaves the call to the agent's own permissions. */
  static final Ruling NO_OBJECTION = new Ruling(Verdict.ALLOW, "", null);

  static Ruling deny(Denial denial) {
    String text =
        "Plinth denied %s (rule %s): %s. %s"
            .formatted(denial.resource(), denial.rule(), denial.reason(), denial.remedy());
    return new Ruling(Verdict.DENY, Visible.line(text.strip()), null);
  }

  /** The answer in the agent's own format. */
  Json answerTo(Payload payload) {
    // Codex counts an allow that rewrites nothing as a failed hook.
    if (equals(NO_OBJECTION)) {
      return new Json();
    }
    String why = reason.isEmpty() ? null : reason;
    Json specific = new Json().put("hookEventName", payload.agent().event());
    return switch (payload.agent()) {
      case CLAUDE, CODEX ->
          new Json()
              .put(
                  "hookSpecificOutput",
                  specific
                      .put("permissionDecision", verdict.label())
                      .put("permissionDecisionReason", why)
                      .put("updatedInput", rewritten(payload.input())));
      case GEMINI, OPENCODE ->
          new Json()
              .put("decision", verdict.label())
              .put("reason", why)
              .put("hookSpecificOutput", specific.put("tool_input", rewritten(payload.input())));
    };
  }

  private @Nullable Json rewritten(Json input) {
    if (command == null) {
      return null;
    }
    Json whole = new Json();
    input.fields().forEach(whole::put);
    return whole.put("command", command);
  }
}
