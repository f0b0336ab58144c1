package dev.plinth.supervisor.features.git.plan;

import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans the subcommands that make commits. What git will fail on by itself is given no branch. */
record CommitPlanner(
    GitInvocation invocation, GitArguments arguments, HistoryPlanner history, WorkTree tree) {
  void commit() {
    if (arguments.has("--dry-run", "--short", "--porcelain", "--long", "--null")) {
      return;
    }
    String head = history.resolve("HEAD");
    if (arguments.has("--amend") && head != null) {
      history.rewrite(history.current(), List.of(head));
    }
    commitOnCurrent(List.of());
  }

  void merge() {
    if (arguments.has("--continue", "--abort", "--quit")) {
      String other = invocation.state("MERGE_HEAD");
      step(other == null ? List.of() : other.lines().toList());
      return;
    }
    if (arguments.all().size() > 1) {
      throw new GitDenied(
          "git.option", "the git gate merges one branch at a time", "Merge them one by one.");
    }
    String target = history.resolve(arguments.operand(0, "@{upstream}"));
    String head = history.resolve("HEAD");
    if (target == null) {
      return;
    }
    String base = head == null ? null : invocation.query().line("merge-base", head, target);
    if (target.equals(base)) {
      return;
    }
    boolean forward = Objects.equals(base, head);
    Set<String> changed = new HashSet<>(tree.differing(head, target));
    if (!forward) {
      changed.retainAll(new HashSet<>(tree.differing(base, target)));
    }
    if (tree.changeTo(target, changed) && !forward && head != null) {
      // What both sides changed would end as neither has it.
      tree.change(tree.differing(base, head).stream().filter(changed::contains).toList());
    }
    autostash("merge.autostash");
    boolean commitsAnyway =
        arguments.has("--no-ff")
            || (!arguments.has("--ff", "--ff-only")
                && invocation.config().last("merge.ff", "").matches("(?i)false|no|off|0"));
    if (arguments.has("--squash")) {
      return;
    }
    if (forward && !commitsAnyway) {
      history.fastForward(history.current(), target);
    } else {
      commitOnCurrent(List.of(target));
    }
  }

  void rebase() {
    if (arguments.has("--continue", "--skip", "--abort", "--quit", "--edit-todo")) {
      resumeRebase();
      return;
    }
    boolean fromRoot = arguments.has("--root");
    String named = arguments.operand(fromRoot ? 0 : 1);
    String tip = history.branchOrCommit(named == null ? "HEAD" : named);
    String upstream = fromRoot ? null : history.resolve(arguments.operand(0, "@{upstream}"));
    String ontoName = arguments.value("--onto");
    String onto = ontoName == null ? upstream : history.resolve(ontoName);
    if (tip == null || (!fromRoot && (upstream == null || onto == null))) {
      return;
    }
    String branch =
        named == null || named.equals("HEAD")
            ? history.current()
            : history.tip(named) == null ? null : named;
    String head = history.resolve("HEAD");
    if (head != null && !head.equals(tip)) {
      history.edits().leave(head, tip);
    }
    tree.change(tree.differing(head, tip));
    if (onto != null
        && onto.equals(upstream)
        && isPlain()
        && history.between(tip, onto).isEmpty()) {
      return;
    }
    List<String> replayed = history.between(upstream, tip);
    history.rewrite(branch, replayed);
    if (arguments.has("--interactive", "--strategy", "--strategy-option")) {
      // An editor or a strategy may leave any of them out.
      history.edits().drop(replayed);
    }
    autostash("rebase.autostash");
    if (onto != null) {
      tree.changeTo(onto, tree.differing(head, onto));
      // With --onto, the commits between the new base and the old one leave the branch.
      if (upstream != null && !onto.equals(upstream)) {
        Set<String> leaving = new HashSet<>(history.between(onto, tip));
        replayed.forEach(leaving::remove);
        history
            .edits()
            .drop(
                leaving.stream()
                    .filter(id -> history.made().holdsEdits(id) && !isOnAnotherRef(id, branch))
                    .toList());
        history.rewrite(
            branch, leaving.stream().filter(id -> !isKeptElsewhere(id, branch)).limit(1).toList());
      }
    }
    if (replayed.isEmpty() && onto != null) {
      history.fastForward(branch, onto);
      return;
    }
    tree.change(tree.touchedBy(List.of(upstream == null ? tip : upstream + ".." + tip)));
    history.commitOn(branch);
    history.plan().bases = onto == null ? List.of(tip) : List.of(tip, onto);
  }

  void pick() {
    if (arguments.has("--continue", "--skip", "--abort", "--quit")) {
      String start = invocation.state("sequencer/head");
      String head = history.resolve("HEAD");
      if (arguments.has("--abort") && start != null && head != null) {
        List<String> picked = history.between(start, head);
        history.rewrite(history.current(), picked);
        history.edits().drop(picked);
        history.allow(history.current());
      }
      step(List.of());
      return;
    }
    List<String> revisions =
        arguments.all().stream().map(it -> it.equals("-") ? "@{-1}" : it).toList();
    String ids =
        invocation
            .query()
            .line(
                Lists.concat(List.of("rev-parse", "--revs-only"), revisions)
                    .toArray(String[]::new));
    if (ids == null || ids.isEmpty()) {
      return;
    }
    tree.change(tree.touchedBy(ids.lines().toList()));
    if (!arguments.has("--no-commit")) {
      commitOnCurrent(ids.lines().filter(id -> !id.startsWith("^")).toList());
    }
  }

  /** Git refuses a patch for a file that has uncommitted changes. */
  void applyMail() {
    history.plan().watchesRefs = true;
    history.plan().watchesFiles = true;
    if (arguments.has("--abort", "--skip")) {
      tree.discard(tree.staged());
    }
    if (!arguments.has("--abort", "--quit", "--show-current-patch")) {
      commitOnCurrent(List.of());
    }
  }

  private void resumeRebase() {
    String onto = invocation.state("rebase-merge/onto");
    String original = invocation.state("rebase-merge/orig-head");
    if (onto == null || original == null) {
      Path data = invocation.repository().gitDirectory();
      if (!arguments.has("--quit")
          && (Files.exists(data.resolve("rebase-apply"))
              || Files.exists(data.resolve("rebase-merge")))) {
        throw GitDenied.unclear("a rebase of a kind that it does not know is under way");
      }
      return;
    }
    if (arguments.has("--abort")) {
      history.allow(history.current());
      tree.overwrite(original, List.of());
    } else if (!arguments.has("--quit")) {
      // Someone else may have begun it.
      String todo =
          Objects.toString(invocation.state("rebase-merge/done"), "")
              + "\n"
              + Objects.toString(invocation.state("rebase-merge/git-rebase-todo"), "");
      history.rewrite(history.current(), TodoList.commitsIn(todo));
      if (arguments.has("--skip", "--edit-todo")) {
        history.edits().drop(history.between(onto, original));
      }
      // HEAD may have been moved anywhere meanwhile, and the branch will follow it.
      history.plan().watchesRefs = true;
      step(List.of(onto, original));
    }
    history.plan().ownWork = invocation.state("rebase-merge/autostash") == null;
  }

  /** Goes on with, or backs out of, what has stopped at a conflict. */
  private void step(List<String> bases) {
    if (arguments.has("--abort", "--skip")) {
      // Changes that are not staged survive, except in a rebase.
      tree.discard(arguments.name().equals("rebase") ? tree.dirty(List.of()) : tree.staged());
    }
    String head = history.resolve("HEAD");
    if (arguments.name().equals("merge") && arguments.has("--abort") && head != null) {
      tree.changeTo(head, tree.staged());
    }
    if (arguments.has("--continue", "--skip")) {
      commitOnCurrent(bases);
    }
  }

  private void commitOnCurrent(List<String> bases) {
    history.commitOn(history.current());
    history.plan().bases = bases;
  }

  /** Whether the rebase would leave a branch alone that is already on top of its base. */
  private boolean isPlain() {
    return !arguments.has(
        "--exec",
        "--interactive",
        "--force-rebase",
        "--no-ff",
        "--autosquash",
        "--signoff",
        "--committer-date-is-author-date",
        "--reset-author-date",
        "--ignore-date");
  }

  /** Someone else's branch must keep its commits, whatever other ref holds them too. */
  private boolean isKeptElsewhere(String commit, @Nullable String branch) {
    if (branch != null && !history.made().branch(branch)) {
      return history.made().commit(commit);
    }
    return history.made().commit(commit) || isOnAnotherRef(commit, branch);
  }

  private boolean isOnAnotherRef(String commit, @Nullable String branch) {
    return invocation
        .query()
        .list("\n", List.of("for-each-ref", "--format=%(refname)", "--contains", commit))
        .stream()
        .anyMatch(ref -> !ref.equals(HistoryPlanner.HEADS + branch));
  }

  private void autostash(String setting) {
    if (arguments.has("--autostash") || invocation.config().isTrue(setting)) {
      Set<String> dirty = tree.dirty(List.of());
      tree.change(dirty);
      history.plan().ownWork = tree.othersAmong(dirty).isEmpty();
    }
  }
}
