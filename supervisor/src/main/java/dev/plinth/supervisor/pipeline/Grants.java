package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Tool;
import java.util.function.BiPredicate;

/**
 * The approvals that the person gave earlier.
 *
 * @param exact whether a tool and subject were granted; see {@link PendingApproval}
 * @param everyShellCall the answer that covers all later shell calls of a session
 * @param sessionApproved whether the one prompt of {@code asks-first} was accepted
 */
public record Grants(
    BiPredicate<Tool, String> exact, boolean everyShellCall, boolean sessionApproved) {
  public static final Grants NONE = new Grants((tool, subject) -> false, false, false);
}
