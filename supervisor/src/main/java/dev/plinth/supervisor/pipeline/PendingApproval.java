package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;

/**
 * A part of a call that waits for approval.
 *
 * @param subject the exact command, path or host, which is also what a grant would cover
 */
public record PendingApproval(Tool tool, String subject, Effect effect) {}
