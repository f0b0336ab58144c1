package dev.plinth.supervisor.session;

import dev.plinth.profiles.Mode;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One command to run.
 *
 * @param mode for this call alone; in a shared session it may only be stricter
 * @param timeout in a shared session it may only be shorter than the profile's
 * @param report where to write the result as JSON
 */
public record RunRequest(
    Program program,
    Streams streams,
    @Nullable Mode mode,
    @Nullable Duration timeout,
    @Nullable Path report) {}
