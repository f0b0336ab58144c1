package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.features.git.arguments.GitDenied;

/** What a git command can do, from the mildest to the strictest, and how each mode treats it. */
public enum GitAction {
  /** Staging, stashing, switching, fetching, and committing on a branch that Plinth made. */
  ROUTINE("git.routine", Treatment.RUN, Treatment.RUN),
  COMMIT_ON_OTHER_BRANCH("git.branch", Treatment.RUN, Treatment.ASK_ONCE),
  MAKE_OR_PUSH_OWN_BRANCH("git.own-branch", Treatment.RUN, Treatment.ASK_ONCE),
  COMMIT_ON_DEFAULT_BRANCH("git.default-branch", Treatment.ASK, Treatment.ASK),
  PUSH_TO_OTHERS("git.push", Treatment.ASK, Treatment.ASK),
  DISCARD_OTHERS_WORK("git.discard", Treatment.ASK, Treatment.ASK),
  DROP_EDITS("git.discard", Treatment.ASK, Treatment.ASK),
  DELETE_BRANCH("git.delete", Treatment.ASK, Treatment.ASK),
  CHANGE_CONFIG("git.config", Treatment.ASK, Treatment.ASK),
  CHANGE_INSTRUCTIONS("ask.instructions", Treatment.ASK, Treatment.ASK),
  FORCE_PUSH("git.force-push", Treatment.NEVER, Treatment.NEVER),
  REWRITE_OTHERS_COMMITS("git.rewrite", Treatment.NEVER, Treatment.NEVER);

  /** What happens to a command that takes this action. */
  public enum Treatment {
    RUN,
    ASK_ONCE,
    ASK,
    NEVER
  }

  public final String rule;
  private final Treatment automatic;
  private final Treatment attended;

  GitAction(String rule, Treatment automatic, Treatment attended) {
    this.rule = rule;
    this.automatic = automatic;
    this.attended = attended;
  }

  public Treatment in(Mode mode) {
    return switch (mode) {
      case AUTO, FULL_AUTO, YOLO -> automatic;
      case ASK, AUTO_EDIT, ASKS_FIRST -> attended;
      case PLAN -> Treatment.NEVER;
    };
  }

  public String remedy() {
    return switch (this) {
      case COMMIT_ON_DEFAULT_BRANCH ->
          "Make a branch first: git switch -c NAME. The person can list the branch in git.commit.";
      case PUSH_TO_OTHERS ->
          "Push a new branch instead. The person can push, or list the branch in git.push.";
      case DISCARD_OTHERS_WORK -> "Keep the work with git stash, or name only your own files.";
      case DROP_EDITS -> "Add a commit on top, with git revert if need be, or start a new branch.";
      case CHANGE_INSTRUCTIONS -> "Show the person the change, and let them approve or make it.";
      case FORCE_PUSH ->
          "Push new commits on top, or push a new branch. --force-with-lease works on a branch"
              + " that the person lists in git.rewrite.";
      case CHANGE_CONFIG ->
          "For one command use git -c, or fetch from the URL itself. Otherwise ask the person.";
      case REWRITE_OTHERS_COMMITS ->
          "Add a commit on top, with git revert or git merge if need be. The person can list the"
              + " branch in git.rewrite.";
      default -> GitDenied.BY_HAND;
    };
  }
}
