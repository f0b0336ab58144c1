package dev.plinth.profiles.secrets;

import java.util.List;
import java.util.Optional;

/**
 * The names of the client's variables that a command did not get as they were.
 *
 * @param names all of them, sorted
 * @param passable those that a program may miss and {@code environment.pass} would bring back
 */
public record RemovedVariables(List<String> names, List<String> passable) {
  public static final RemovedVariables NONE = new RemovedVariables(List.of(), List.of());

  private static final int MAX_NAMED = 12;

  /** What to say when the command has failed. */
  public Optional<String> hint() {
    if (passable.isEmpty()) {
      return Optional.empty();
    }
    int named = Math.min(passable.size(), MAX_NAMED);
    return Optional.of(
        "the command ran without the secrets in "
            + String.join(", ", passable.subList(0, named))
            + (named < passable.size() ? " and " + (passable.size() - named) + " more" : "")
            + ". If it needs one, the person can add its name to environment.pass in the profile.");
  }
}
