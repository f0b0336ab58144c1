package dev.plinth.supervisor.features.git;

import dev.plinth.supervisor.base.Nest;
import java.util.List;
import java.util.Map;

/** What the gates of all calls have in common. */
record GateServices(
    Nest nest,
    ShimLinks links,
    RealGit.Finder finder,
    PinnedDirectories pins,
    RunCounter traffic,
    LockJournal locks,
    Map<List<Object>, EffectiveConfig> configs) {}
