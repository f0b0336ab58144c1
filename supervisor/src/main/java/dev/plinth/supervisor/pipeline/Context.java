package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.containment.Guarantees;
import java.nio.file.Path;

/**
 * What a decision depends on, besides the call.
 *
 * @param mode the administrator's cap is applied to it again
 * @param files the policy of a command that may write, also in plan
 */
public record Context(
    Profile profile,
    Mode mode,
    Path home,
    Path workspace,
    FileRules files,
    Grants grants,
    Guarantees host) {}
