package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import dev.plinth.supervisor.workspace.history.GitChange;
import dev.plinth.supervisor.workspace.history.GitRestorer;
import dev.plinth.supervisor.workspace.history.GitRollback;
import dev.plinth.supervisor.workspace.history.GitState;
import dev.plinth.supervisor.workspace.repository.Plumbing;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Git's part in an undo: what goes back, and what forbids touching the files at all. */
final class GitUndo {
  private final Selection selection;
  private final GitRollback rollback;

  GitUndo(Selection selection) {
    this.selection = selection;
    rollback =
        new GitRollback(
            selection.journals().stream()
                .filter(journal -> journal.header().isGit() || journal.header().isUndo())
                .flatMap(journal -> changesIn(journal).stream())
                .toList());
  }

  GitRollback rollback() {
    return rollback;
  }

  /** Why the workspace's files would no longer match its HEAD, or null. */
  @Nullable String headConflict() {
    return rollback.staying().entrySet().stream()
        .filter(
            stays ->
                stays.getKey().isHead()
                    && Subtrees.contains(stays.getKey().place(), selection.header().workspace()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  /** Says which file of one branch would be written over another's, or null if none would. */
  @Nullable String branchConflict(UndoPlan plan) {
    PathTree<String> touched = new PathTree<>();
    plan.changes().gone().forEach(entry -> touched.put(entry.origin(), ""));
    for (PathTree.Found<NetChanges.Entry> found : plan.present()) {
      NetChanges.Entry entry = found.value();
      FileStat now = FileStat.of(found.path());
      boolean moved = plan.changes().isDisplaced(found.path(), entry);
      if (moved || now == null || !now.isDirectory()) {
        touched.put(found.path(), "");
      }
      if (moved) {
        touched.put(entry.origin(), "");
      }
    }
    for (Map.Entry<String, String> start : headsAtStart().entrySet()) {
      String then = start.getValue();
      String now = rollback.headAfterwards(start.getKey());
      Repository repository = GitState.worktreeAt(start.getKey());
      if (now == null
          || repository == null
          || GitState.checkedOut(now).equals(GitState.checkedOut(then))) {
        continue;
      }
      for (String name : differences(repository, GitState.commitOf(then), GitState.commitOf(now))) {
        String path = start.getKey() + "/" + name;
        if (touched.nearest(path, any -> true) != null) {
          return "%s would get what it held on %s, but %s is checked out"
              .formatted(selection.header().show(path), show(then), show(now));
        }
      }
    }
    return null;
  }

  /** Takes git's steps, once the journal has them. Returns what is not as it was, by its name. */
  Map<String, String> carryOut(UndoJournal journal) {
    rollback.steps().forEach(journal::changing);
    journal.flush();
    Map<String, String> problems = staying();
    GitRestorer.apply(rollback.steps()).forEach((step, why) -> problems.put(step.label(), why));
    return problems;
  }

  Map<String, String> staying() {
    Map<String, String> problems = new TreeMap<>();
    rollback.staying().forEach((step, why) -> problems.put(step.label(), why));
    return problems;
  }

  /** The steps as lines for people. */
  List<String> describe() {
    List<String> lines = new ArrayList<>();
    for (GitChange step : rollback.steps()) {
      if (step.isHead()) {
        if (!show(step.before()).equals(show(step.after()))) {
          lines.add("HEAD goes back to " + show(step.after()));
        }
      } else if (step.name().equals(GitChange.STASH)) {
        lines.add("the stashes go back");
      } else if (step.name().startsWith("refs/")) {
        lines.add(
            step.label()
                + (step.after().isEmpty() ? " is removed" : " goes back to " + brief(step.after()))
                + (step.before().isEmpty() ? "" : " (was " + brief(step.before()) + ")"));
      } else {
        lines.add(
            step.name().startsWith(GitChange.INDEX)
                ? "the index goes back"
                : "the state of a merge or rebase goes back");
      }
    }
    return lines.stream().distinct().map(SafeText::line).toList();
  }

  /** By working tree. The call's git may have switched before its first file changed. */
  private Map<String, String> headsAtStart() {
    Map<String, String> heads = new HashMap<>();
    for (Journal journal : selection.journals()) {
      String id = journal.header().id() + JournalHeader.GIT;
      Stream.concat(
              selection.history().matching(header -> header.id().equals(id)).stream(),
              Stream.of(journal))
          .flatMap(each -> changesIn(each).stream())
          .filter(GitChange::isHead)
          .forEach(head -> heads.putIfAbsent(head.place(), head.before()));
    }
    return heads;
  }

  private static List<String> differences(Repository repository, String one, String other) {
    if (one.equals(other)) {
      return List.of();
    }
    String names =
        one.isEmpty() || other.isEmpty()
            ? Plumbing.read(repository, "ls-tree", "-r", "--name-only", "-z", one + other)
            : Plumbing.read(
                repository,
                "diff-tree",
                "-r",
                "--name-only",
                "--no-renames",
                "-z",
                one,
                other,
                "--");
    return names.isEmpty() ? List.of() : List.of(names.split("\0"));
  }

  private static List<GitChange> changesIn(Journal journal) {
    List<GitChange> changes = new ArrayList<>();
    journal.read(
        step -> {
          if (step instanceof JournalStep.Git git) {
            changes.add(git.change());
          }
        });
    return changes;
  }

  private static String show(String head) {
    String name = GitState.checkedOut(head);
    return SafeText.line(
        name.startsWith("refs/") ? name.replaceFirst("^refs/heads/", "") : brief(name));
  }

  private static String brief(String id) {
    return id.substring(0, Math.min(id.length(), 12));
  }
}
