package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.features.undo.Selection;
import dev.plinth.supervisor.features.undo.Undo;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.ledger.Ledger;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code plinth undo}. */
@Command(
    name = "undo",
    description = {
      "Take back what a command or a session changed.",
      "Restores content, modes, links, deletions and renames. Commits stay as they are."
    },
    footer = {
      "%nExamples:",
      "  plinth undo                 the latest command; repeat it to go further back",
      "  plinth undo --session ID    a whole session",
      "  plinth undo undo-ID         bring back what that undo took away",
      "%nExit status: 0 done, 1 refused, incomplete or nothing to undo."
    })
public final class UndoCommand extends Subcommand {
  private static final int NOT_DONE = 1;
  private static final int MAX_LISTED = 20;

  @Mixin private final RecordedChanges changes = new RecordedChanges();

  @Option(names = "--force", description = "Also overwrite later edits. They are kept in turn.")
  private boolean force;

  @Override
  protected int run() {
    Selection selection =
        changes
            .interrupted(nest(), invocation())
            .or(() -> changes.select(nest(), distribution(), invocation()))
            .orElse(null);
    if (selection == null) {
      List<JournalHeader> evicted = changes.evicted(nest(), invocation());
      warn(
          evicted.isEmpty()
              ? "nothing to undo in " + changes.scope(invocation()) + "."
              : RecordedChanges.describeEvicted(evicted));
      return NOT_DONE;
    }
    FileRules rules = changes.rules(nest(), distribution(), invocation(), selection);
    Undo.Result result = Undo.perform(nest(), selection, rules, force);
    if (result instanceof Undo.Result.Done done) {
      record(selection, done);
      return report(selection, done);
    }
    if (result instanceof Undo.Result.Conflicting refused) {
      list(selection.header(), refused.conflicts(), " ");
      warn("nothing was undone. --force overwrites these later edits, and can itself be undone.");
    } else if (result instanceof Undo.Result.Waiting waiting) {
      warn(
          waiting.undo()
              + " was cut off, so nothing else was undone. `plinth undo` in "
              + SafeText.line(selection.header().workspace())
              + " finishes it.");
    } else {
      warn(
          selection.title()
              + " is still running or was cut off, so later edits cannot be told from its own."
              + " Nothing was undone. --force goes ahead, and can itself be undone.");
    }
    return NOT_DONE;
  }

  private void record(Selection selection, Undo.Result.Done done) {
    Json fields =
        new Json()
            .put("undoes", selection.ids())
            .put("forced", force)
            .put("complete", isComplete(selection, done));
    try {
      new Ledger(nest())
          .append("undo", selection.header().session(), done.id(), fields, Secrets::mask);
    } catch (PlinthException e) {
      warn("the undo is done, but is not in the ledger: " + e.getMessage());
    }
  }

  private int report(Selection selection, Undo.Result.Done done) {
    Map<String, String> skipped = new TreeMap<>();
    done.skipped().forEach(path -> skipped.put(path, "build output is not kept"));
    list(selection.header(), skipped, " stays as it is: ");
    list(selection.header(), done.problems(), " is not as it was: ");
    if (!selection.evicted().isEmpty()) {
      warn(RecordedChanges.describeEvicted(selection.evicted()));
    }
    if (done.resumed()) {
      println("Finished " + done.id() + ", which had been cut off.");
    }
    println((isComplete(selection, done) ? "Undid " : "Partly undid ") + selection.title());
    println("To take this back: plinth undo " + done.id());
    if (!done.problems().isEmpty()) {
      // It counts as undone, so simply repeating the undo would reach the command before it.
      println("To try again once the cause is gone, take it back first and then repeat the undo.");
    }
    return isComplete(selection, done) ? 0 : NOT_DONE;
  }

  private static boolean isComplete(Selection selection, Undo.Result.Done done) {
    return done.problems().isEmpty() && selection.evicted().isEmpty();
  }

  private void list(JournalHeader header, Map<String, String> reasons, String joint) {
    reasons.entrySet().stream()
        .limit(MAX_LISTED)
        .forEach(one -> warn(header.show(one.getKey()) + joint + SafeText.line(one.getValue())));
    if (reasons.size() > MAX_LISTED) {
      warn("... and " + (reasons.size() - MAX_LISTED) + " more");
    }
  }
}
