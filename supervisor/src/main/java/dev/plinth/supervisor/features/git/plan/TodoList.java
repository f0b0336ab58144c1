package dev.plinth.supervisor.features.git.plan;

import dev.plinth.supervisor.features.git.arguments.GitDenied;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The list of steps of an interactive rebase. */
public final class TodoList {
  public static final String FILE = "git-rebase-todo";
  private static final Pattern PICK =
      Pattern.compile(
          "(?md)^[ \t]*(?:p|pick|r|reword|e|edit|s|squash|f|fixup|d|drop)(?: -[cC])? +([0-9a-f]{4,})");
  private static final Pattern IDLE =
      Pattern.compile("\\s*(#.*|b|break|noop)?\\s*", Pattern.DOTALL);

  private TodoList() {}

  static List<String> commitsIn(String list) {
    return PICK.matcher(list).results().map(step -> step.group(1)).toList();
  }

  /** Refuses any step but picking the rebase's own commits: the others run code or move refs. */
  public static void vet(String edited, String original) {
    List<String> offered = commitsIn(original);
    // For git only a line feed ends a step, and a commit's subject may hold any other line end.
    List<String> known = List.of(original.split("\n", -1));
    for (String line : edited.split("\n", -1)) {
      Matcher pick = PICK.matcher(line);
      boolean allowed =
          pick.lookingAt()
              ? offered.stream()
                  .anyMatch(id -> id.startsWith(pick.group(1)) || pick.group(1).startsWith(id))
              : IDLE.matcher(line).matches() || known.contains(line);
      if (!allowed) {
        throw new GitDenied(
            "git.option",
            "the git gate does not run the rebase step \"" + line + "\"",
            "Use pick, reword, edit, squash, fixup, drop and break, on the listed commits.");
      }
    }
  }
}
