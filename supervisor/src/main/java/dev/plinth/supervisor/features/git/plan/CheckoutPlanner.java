package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans the subcommands that put a commit's files into a working tree. */
record CheckoutPlanner(
    GitInvocation invocation, GitArguments arguments, HistoryPlanner history, WorkTree tree) {
  private static final String[] NEW_BRANCH = {"--create", "--force-create", "-b", "-B", "--orphan"};

  void checkout() {
    List<String> operands = arguments.operands();
    List<String> paths = arguments.paths();
    if (paths != null && !paths.isEmpty()) {
      overwrite(operands.isEmpty() ? null : operands.get(0), paths);
    } else if (operands.isEmpty() || arguments.has(NEW_BRANCH)) {
      switchTo(arguments.operand(0));
    } else if (operands.size() == 1 && commitOf(operands.get(0)) != null) {
      switchTo(operands.get(0));
    } else if (operands.size() > 1 && isTree(operands.get(0))) {
      overwrite(operands.get(0), operands.subList(1, operands.size()));
    } else {
      overwrite(null, operands);
    }
  }

  void switchTo(@Nullable String name) {
    String head = history.resolve("HEAD");
    String target = name == null ? head : commitOf(name);
    planBranch(name, target);
    if (head != null && target != null && !head.equals(target)) {
      history.edits().leave(head, target);
    }
    if (arguments.name().equals("switch") && arguments.has("--orphan") && head != null) {
      history.edits().leave(head, null);
      tree.change(tree.differing(null, head));
    }
    if (target != null && arguments.has("--force", "--discard-changes")) {
      tree.overwrite(target, List.of());
    } else if (target != null) {
      tree.changeTo(target, tree.differing(head, target));
      history.plan().ownWork = !arguments.has("--merge");
    }
  }

  void restore() {
    boolean staged = arguments.has("--staged");
    if ((!staged || arguments.has("--worktree")) && !arguments.all().isEmpty()) {
      String source = arguments.value("--source");
      overwrite(source == null && staged ? "HEAD" : source, arguments.all());
    }
  }

  void reset() {
    boolean onPaths = arguments.paths() != null && !arguments.paths().isEmpty();
    if (onPaths || arguments.operands().size() > 1 || arguments.has("--pathspec-from-file")) {
      return;
    }
    String head = history.resolve("HEAD");
    String target = history.resolve(arguments.operand(0, "HEAD"));
    if (target == null) {
      if (head == null && arguments.has("--hard", "--merge")) {
        tree.discard(tree.dirty(List.of()));
      }
      return;
    }
    if (head == null) {
      history.fastForward(history.current(), target);
    } else {
      history.move(history.current(), head, target);
    }
    if (arguments.has("--hard")) {
      tree.overwrite(target, List.of());
    } else if (arguments.has("--merge", "--keep")) {
      tree.changeTo(target, tree.differing(head, target));
      if (arguments.has("--merge")) {
        tree.discard(tree.staged());
      }
    }
  }

  void worktree() {
    String place = arguments.operand(0);
    boolean adding = arguments.name().equals("worktree.add");
    if (arguments.name().equals("worktree.prune") && !arguments.has("--dry-run")) {
      // A command can move any of them aside, also after this plan.
      dropHeads(null);
    }
    if (place == null || !(adding || arguments.name().equals("worktree.remove"))) {
      return;
    }
    Path path = invocation.resolve(place);
    invocation.call().paths().requireWorkTreePlace(path);
    if (!adding || arguments.has("--force")) {
      dropHeads(path);
    }
    GitPlan plan = history.plan();
    plan.trees.add(path);
    // Git would also take the last part of any working tree's path for that tree.
    plan.arguments = arguments.withOperand(0, OsText.of(path));
    String start = arguments.operand(1);
    plan.makesTree = adding && TrackedSettings.isEmpty(path);
    if (!adding) {
      tree.delete(List.of(path));
    } else if (start == null && !arguments.has("-b", "-B", "--detach")) {
      history.create(OsText.of(path.getFileName()), null, false);
    } else {
      planBranch(start, commitOf(start == null ? "HEAD" : start));
    }
  }

  /** A linked worktree's detached HEAD may be all that holds someone's commits. Null means all. */
  private void dropHeads(@Nullable Path only) {
    List<String> lines = invocation.query().list("\n", List.of("worktree", "list", "--porcelain"));
    // Each entry begins with its path, its commit and its branch. The first is the main tree.
    for (int at = 3; at < lines.size(); at++) {
      if (!lines.get(at).equals("detached")) {
        continue;
      }
      String place = lines.get(at - 2).replaceFirst("^worktree ", "");
      if ((only == null || only.equals(LinkResolver.resolve(OsText.path(place))))
          && !history.isOwnAlone(lines.get(at - 1).replaceFirst("^HEAD ", ""))) {
        history.plan().need(GitAction.DELETE_BRANCH, "drop commits that only " + place + " holds");
      }
    }
  }

  private void planBranch(@Nullable String name, @Nullable String target) {
    String created = arguments.value(NEW_BRANCH);
    if (created != null) {
      history.create(created, target, arguments.has("--force-create", "-B"));
    } else if (name != null && target != null) {
      // A local branch for a remote one is part of switching to it, and is not Plinth's own.
      boolean tracking = arguments.has("--track", "--no-track");
      String local = tracking ? name.replaceFirst("^(refs/)?(remotes/)?[^/]*/", "") : name;
      if (history.tip(local) == null && !history.remoteTips(local).isEmpty()) {
        history.plan().branches.add(local);
      }
    }
  }

  private void overwrite(@Nullable String source, List<String> paths) {
    String commit = source == null ? null : history.resolve(source);
    if (source == null || commit != null || isTree(source)) {
      tree.edit(tree.overwrite(commit == null ? source : commit, paths));
      // The index or a stash may hold what someone has not committed.
      history.plan().ownWork = source != null && !source.contains("stash");
    }
  }

  private boolean isTree(String name) {
    return invocation
            .query()
            .line("rev-parse", "-q", "--verify", "--end-of-options", name + "^{tree}")
        != null;
  }

  /** As git does, takes an unknown name for the branch of a remote. */
  private @Nullable String commitOf(String name) {
    String commit = history.branchOrCommit(name);
    return commit != null
        ? commit
        : history.remoteTips(name).values().stream().findAny().orElse(null);
  }
}
