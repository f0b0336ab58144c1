package dev.plinth.supervisor.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.journal.Changes;
import dev.plinth.supervisor.journal.Header;
import dev.plinth.supervisor.journal.History;
import dev.plinth.supervisor.journal.Journal;
import dev.plinth.supervisor.journal.JournalWriter;
import dev.plinth.supervisor.work.Assessor;
import dev.plinth.supervisor.work.Author;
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
    History history = Selection.historyOf(nest, selection.workspace());
    if (history.undone().containsAll(selection.ids())) {
      throw new PlinthException(
          selection.title() + " is undone already. `plinth diff --list` shows what is not.");
    }
    for (Header cutOff : history.unfinishedUndos()) {
      Progress progress = progressOf(history, cutOff);
      if (progress.hasBegun() && cutOff.undoes().equals(selection.ids())) {
        Changes changes = changesOf(selection, progress);
        Header header = headerFor(cutOff.id(), selection);
        return restore(nest, header, rules, new Plan(changes), progress, Set.of());
      }
      if (progress.hasBegun() && !selection.ids().contains(cutOff.id())) {
        return new Result.Waiting(cutOff.id());
      }
    }
    if (!force && !isWhole(selection)) {
      return new Result.Unfinished();
    }
    Changes changes = changesOf(selection, Progress.NONE);
    Plan plan = new Plan(changes);
    Assessor assessor = new Assessor(nest, selection.workspace());
    Map<String, String> conflicts =
        new Conflicts(plan, new Versions(selection, changes), assessor).find();
    return force || conflicts.isEmpty()
        ? restore(
            nest, headerFor(newId(), selection), rules, plan, Progress.NONE, conflicts.keySet())
        : new Result.Conflicting(conflicts);
  }

  /** What an undo that was cut off was about, if the workspace still waits for it. */
  public static Optional<Selection> interrupted(Nest nest, Path workspace) {
    History history = Selection.historyOf(nest, workspace);
    for (Header cutOff : history.unfinishedUndos()) {
      Header latest = history.journals().get(history.journals().size() - 1).header();
      if (latest.id().equals(cutOff.id()) || progressOf(history, cutOff).hasBegun()) {
        return Selection.within(history, header -> cutOff.undoes().contains(header.id()));
      }
    }
    return Optional.empty();
  }

  private static Progress progressOf(History history, Header undo) {
    return Progress.of(history.matching(header -> header.id().equals(undo.id())));
  }

  private static Changes changesOf(Selection selection, Progress progress) {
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
      Header header,
      FileRules rules,
      Plan plan,
      Progress earlier,
      Set<String> laterEdits) {
    Assessor assessor = new Assessor(nest, OsText.path(header.workspace()));
    JournalWriter writer = new JournalWriter(nest, header);
    UndoJournal journal = new UndoJournal(writer, assessor, plan.changes(), earlier);
    Author author = new Author(assessor);
    Hands hands = new Hands(header.id(), header.roots(), rules, journal, author);
    String obstacle = prepare(hands, header, laterEdits);
    if (obstacle != null) {
      writer.close(false);
      throw new PlinthException(
          "nothing was undone, because the undo could not be taken back: "
              + obstacle
              + " and try again.");
    }
    try {
      Map<String, String> problems = new Restoration(plan, hands).run();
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
      author.finish();
    }
  }

  /** Keeps the later edits that are to be overwritten. Returns why the undo cannot go ahead. */
  private static @Nullable String prepare(Hands hands, Header header, Set<String> laterEdits) {
    try {
      hands.journal().flush();
    } catch (UndoJournal.StoppedException e) {
      return e.getMessage() + ". Make room on that disk";
    }
    for (String path : laterEdits) {
      try {
        hands.keep(path);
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

  private static Header headerFor(String id, Selection selection) {
    return new Header(
        id,
        selection.header().session(),
        Instant.now(),
        "undo of " + (selection.ids().size() == 1 ? selection.header().id() : selection.title()),
        selection.header().workspace(),
        selection.roots(),
        selection.ids());
  }
}
