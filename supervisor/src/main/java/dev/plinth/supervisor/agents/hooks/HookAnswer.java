package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.pipeline.Verdict;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a hook tells its agent.
 *
 * @param command the rewritten command, for a shell call that may go on
 */
record HookAnswer(Verdict verdict, String reason, @Nullable String command) {
  /** Leaves the call to the agent's own permissions. */
  static final HookAnswer NO_OBJECTION = new HookAnswer(Verdict.ALLOW, "", null);

  static HookAnswer deny(Denial denial) {
    String again = denial.resource() + ": ";
    String reason =
        denial.reason().substring(denial.reason().startsWith(again) ? again.length() : 0);
    String text =
        "Plinth denied %s (rule %s): %s. %s"
            .formatted(denial.resource(), denial.rule(), reason, denial.remedy());
    return new HookAnswer(Verdict.DENY, SafeText.line(text.strip()), null);
  }

  /** An agent with nobody at its dialog shows this text to its model, so it names a way on. */
  static HookAnswer ask(List<Question> questions, @Nullable String command) {
    String text =
        questions.stream()
            .flatMap(
                question ->
                    Stream.concat(Stream.of(question.reason()), question.details().stream()))
            .map(SafeText::line)
            .collect(Collectors.joining("; ", "Plinth asks: ", "."));
    boolean byMode = text.contains("needs approval in mode ");
    return new HookAnswer(
        Verdict.ASK,
        byMode ? text + " The person can change that with `plinth mode`." : text,
        command);
  }

  /** The answer in the agent's own format. */
  Json answerTo(HookPayload payload) {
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
