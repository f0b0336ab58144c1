package dev.plinth.supervisor.features.git.plan;

import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Judges each update of a ref when git tells its reference-transaction hook. That is needed where
 * the plan cannot foresee them, and in a reftable, where no file stands for a branch.
 */
public record RefUpdates(GitInvocation invocation, GitPlan plan) {
  private static final String TAGS = "refs/tags/";

  /** What git keeps while an operation is under way. */
  private static final Pattern WORKING =
      Pattern.compile("HEAD|[A-Z_]+_HEAD|AUTO_MERGE|MERGE_AUTOSTASH|refs/(bisect|rewritten)/.+");

  /** These decide what commits mean, or which protected files git may bring. */
  private static final Pattern CLOSED =
      Pattern.compile("(?i)(?!refs/).*|refs/(remotes|replace|stash|heads|tags)(/.*)?");

  public boolean needJudging() {
    // A submodule's git inherits the hook, and a push has been judged on the sending side.
    return !plan.fresh
        && !plan.arguments.subcommand().matches("submodule|receive-pack")
        && (plan.watchesRefs || invocation.repository().hasReftable());
  }

  /** Each line is "old new ref". Git gives zeros for a deletion, and often for the old value. */
  public void judge(String lines) {
    for (String line : lines.lines().toList()) {
      String[] fields = line.split(" ", 3);
      if (plan.watchesRefs) {
        String next = fields[1].matches("0+") ? null : fields[1];
        approve(fields[2], next);
        plan.announced.put(fields[2], Optional.ofNullable(next));
      }
      if (!fields[2].startsWith(HistoryPlanner.HEADS)) {
        continue;
      }
      String branch = fields[2].substring(HistoryPlanner.HEADS.length());
      String now = invocation.repository().idOf(fields[2]);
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

  /** Applies the table to the real old and new value, and adds the update to the plan. */
  private void approve(String ref, @Nullable String next) {
    boolean plumbing = isPlumbing();
    // Without HEAD there is no repository, and an autostash may be all that holds someone's edits.
    boolean vital = ref.equals("MERGE_AUTOSTASH") || (ref.equals("HEAD") && next == null);
    if ((WORKING.matcher(ref).matches() && !(plumbing && vital))
        || (!plumbing && (ref.equals("refs/stash") || ref.startsWith("refs/notes/")))) {
      return;
    }
    boolean isBranch = ref.startsWith(HistoryPlanner.HEADS);
    if ((!isBranch && !ref.startsWith(TAGS) && CLOSED.matcher(ref).matches())
        || (next != null && next.startsWith("ref:"))) {
      throw new GitDenied(
          "floor.vcs", "the git gate does not let a command set " + ref, GitDenied.BY_HAND);
    }
    String now = invocation.repository().idOf(ref);
    if (Objects.equals(now, next)) {
      return;
    }
    GitPlan step = new GitPlan(plan.arguments);
    step.ownBranches.addAll(plan.ownBranches);
    HistoryPlanner history =
        new HistoryPlanner(invocation, step, OwnershipRecord.in(invocation.repository()));
    if (isBranch) {
      moveBranch(history, ref.substring(HistoryPlanner.HEADS.length()), now, next);
    } else if (now != null && ref.startsWith(TAGS)) {
      history.dropTag(ref.substring(TAGS.length()), next == null ? "delete" : "replace");
    } else if (now != null) {
      step.need(GitAction.DELETE_BRANCH, "delete or replace " + ref);
    }
    step.needs.removeAll(plan.needs);
    GitApproval.obtain(invocation, step.needs, false);
    plan.needs.addAll(step.needs);
    plan.branches.addAll(step.branches);
    plan.ownBranches.addAll(step.ownBranches);
    if (isBranch && next != null) {
      plan.destinations.put(ref.substring(HistoryPlanner.HEADS.length()), next);
    }
  }

  private boolean isPlumbing() {
    return plan.unlisted || plan.arguments.name().equals("update-ref");
  }

  private void moveBranch(
      HistoryPlanner history, String branch, @Nullable String now, @Nullable String next) {
    if (next == null) {
      history.delete(branch);
    } else if (now == null && branch.equals(history.current())) {
      history.commitOn(branch);
    } else if (now == null) {
      history.create(branch, next, false);
    } else if (plan.ownBranches.contains(branch) && !isPlumbing()) {
      history.allow(branch);
      List<String> replaced = history.heldOnlyBy(now, next);
      history.rewrite(branch, replaced);
      if (plan.arguments.name().matches("rebase|commit")) {
        new CommittedEdits(invocation, plan, history.made()).carry(replaced);
      } else {
        history.edits().drop(replaced);
      }
    } else {
      history.move(branch, now, next);
    }
  }
}
