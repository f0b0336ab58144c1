package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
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

    /**
     * It was carried out.
     *
     * @param id undoing this id brings the changes back
     * @param problems what is not as it was
     * @param skipped build output that stays as it is
     * @param resumed whether it finished an undo that had been cut off
     */
    record Done(String id, Map<String, String> problems, Set<String> skipped, boolean resumed)
        implements Result {}
  }

  private Undo() {}

  /**
   * Undoes the selection, or finishes an undo of it that was cut off.
   *
   * @param rules today's floor, with the selection's roots writable
   * @param force overwrite later edits
   */
  public static synchronized Result perform(
      Nest nest, Selection selection, FileRules rules, boolean force) {
    JournalHistory history = Selection.historyOf(nest, selection.workspace());
    if (history.undone().containsAll(selection.ids())) {
      throw new PlinthException(
          selection.title() + " is undone already. `plinth diff --list` shows what is not.");
    }
    for (JournalHeader cutOff : history.unfinishedUndos()) {
      Progress progress = progressOf(history, cutOff);
      if (progress.hasBegun() && cutOff.undoes().equals(selection.ids())) {
        NetChanges changes = changesOf(selection, progress);
        JournalHeader header = headerFor(cutOff.id(), selection);
        return restore(nest, header, rules, new UndoPlan(changes), progress, Set.of());
      }
      if (progress.hasBegun() && !selection.ids().contains(cutOff.id())) {
        return new Result.Waiting(cutOff.id());
      }
    }
    if (!force && !isWhole(selection)) {
      return new Result.Unfinished();
    }
    NetChanges changes = changesOf(selection, Progress.NONE);
    UndoPlan plan = new UndoPlan(changes);
    DataLossCheck lossCheck = new DataLossCheck(nest, selection.workspace());
    Map<String, String> conflicts =
        new Conflicts(plan, new Versions(selection, changes), lossCheck).find();
    return force || conflicts.isEmpty()
        ? restore(
            nest, headerFor(newId(), selection), rules, plan, Progress.NONE, conflicts.keySet())
        : new Result.Conflicting(conflicts);
  }

  /** What an undo that was cut off was about, if the workspace still waits for it. */
  public static Optional<Selection> interrupted(Nest nest, Path workspace) {
    JournalHistory history = Selection.historyOf(nest, workspace);
    for (JournalHeader cutOff : history.unfinishedUndos()) {
      JournalHeader latest = history.journals().get(history.journals().size() - 1).header();
      if (latest.id().equals(cutOff.id()) || progressOf(history, cutOff).hasBegun()) {
        return Selection.within(history, header -> cutOff.undoes().contains(header.id()));
      }
    }
    return Optional.empty();
  }

  private static Progress progressOf(JournalHistory history, JournalHeader undo) {
    return Progress.of(history.matching(header -> header.id().equals(undo.id())));
  }

  private static NetChanges changesOf(Selection selection, Progress progress) {
    return progress.applyTo(
        selection.header().isUndo()
            ? Progress.of(selection.journals()).changes()
            : progress.changesOf(selection.journals()));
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
      journal.seal();
      return new Result.Done(header.id(), problems, plan.changes().skipped(), earlier.hasBegun());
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
    return new JournalHeader(
        id,
        selection.header().session(),
        Instant.now(),
        "undo of " + (selection.ids().size() == 1 ? selection.header().id() : selection.title()),
        selection.header().workspace(),
        selection.roots(),
        selection.ids());
  }
}
