package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.history.GitChange;
import dev.plinth.supervisor.workspace.history.GitRecorder;
import dev.plinth.supervisor.workspace.history.GitState;
import dev.plinth.supervisor.workspace.repository.Plumbing;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Journals what one call's git commands do to repositories, and tells the ledger. */
final class GitRecording implements GitRecorder {
  private static final int MAX_LISTED_COMMITS = 50;

  private final Nest nest;
  private final AdmittedCall call;
  private final @Nullable ChangeTracker tracker;
  private final boolean undoable;
  private final ChangeWatcher report;
  private final BiConsumer<String, Json> ledger;

  /** How each repository stood when last seen, while git runs in it. Hooks make runs nest. */
  private final Map<Path, GitState> seen = new HashMap<>();

  /** Without a tracker, git's changes to working files are found by comparison, or not at all. */
  GitRecording(
      Nest nest,
      AdmittedCall call,
      @Nullable ChangeTracker tracker,
      ChangeWatcher report,
      BiConsumer<String, Json> ledger) {
    this.nest = nest;
    this.call = call;
    this.tracker = tracker;
    undoable = !call.readOnly() && call.guarantees().recordsChanges();
    this.report = report;
    this.ledger = ledger;
  }

  @Override
  public ChangeWatcher apply(Boolean own) {
    ChangeWatcher keeping = tracker == null ? new ChangeWatcher() {} : tracker.watcher(own, false);
    return new ChangeWatcher() {
      @Override
      public Review review(FileChange change) {
        return keeping.review(change);
      }

      @Override
      public void before(FileChange change) {
        keeping.before(change);
        report.before(change);
      }

      @Override
      public void after(FileChange change) {
        keeping.after(change);
        report.after(change);
      }
    };
  }

  @Override
  public synchronized Run begin(Repository repository) {
    Path key = repository.gitDirectory();
    boolean outermost = !seen.containsKey(key);
    try {
      if (outermost) {
        seen.put(key, GitState.of(repository, undoable));
      }
    } catch (PlinthException e) {
      tell(String.valueOf(e.getMessage()));
      return mayHaveMoved -> {};
    }
    return mayHaveMoved -> end(repository, outermost, mayHaveMoved);
  }

  @Override
  public void pushed(Repository repository, String remote, String ref, String id) {
    String name = Secrets.mask(remote, call.callerEnvironment());
    journal(
        List.of(
            new GitChange(
                OsText.of(repository.commonDirectory()),
                GitChange.PUSH + ref + " to " + name,
                "",
                id)));
    ledger.accept(
        "push",
        about(repository, ref).put("remote", name).put("new", id.matches("0+") ? null : id));
  }

  private synchronized void end(
      Repository repository, boolean outermost, Predicate<String> mayHaveMoved) {
    Path key = repository.gitDirectory();
    try {
      GitState before = seen.get(key);
      GitState now = GitState.of(repository, undoable);
      if (before == null) {
        return;
      }
      List<GitChange> changes = now.since(before);
      // What an inner run leaves out may be the doing of the run around it.
      changes.removeIf(change -> change.isBranch() && !mayHaveMoved.test(change.name()));
      if (!outermost) {
        seen.put(key, before.with(changes));
      }
      if (changes.stream().noneMatch(GitChange::isHead)
          && changes.stream().anyMatch(change -> change.name().startsWith(GitChange.INDEX))) {
        // An index makes sense only with its commit.
        changes.add(
            new GitChange(OsText.of(repository.root()), GitChange.HEAD, now.head(), now.head()));
      }
      journal(changes);
      changes.forEach(change -> log(repository, change, before));
    } catch (PlinthException e) {
      tell(String.valueOf(e.getMessage()));
    } finally {
      if (outermost) {
        seen.remove(key);
      }
    }
  }

  private void journal(List<GitChange> changes) {
    if (undoable && !changes.isEmpty()) {
      JournalWriter writer =
          new JournalWriter(
              nest, RecordingSegment.headerOf(call, call.callId() + JournalHeader.GIT));
      changes.forEach(change -> writer.append(new JournalStep.Git(change)));
      writer.close(true);
      String failure = writer.failure();
      if (failure != null) {
        tell(failure);
      }
    }
  }

  private void log(Repository repository, GitChange change, GitState before) {
    String old = change.before();
    String now = change.after();
    if (change.isHead()) {
      old = GitState.checkedOut(old);
      now = GitState.checkedOut(now);
    } else if (change.name().equals(GitChange.STASH)) {
      old = old.split(" ", 2)[0];
      now = now.split(" ", 2)[0];
    } else if (!change.name().startsWith("refs/")) {
      return;
    }
    if (!old.equals(now)) {
      ledger.accept(
          "git",
          about(repository, change.name())
              .put("old", old.isEmpty() ? null : old)
              .put("new", now.isEmpty() ? null : now)
              .put(
                  "commits",
                  change.isBranch() && !now.isEmpty()
                      ? newCommits(repository, change, before)
                      : null));
    }
  }

  /** Oldest first: the commits that no other branch has. */
  private static List<String> newCommits(Repository repository, GitChange branch, GitState before) {
    List<String> listing =
        new ArrayList<>(
            List.of(
                "rev-list",
                "--reverse",
                "--format=%h %s",
                "--max-count=" + MAX_LISTED_COMMITS,
                branch.after(),
                "--not",
                "--remotes"));
    listing.addAll(List.of("--exclude=" + branch.shortName(), "--branches"));
    Stream.of(branch.before(), GitState.commitOf(before.head()))
        .filter(id -> !id.isEmpty())
        .forEach(listing::add);
    listing.add("--");
    return Plumbing.read(repository, listing.toArray(String[]::new))
        .lines()
        .filter(line -> !line.startsWith("commit "))
        .toList();
  }

  private static Json about(Repository repository, String ref) {
    return new Json().put("repository", OsText.of(repository.root())).put("ref", ref);
  }

  private void tell(String why) {
    if (undoable) {
      call.channel().hint("undo cannot take back what git does here: " + SafeText.line(why));
    }
  }
}
