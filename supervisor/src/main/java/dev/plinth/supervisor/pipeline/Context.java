package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.supervisor.containment.Guarantees;
import java.nio.file.Path;
import java.util.function.Predicate;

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
    Guarantees host,
    Predicate<String> instructionFiles) {

  /** Takes the instruction files from the file policy, if that is an undecorated scope. */
  public Context(
      Profile profile,
      Mode mode,
      Path home,
      Path workspace,
      FileRules files,
      Grants grants,
      Guarantees host) {
    this(
        profile,
        mode,
        home,
        workspace,
        files,
        grants,
        host,
        path -> files instanceof FileScope scope && scope.isRootInstructionFile(path));
  }
}
