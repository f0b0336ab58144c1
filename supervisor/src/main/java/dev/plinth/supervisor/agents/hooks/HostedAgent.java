package dev.plinth.supervisor.agents.hooks;

import dev.plinth.supervisor.session.Session;
import java.nio.file.Path;
import java.util.function.LongPredicate;

/**
 * An agent that runs inside a session. Anything in its ring can send a payload, so none is trusted.
 *
 * @param start where the person started it
 * @param dialog whether a person can see its dialog
 * @param answeredSince whether the person has answered there since a {@link System#nanoTime}
 */
public record HostedAgent(
    Session session, Path start, boolean dialog, LongPredicate answeredSince) {}
