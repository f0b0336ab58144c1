package dev.plinth.supervisor.approval;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A question as it is put for one call.
 *
 * @param timeout the call's time limit, if it has one
 * @param choices the answers on offer; any other counts as a no
 */
public record Prompt(
    String sessionId,
    String callId,
    Path directory,
    @Nullable Duration timeout,
    Question question,
    List<Answer> choices) {
  String label(Answer choice) {
    return switch (choice) {
      case ONCE -> "yes, once";
      case SESSION -> "yes, this session";
      case SESSION_SHELL -> "every shell call this session";
      case ALWAYS -> "always, in this workspace";
      case ALTERNATIVE -> String.valueOf(question.alternative());
      case NO -> "no";
      case NO_FOR_SESSION -> "no, this session";
      case CANCEL, NOBODY, EXPIRED -> "cancel the call";
    };
  }
}
