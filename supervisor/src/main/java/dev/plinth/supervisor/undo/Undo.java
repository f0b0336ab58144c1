package dev.plinth.supervisor.undo;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.journal.Changes;
import dev.plinth.supervisor.journal.Header;
import dev.plinth.supervisor.journal.JournalWriter;
import dev.plinth.supervisor.journal.Step;
import dev.plinth.supervisor.work.Assessor;
import dev.plinth.supervisor.work.Author;
import dev.plinth.supervisor.work.Stamp;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Takes back what commands changed. */
public final class Undo {
  /** How an undo ended. Maps give a reason for each path. */
  public sealed interface Result {
    /** Nothing was touched, since that would overwrite later edits. */
    record Conflicting(Map<String, String> conflicts) implements Result {}

    /** Nothing was touched: without an orderly end, later edits cannot be told from its own. */
    record Unfinished() implements Result {}

    /**
     * It was carried out.
     *
     * @param id undoing this id brings the changes back
     * @param problems what is not as it was
     * @param skipped build output that stays as it is
     * @param unkept what it overwrote and could not keep in turn
     */
    record Done(
        String id, Map<String, String> problems, Set<String> skipped, Map<String, String> unkept)
        implements Result {}
  }

  private Undo() {}

  /**
   * Undoes the selection.
   *
   * @param rules today's floor, with the selection's roots writable
   * @param force overwrite later edits
   */
  public static synchronized Result perform(
      Nest nest, Selection selection, FileRules rules, boolean force) {
    if (Selection.historyOf(nest, selection.workspace()).undone().containsAll(selection.ids())) {
      throw new PlinthException(
          selection.title() + " is undone already. `plinth diff --list` shows what is not.");
    }
    Changes changes = Changes.of(selection.journals());
    Plan plan = new Plan(changes);
    Assessor assessor = new Assessor(nest, selection.workspace());
    if (!force && !changes.isWhole()) {
      return new Result.Unfinished();
    }
    Map<String, String> conflicts =
        new Conflicts(plan, new Versions(selection, changes), assessor).find();
    return force || conflicts.isEmpty()
        ? restore(nest, selection, rules, plan, conflicts.keySet())
        : new Result.Conflicting(conflicts);
  }

  private static Result restore(
      Nest nest, Selection selection, FileRules rules, Plan plan, Set<String> laterEdits) {
    Assessor assessor = new Assessor(nest, selection.workspace());
    Header header = headerFor(selection);
    JournalWriter writer = new JournalWriter(nest, header);
    Map<String, String> unkept = new TreeMap<>();
    Recording recording =
        new Recording(writer, assessor, lost -> unkept.put(lost.path(), lost.loss()));
    Author author = new Author(assessor);
    Restoration restoration =
        new Restoration(plan, new Hands(selection.roots(), rules, recording, author));
    try {
      writer.flush();
      restoration.prepare(laterEdits);
      String obstacle =
          laterEdits.stream()
              .filter(unkept::containsKey)
              .findFirst()
              .map(
                  path ->
                      header.show(path)
                          + " cannot be kept, as "
                          + unkept.get(path)
                          + ". Move it aside")
              .orElse(
                  writer.failure() == null ? null : writer.failure() + ". Make room on that disk");
      if (obstacle != null) {
        writer.close(false);
        throw new PlinthException(
            "nothing was undone, because the undo could not be taken back: "
                + obstacle
                + " and try again.");
      }
      Map<String, String> problems = restoration.run();
      recording.seal(path -> Step.Sealed.of(path, Stamp.of(path)), true);
      return new Result.Done(header.id(), problems, plan.changes().skipped(), unkept);
    } finally {
      author.finish();
    }
  }

  private static Header headerFor(Selection selection) {
    Instant now = Instant.now();
    long micros = TimeUnit.SECONDS.toMicros(now.getEpochSecond()) + now.getNano() / 1000;
    return new Header(
        "undo-" + Long.toString(micros, Character.MAX_RADIX),
        selection.header().session(),
        now,
        "undo of " + (selection.ids().size() == 1 ? selection.header().id() : selection.title()),
        selection.header().workspace(),
        selection.roots(),
        selection.ids());
  }
}
