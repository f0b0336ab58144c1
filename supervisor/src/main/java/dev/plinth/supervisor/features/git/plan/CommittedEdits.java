package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A commit that Plinth makes from someone's uncommitted changes is the only place that holds them.
 * It may be amended and rebased like any of its own, but not dropped unasked.
 */
public record CommittedEdits(GitInvocation invocation, GitPlan plan, OwnershipRecord made) {
  /** Whether what git has just committed holds such changes. */
  public boolean areIn(@Nullable String before, String after) {
    boolean fromFiles =
        plan.arguments.name().equals("commit") || plan.arguments.has("--continue", "--resolved");
    try {
      return plan.carriesEdits || (fromFiles && areInFiles(before, after));
    } catch (GitDenied unclear) {
      // The commit has been made, so it is too late to refuse.
      return true;
    }
  }

  /** The command replaces these commits by others with the same changes. */
  void carry(List<String> commits) {
    plan.carriesEdits |= commits.stream().anyMatch(made::holdsEdits);
  }

  /** The command takes these commits from a branch, and may leave their changes nowhere. */
  void drop(List<String> commits) {
    // Without the broker, every file that was committed counts as someone's.
    if (!invocation.call().hasBroker() || commits.stream().noneMatch(made::holdsEdits)) {
      return;
    }
    List<String> held = commits.stream().filter(made::holdsEdits).toList();
    Set<String> lost = new HashSet<>(held);
    lost.retainAll(new HashSet<>(notIn(held, List.of("--remotes"))));
    if (!lost.isEmpty()) {
      plan.need(
          GitAction.DROP_EDITS,
          "drop the commit "
              + Lists.summary(lost.stream().map(id -> id.substring(0, 8)).sorted().toList())
              + ", which holds edits that someone had not committed");
    }
  }

  /** The command moves a detached HEAD away, to a commit or to none. */
  void leave(String head, @Nullable String target) {
    if (made.anyHoldsEdits() && invocation.repository().currentBranch() == null) {
      List<String> holders =
          Lists.concat(Stream.ofNullable(target).toList(), List.of("--branches", "--tags"));
      drop(notIn(List.of(head), holders));
    }
  }

  /** Whether the working files keep all such changes of the commits that a reset takes away. */
  boolean stayInFiles(List<String> commits, String target, String head) {
    if (!areInFiles(target, head)) {
      return false;
    }
    WorkTree tree = new WorkTree(invocation, plan);
    Set<String> dirty = tree.dirty(List.of());
    for (String commit : commits.stream().filter(made::holdsEdits).toList()) {
      Set<String> changedSince = new HashSet<>(dirty);
      changedSince.addAll(tree.differing(commit, head));
      changedSince.retainAll(new HashSet<>(tree.touchedBy(List.of(commit))));
      for (String name : changedSince) {
        Path file = invocation.repository().root().resolve(OsText.path(name));
        if (!invocation.call().lossCheck().hasOthersChanges(file, target, Set.of())) {
          return false;
        }
      }
    }
    return true;
  }

  /** Whether a working file that differs between the commits is someone's change to the first. */
  private boolean areInFiles(@Nullable String before, String after) {
    List<String> fields =
        invocation
            .query()
            .list(
                "\0",
                Lists.concat(
                    List.of(
                        "diff-tree",
                        "-r",
                        "-z",
                        "--root",
                        "--no-commit-id",
                        "--no-abbrev",
                        "--no-renames"),
                    before == null ? List.of(after) : List.of(before, after)));
    DataLossCheck lossCheck = invocation.call().lossCheck();
    // Each file is ":old-mode new-mode old-blob new-blob status", and then its name.
    Set<String> committed = new HashSet<>();
    for (int at = 0; at < fields.size(); at += 2) {
      committed.add(fields.get(at).split(" ", -1)[2]);
    }
    for (int at = 0; at + 1 < fields.size(); at += 2) {
      Path file = invocation.repository().root().resolve(OsText.path(fields.get(at + 1)));
      if (lossCheck.hasOthersChanges(file, before, committed)) {
        return true;
      }
    }
    return false;
  }

  private List<String> notIn(List<String> tips, List<String> holders) {
    List<String> listing = new ArrayList<>(List.of("rev-list"));
    listing.addAll(tips);
    listing.add("--not");
    listing.addAll(holders);
    listing.add("--");
    return invocation.query().list("\n", listing);
  }
}
