package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.nio.file.Path;
import java.util.function.Predicate;

/**
 * What a decision depends on, besides the call.
 *
 * @param mode the administrator's cap is applied to it again
 * @param files the policy of a command that may write, also in plan
 * @param instructionFiles whether agents take instructions from the file at a resolved path
 */
public record DecisionContext(
    Profile profile,
    Mode mode,
    Path home,
    Path workspace,
    FileRules files,
    Grants grants,
    Guarantees host,
    Predicate<String> instructionFiles) {}
