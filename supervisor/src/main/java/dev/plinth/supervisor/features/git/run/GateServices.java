package dev.plinth.supervisor.features.git.run;

import dev.plinth.supervisor.features.git.context.HookRun;
import dev.plinth.supervisor.features.git.guards.LockJournal;
import dev.plinth.supervisor.features.git.guards.PinnedDirectories;
import dev.plinth.supervisor.features.git.shim.ShimLinks;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the gates of all calls have in common.
 *
 * @param router makes what answers the shim of a command, or of a hook that gated git starts
 */
public record GateServices(
    ShimLinks links,
    PinnedDirectories pins,
    RunCounter runs,
    LockJournal locks,
    BiFunction<GitGate, @Nullable HookRun, LaunchCallbacks.GateEndpoint> router) {}
