package dev.plinth.supervisor.session;

import dev.plinth.supervisor.approval.Approver;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Who makes a call, and from where.
 *
 * @param approver {@link Approver#NOBODY} if the caller has no way of its own to ask
 * @param unattended ask nobody, not even through {@code plinth approve}
 * @param notices takes each line meant for standard error, without its line end; it may block
 */
public record Caller(
    Path directory,
    Map<String, String> environment,
    int umask,
    Approver approver,
    boolean unattended,
    Consumer<String> notices,
    Control control) {}
