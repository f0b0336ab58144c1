package dev.plinth.supervisor.git;

import dev.plinth.supervisor.host.Nest;
import java.util.List;
import java.util.Map;

/** What the gates of all calls have in common. */
record Shared(
    Nest nest,
    Links links,
    RealGit.Finder finder,
    Pins pins,
    Traffic traffic,
    LockJournal locks,
    Map<List<Object>, EffectiveConfig> configs) {}
