package dev.plinth.supervisor.features.git.plan;

import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitQuery;
import dev.plinth.supervisor.workspace.repository.BranchPolicy;
import dev.plinth.supervisor.workspace.repository.DefaultBranches;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Works out what a command does to branches and commits, and adds that to its plan. */
public record HistoryPlanner(GitInvocation invocation, GitPlan plan, OwnershipRecord made) {
  public static final String HEADS = "refs/heads/";

  /** The commit that a revision names, or null. */
  @Nullable String resolve(String revision) {
    String name = revision.equals("-") ? "@{-1}" : revision;
    Repository repository = invocation.repository();
    if (name.equals("HEAD")) {
      return repository.idOf(name);
    }
    GitQuery query = invocation.query();
    // A suffix would become part of a search such as ":/fix".
    String object = name.startsWith(":/") || name.contains("...") ? searchFor(query, name) : name;
    return object == null
        ? null
        : query.line("rev-parse", "-q", "--verify", "--end-of-options", object + "^{commit}");
  }

  private @Nullable String searchFor(GitQuery query, String name) {
    if (name.startsWith(":/")) {
      return query.line("rev-parse", "-q", "--verify", name);
    }
    String[] ends = name.split("\\.\\.\\.", 2);
    // It may as well be the name of a file, such as [...slug].js.
    String left = resolve(ends[0].isEmpty() ? "HEAD" : ends[0]);
    String right = left == null ? null : resolve(ends[1].isEmpty() ? "HEAD" : ends[1]);
    return left == null || right == null ? null : query.line("merge-base", left, right);
  }

  /** Where git takes a branch, that wins over a tag of the same name. */
  @Nullable String branchOrCommit(String name) {
    String tip = name.equals("HEAD") ? null : tip(name);
    return tip != null ? tip : resolve(name);
  }

  @Nullable String tip(String branch) {
    return invocation.repository().idOf(HEADS + branch);
  }

  /** The branch that a commit would land on, also during a rebase. Null if HEAD is detached. */
  @Nullable String current() {
    String branch = invocation.repository().currentBranch();
    String rebased = branch == null ? invocation.state("rebase-merge/head-name") : null;
    return rebased != null && rebased.startsWith(HEADS)
        ? rebased.substring(HEADS.length())
        : branch;
  }

  /** A branch's real name, for one that was given as {@code @{-1}} or the like. */
  String nameOf(String branch) {
    String name = branch.equals("-") ? "@{-1}" : branch;
    return name.contains("@{")
        ? Objects.requireNonNullElse(
            invocation.query().line("check-ref-format", "--branch", name), name)
        : name;
  }

  /** Each remote's ref for a branch of this name, with its commit. */
  Map<String, String> remoteTips(String branch) {
    Map<String, String> tips = new HashMap<>();
    for (String remote : RemotePlanner.names(invocation.config())) {
      String id = invocation.repository().idOf("refs/remotes/" + remote + "/" + branch);
      if (id != null) {
        tips.put(remote, id);
      }
    }
    return tips;
  }

  boolean isDefault(String branch) {
    return new DefaultBranches(invocation.repository(), invocation.config().entries())
        .include(branch, made::branch);
  }

  BranchPolicy policy() {
    return new BranchPolicy(invocation.call().admitted().profile());
  }

  boolean mayRewrite(@Nullable String branch) {
    return branch != null && policy().rewrites(branch) && !isDefault(branch);
  }

  /** Lets git move the branch without asking. */
  void allow(@Nullable String branch) {
    if (branch != null) {
      plan.branches.add(branch);
      if (made.branch(branch)) {
        plan.ownBranches.add(branch);
      }
    }
  }

  /** The command adds commits to the branch, or to a detached HEAD. */
  void commitOn(@Nullable String branch) {
    allow(branch);
    if (branch != null && (policy().commits(branch) || mayRewrite(branch))) {
      return;
    }
    if (branch == null) {
      plan.need(GitAction.COMMIT_ON_OTHER_BRANCH, "commit on a detached HEAD");
    } else if (isDefault(branch) && !(made.repository() && made.branch(branch))) {
      plan.need(GitAction.COMMIT_ON_DEFAULT_BRANCH, "change the default branch " + branch);
    } else if (!made.branch(branch)) {
      plan.need(GitAction.COMMIT_ON_OTHER_BRANCH, "commit on " + branch);
    }
  }

  /** As {@link #commitOn}, but catching up with the same branch of a remote is like a fetch. */
  void fastForward(@Nullable String branch, String target) {
    if (branch != null && remoteTips(branch).containsValue(target)) {
      allow(branch);
    } else {
      commitOn(branch);
    }
  }

  /** The command makes the branch, or with {@code force} moves it to the commit if it exists. */
  void create(String name, @Nullable String start, boolean force) {
    String branch = nameOf(name);
    String old = tip(branch);
    if (old == null) {
      plan.need(GitAction.MAKE_OR_PUSH_OWN_BRANCH, "make the branch " + branch);
      plan.branches.add(branch);
      plan.ownBranches.add(branch);
    } else if (force && start != null) {
      move(branch, old, start);
    }
  }

  void move(@Nullable String branch, String from, String to) {
    if (!from.equals(to)) {
      if (branch != null) {
        plan.destinations.put(branch, to);
      }
      List<String> dropped = between(to, from);
      rewrite(branch, dropped);
      if (dropped.stream().anyMatch(made::holdsEdits)
          && !(leavesFiles() && edits().stayInFiles(dropped, to, from))) {
        edits().drop(dropped);
      }
      if (dropped.isEmpty()) {
        fastForward(branch, to);
      } else {
        commitOn(branch);
      }
    }
  }

  private boolean leavesFiles() {
    return plan.arguments.name().equals("reset")
        && !plan.arguments.has("--hard", "--merge", "--keep");
  }

  CommittedEdits edits() {
    return new CommittedEdits(invocation, plan, made);
  }

  void delete(String branch) {
    allow(branch);
    String tip = tip(branch);
    if (tip == null || !made.branch(branch) || !isOwnAlone(tip)) {
      plan.need(GitAction.DELETE_BRANCH, "delete the branch " + branch);
    }
  }

  /** The command deletes or replaces the tag. */
  void dropTag(String name, String verb) {
    String id = invocation.repository().idOf("refs/tags/" + name);
    if (id == null || !made.tag(name) || !isOwnAlone(id)) {
      plan.need(GitAction.DELETE_BRANCH, verb + " the tag " + name);
    }
  }

  boolean isOwnAlone(String tip) {
    return heldOnlyBy(tip, null).stream().allMatch(id -> made.commit(id) && !made.holdsEdits(id));
  }

  /** The commits of the tip that neither the other commit, a remote nor someone's branch holds. */
  List<String> heldOnlyBy(String tip, @Nullable String other) {
    List<String> listing = new ArrayList<>(List.of("rev-list", tip, "--not", "--remotes"));
    if (other != null) {
      listing.add(other);
    }
    invocation.repository().refsUnder(HEADS).entrySet().stream()
        .filter(ref -> !isOwn(ref.getKey().substring(HEADS.length())))
        .map(Map.Entry::getValue)
        .distinct()
        .forEach(listing::add);
    listing.add("--");
    return invocation.query().list("\n", listing);
  }

  private boolean isOwn(String branch) {
    return plan.ownBranches.contains(branch) || made.branch(branch);
  }

  /** The command replaces or drops these commits. */
  void rewrite(@Nullable String branch, List<String> commits) {
    edits().carry(commits);
    List<String> foreign =
        commits.stream().filter(id -> !made.commit(id)).map(id -> id.substring(0, 8)).toList();
    if (!foreign.isEmpty() && !mayRewrite(branch)) {
      plan.need(
          GitAction.REWRITE_OTHERS_COMMITS,
          "rewrite or drop commits that Plinth did not make (" + Lists.summary(foreign) + ")");
    }
  }

  /** The commits of {@code tip} that {@code base} lacks. */
  List<String> between(@Nullable String base, String tip) {
    return invocation
        .query()
        .list("\n", List.of("rev-list", base == null ? tip : base + ".." + tip, "--"));
  }
}
