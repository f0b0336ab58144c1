package dev.plinth.supervisor.containment;

import dev.plinth.profiles.files.FileRules;

/** A command with the rights that it and all its descendants hold. */
public record Launch(
    Command command,
    FileRules files,
    NetworkRules network,
    ResourceCaps caps,
    Oversight oversight) {}
