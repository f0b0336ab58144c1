package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import dev.plinth.supervisor.workspace.history.GitRestorer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes back what commands changed. */
public final class Undo {
  /** How an undo ended. Maps give a reason for each path. */
  public sealed interface Result {
    /** Nothing was touched, since that would overwrite later edits. */
    record Conflicting(Map<String, String> conflicts) implements Result {}

    /** Nothing was touched: without an orderly end, later edits cannot be told from its own. */
    record Unfinished() implements Result {}

    /** Nothing was touched: another undo was cut off, and has files set aside. */
    record Waiting(String undo) implements Result {}

    /** Nothing was touched: the files belong to another branch than the one checked out. */
    record OtherBranch(String why) implements Result {}

    /** Nothing was touched: HEAD cannot go back, so the files would not match it. */
    record HeadMoved(String why) implements Result {}

    /**
     * It was carried out, or in a dry run would be.
     *
     * @param id undoing this id brings the changes back
     * @param problems what is not as it was
     * @param skipped build output that stays as it is
     * @param resumed whether it finished an undo that had been cut off
     * @param git what went back in repositories, as lines that are safe to show
     * @param pushes what went to a remote, and stays there
     */
    record Done(
        String id,
        Map<String, String> problems,
        Set<String> skipped,
        boolean resumed,
        List<String> git,
        List<String> pushes)
        implements Result {}
  }

  /**
   * How to go about it.
   *
   * @param force overwrite later edits
   * @param dryRun change nothing
   */
  public record Options(boolean force, boolean dryRun) {}

  private Undo() {}

  /** Ends the journals of the workspace's servers and daemons, so that they can be undone. */
  public static void closeJournals(Nest nest, Path workspace) {
    SessionTrackers.cutAll(workspace);
    catchUp(nest, workspace);
  }

  /** Where changes are found by comparison, journals those that have not been looked for yet. */
  public static void catchUp(Nest nest, Path workspace) {
    Comparisons.of(nest, workspace).catchUp();
  }

  /**
   * Undoes the selection, or finishes an undo of it that was cut off.
   *
   * @param rules today's floor, with the selection's roots writable
   */
  public static synchronized Result perform(
      Nest nest, Selection selection, FileRules rules, Options options) {
    Comparisons comparisons = Comparisons.of(nest, selection.workspace());
    if (!options.force() && comparisons.isBusy(selection.calls())) {
      return new Result.Unfinished();
    }
    return comparisons.apart(() -> takeBack(nest, selection, rules, options));
  }

  private static Result takeBack(Nest nest, Selection selection, FileRules rules, Options options) {
    JournalHistory history = Selection.historyOf(nest, selection.workspace());
    if (selection.journals().stream().map(Journal::header).allMatch(history.undone())) {
      throw new PlinthException(
          selection.title() + " is undone already. `plinth diff --list` shows what is not.");
    }
    for (JournalHeader cutOff : history.unfinishedUndos()) {
      Progress progress = progressOf(history, cutOff);
      if (progress.hasBegun()
          && !options.dryRun()
          && cutOff.undoes().equals(selection.ids())
          && cutOff.paths().equals(selection.paths())) {
        UndoPlan plan = new UndoPlan(changesOf(selection, progress));
        return restore(
            nest,
            headerFor(cutOff.id(), selection),
            rules,
            plan,
            new GitUndo(selection),
            progress,
            Set.of());
      }
      if (progress.hasBegun() && !selection.ids().contains(cutOff.id())) {
        return new Result.Waiting(cutOff.id());
      }
    }
    if (!options.force() && !isWhole(selection)) {
      return new Result.Unfinished();
    }
    NetChanges changes = changesOf(selection, Progress.NONE);
    UndoPlan plan = new UndoPlan(changes);
    GitUndo git = new GitUndo(selection);
    DataLossCheck lossCheck = new DataLossCheck(nest, selection.workspace());
    Map<String, String> conflicts =
        new Conflicts(plan, new Versions(selection, changes), lossCheck).find();
    Result refusal = options.force() ? null : refusal(plan, git, conflicts);
    if (refusal != null) {
      return refusal;
    }
    Path lock = GitRestorer.lockAgainst(git.rollback().steps()).orElse(null);
    if (lock != null) {
      throw new PlinthException(
          "nothing was undone, because git is at work: "
              + SafeText.line(OsText.of(lock))
              + " exists. Wait for it, or remove that file if no git runs.");
    }
    return options.dryRun()
        ? new Result.Done(
            "",
            foreseen(plan, git),
            changes.skipped(),
            false,
            git.describe(),
            git.rollback().pushes())
        : restore(
            nest,
            headerFor(newId(), selection),
            rules,
            plan,
            git,
            Progress.NONE,
            conflicts.keySet());
  }

  private static @Nullable Result refusal(
      UndoPlan plan, GitUndo git, Map<String, String> conflicts) {
    String moved = git.headConflict();
    if (moved != null) {
      return new Result.HeadMoved(moved);
    }
    String mixed = git.branchConflict(plan);
    if (mixed != null) {
      return new Result.OtherBranch(mixed);
    }
    return conflicts.isEmpty() ? null : new Result.Conflicting(conflicts);
  }

  private static Map<String, String> foreseen(UndoPlan plan, GitUndo git) {
    Map<String, String> problems = git.staying();
    Stream.concat(
            plan.changes().gone().stream(),
            plan.present().stream()
                .map(PathTree.Found::value)
                .filter(entry -> entry.kept() != null && !entry.isIntact()))
        .filter(UndoPlan::isLost)
        .forEach(entry -> problems.put(entry.origin(), "it was not kept"));
    return problems;
  }

  /** What an undo that was cut off was about, if the workspace still waits for it. */
  public static Optional<Selection> interrupted(Nest nest, Path workspace) {
    JournalHistory history = Selection.historyOf(nest, workspace);
    for (JournalHeader cutOff : history.unfinishedUndos()) {
      JournalHeader latest = history.journals().get(history.journals().size() - 1).header();
      if (latest.id().equals(cutOff.id()) || progressOf(history, cutOff).hasBegun()) {
        Predicate<JournalHeader> meant = header -> cutOff.undoes().contains(header.id());
        return Selection.within(history, meant.and(history.undone().negate()), cutOff.paths());
      }
    }
    return Optional.empty();
  }

  private static Progress progressOf(JournalHistory history, JournalHeader undo) {
    return Progress.of(history.matching(header -> header.id().equals(undo.id())));
  }

  private static NetChanges changesOf(Selection selection, Progress progress) {
    return progress.applyTo(
        selection.narrow(
            selection.header().isUndo()
                ? Progress.of(selection.journals()).changes()
                : progress.changesOf(selection.withUndosOfParts())));
  }

  /** An undo's last attempt seals what the earlier ones changed. */
  private static boolean isWhole(Selection selection) {
    List<Journal> journals = selection.journals();
    return selection.header().isUndo()
        ? journals.get(journals.size() - 1).read(step -> {})
        : journals.stream().allMatch(journal -> journal.read(step -> {}));
  }

  private static Result restore(
      Nest nest,
      JournalHeader header,
      FileRules rules,
      UndoPlan plan,
      GitUndo git,
      Progress earlier,
      Set<String> laterEdits) {
    DataLossCheck lossCheck = new DataLossCheck(nest, OsText.path(header.workspace()));
    JournalWriter writer = new JournalWriter(nest, header);
    UndoJournal journal = new UndoJournal(writer, lossCheck, plan.changes(), earlier);
    MarkUpdater marks = new MarkUpdater(lossCheck);
    UndoFileWriter fileWriter =
        new UndoFileWriter(header.id(), header.roots(), rules, journal, marks);
    String obstacle = prepare(fileWriter, header, laterEdits);
    if (obstacle != null) {
      writer.close(false);
      throw new PlinthException(
          "nothing was undone, because the undo could not be taken back: "
              + obstacle
              + " and try again.");
    }
    try {
      Map<String, String> problems = new Restoration(plan, fileWriter).run();
      problems.putAll(git.carryOut(journal));
      journal.seal(OsText.path(header.workspace()));
      return new Result.Done(
          header.id(),
          problems,
          plan.changes().skipped(),
          earlier.hasBegun(),
          git.describe(),
          git.rollback().pushes());
    } catch (UndoJournal.StoppedException e) {
      // A journal that has stopped stays without its end, which marks the undo as unfinished.
      writer.close(true);
      throw new PlinthException(
          "the undo stopped part of the way: "
              + e.getMessage()
              + ". Make room on that disk, and `plinth undo` finishes it.",
          e);
    } finally {
      marks.finish();
    }
  }

  /** Keeps the later edits that are to be overwritten. Returns why the undo cannot go ahead. */
  private static @Nullable String prepare(
      UndoFileWriter fileWriter, JournalHeader header, Set<String> laterEdits) {
    try {
      fileWriter.journal().flush();
    } catch (UndoJournal.StoppedException e) {
      return e.getMessage() + ". Make room on that disk";
    }
    for (String path : laterEdits) {
      try {
        fileWriter.keep(path);
      } catch (NotKeptException e) {
        return header.show(path) + " has a later edit and " + e.getMessage() + ". Move it aside";
      } catch (IOException e) {
        // It is tried again, and reported, when its turn comes.
      }
    }
    return null;
  }

  private static String newId() {
    Instant now = Instant.now();
    long micros = TimeUnit.SECONDS.toMicros(now.getEpochSecond()) + now.getNano() / 1000;
    return "undo-" + Long.toString(micros, Character.MAX_RADIX);
  }

  private static JournalHeader headerFor(String id, Selection selection) {
    // It must follow what it undoes, even if the clock has been set back.
    List<Journal> all = selection.history().journals();
    Instant earliest = all.get(all.size() - 1).header().time().plusNanos(1);
    return new JournalHeader(
        id,
        selection.header().session(),
        Collections.max(List.of(Instant.now(), earliest)),
        "undo of "
            + (selection.calls().size() == 1 && selection.paths().isEmpty()
                ? selection.header().call()
                : selection.title()),
        selection.header().workspace(),
        selection.roots(),
        selection.ids(),
        selection.paths());
  }
}
