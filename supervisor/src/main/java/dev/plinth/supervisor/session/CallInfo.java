package dev.plinth.supervisor.session;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Tool;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What is fixed when a call arrives. */
record CallInfo(
    String id,
    SessionInfo session,
    Caller caller,
    Tool tool,
    String subject,
    Mode mode,
    @Nullable Duration timeout) {}
