package dev.plinth.supervisor.features.git.plan;

import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.workspace.repository.Repository;

/**
 * Holds git to the plan where refs are kept in a reftable. No file there stands for a branch, so
 * the file rules cannot, and each update is judged when git tells its reference-transaction hook.
 */
public record RefUpdates(Repository repository, GitPlan plan) {
  public boolean needJudging() {
    // A submodule's git inherits the hook, and a push has been judged on the sending side.
    return !plan.fresh
        && !plan.arguments.subcommand().matches("submodule|receive-pack")
        && repository.hasReftable();
  }

  /** Each line is "old new ref". Git gives zeros for a deletion, and often for the old value. */
  public void judge(String lines) {
    for (String line : lines.lines().toList()) {
      String[] fields = line.split(" ", 3);
      if (!fields[2].startsWith(HistoryPlanner.HEADS)) {
        continue;
      }
      String branch = fields[2].substring(HistoryPlanner.HEADS.length());
      String now = repository.idOf(fields[2]);
      String next = fields[1];
      boolean deletes = next.matches("0+");
      boolean stays = deletes ? now == null : next.equals(now);
      String destination = deletes ? null : plan.destinations.get(branch);
      boolean planned =
          destination == null ? plan.branches.contains(branch) : destination.equals(next);
      if (!stays && !planned) {
        throw new GitDenied(
            "floor.vcs",
            "the git gate did not approve this change to the branch " + branch,
            GitDenied.BY_HAND);
      }
    }
  }
}
