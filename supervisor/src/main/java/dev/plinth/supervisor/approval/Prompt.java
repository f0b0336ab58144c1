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
    List<Answer> choices) {}
