package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Mode;

/** The gate's table, from its mildest row to its strictest. */
enum GitAction {
  /** Staging, stashing, switching, fetching, and committing on a branch that Plinth made. */
  ROUTINE("git.routine", Cell.RUN, Cell.RUN),
  COMMIT_ON_OTHER_BRANCH("git.branch", Cell.RUN, Cell.ASK_ONCE),
  MAKE_OR_PUSH_OWN_BRANCH("git.own-branch", Cell.RUN, Cell.ASK_ONCE),
  COMMIT_ON_DEFAULT_BRANCH("git.default-branch", Cell.ASK, Cell.ASK),
  PUSH_TO_OTHERS("git.push", Cell.ASK, Cell.ASK),
  DISCARD_OTHERS_WORK("git.discard", Cell.ASK, Cell.ASK),
  DELETE_BRANCH("git.delete", Cell.ASK, Cell.ASK),
  CHANGE_INSTRUCTIONS("ask.instructions", Cell.ASK, Cell.ASK),
  FORCE_PUSH("git.force-push", Cell.NEVER, Cell.NEVER),
  REWRITE_OTHERS_COMMITS("git.rewrite", Cell.NEVER, Cell.NEVER);

  /** What happens to a command of this row. */
  enum Cell {
    RUN,
    ASK_ONCE,
    ASK,
    NEVER
  }

  final String rule;
  private final Cell automatic;
  private final Cell attended;

  GitAction(String rule, Cell automatic, Cell attended) {
    this.rule = rule;
    this.automatic = automatic;
    this.attended = attended;
  }

  Cell in(Mode mode) {
    return switch (mode) {
      case AUTO, FULL_AUTO, YOLO -> automatic;
      case ASK, AUTO_EDIT, ASKS_FIRST -> attended;
      case PLAN -> Cell.NEVER;
    };
  }

  String remedy() {
    return switch (this) {
      case COMMIT_ON_DEFAULT_BRANCH -> "Make a branch first: git switch -c NAME.";
      case PUSH_TO_OTHERS -> "Push a new branch instead, or ask the person to push.";
      case DISCARD_OTHERS_WORK -> "Keep the work with git stash, or name only your own files.";
      case CHANGE_INSTRUCTIONS -> "Show the person the change, and let them approve or make it.";
      case FORCE_PUSH -> "Push new commits on top, or push a new branch.";
      case REWRITE_OTHERS_COMMITS ->
          "Add a commit on top, with git revert or git merge if need be.";
      default -> GitDenied.BY_HAND;
    };
  }
}
