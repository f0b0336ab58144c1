package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.features.undo.ChangeReport;
import dev.plinth.supervisor.features.undo.Selection;
import dev.plinth.supervisor.features.undo.Undo;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.ledger.Ledger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth undo}. */
@Command(
    name = "undo",
    description = {
      "Take back what a command or a session changed.",
      "Restores content, modes, links, deletions and renames. With --git, also HEAD, the index, branches, tags and stashes."
    },
    footer = {
      "%nExamples:",
      "  plinth undo                 the latest command; repeat it to go further back",
      "  plinth undo --session ID    a whole session",
      "  plinth undo --session ID --git    with its commits and branches",
      "  plinth undo -- src/a.c      the latest change to one file",
      "  plinth undo undo-ID         bring back what that undo took away",
      "%nExit status: 0 done, 1 refused, incomplete or nothing to undo."
    })
public final class UndoCommand extends Subcommand {
  private static final int NOT_DONE = 1;
  private static final int MAX_LISTED = 20;

  @Mixin private final RecordedChanges changes = new RecordedChanges();

  @Option(names = "--force", description = "Also overwrite later edits. They are kept in turn.")
  private boolean force;

  @Option(
      names = "--git",
      description = "Also put back HEAD, the index, branches, tags and stashes.")
  private boolean git;

  @Option(names = "--dry-run", description = "Say what would be undone, and change nothing.")
  private boolean dryRun;

  @Parameters(
      paramLabel = "[ID] [-- PATH...]",
      hideParamSyntax = true,
      description = {RecordedChanges.ID, "After --, the only files and folders to put back."})
  private List<String> operands = new ArrayList<>();

  @Override
  protected int run() {
    supervisor().sessions().forEach(session -> session.fileTools().settle());
    List<String> words = invocation().arguments();
    int pathCount = words.contains("--") ? words.size() - words.indexOf("--") - 1 : 0;
    List<String> ids = operands.subList(0, operands.size() - pathCount);
    List<String> names = operands.subList(ids.size(), operands.size());
    if (ids.size() > 1) {
      return fail("give one id at most. Paths come after --.");
    }
    // A script's empty variable must not turn an undo of some paths into one of all.
    if (names.contains("") || (words.contains("--") && names.isEmpty())) {
      return fail("a path is missing after --.");
    }
    if (git && !names.isEmpty()) {
      return fail("--git puts back whole commands, so it takes no paths.");
    }
    String id = ids.isEmpty() ? null : ids.get(0);
    Selection.Extent extent = new Selection.Extent(git, names.stream().map(this::pathOf).toList());
    Supplier<Optional<Selection>> choice =
        () ->
            (id == null ? changes.interrupted(nest(), invocation()) : Optional.<Selection>empty())
                .filter(cutOff -> names.isEmpty() || cutOff.paths().equals(extent.paths()))
                .or(() -> changes.select(nest(), distribution(), invocation(), id, extent));
    Selection selection =
        choice
            .get()
            .flatMap(
                found -> {
                  // Closing a journal can drop it or complete it.
                  Undo.closeJournals(nest(), found.workspace());
                  return choice.get();
                })
            .orElse(null);
    if (!names.isEmpty() && (selection == null || !selection.touchesPaths())) {
      warn("no change stands recorded for " + SafeText.line(String.join(", ", names)) + ".");
      return NOT_DONE;
    }
    if (selection == null) {
      List<JournalHeader> evicted = changes.evicted(nest(), invocation());
      warn(
          evicted.isEmpty()
              ? "nothing to undo in "
                  + changes.scope(invocation())
                  + (git ? "." : ". For commits and branches, add --git.")
              : RecordedChanges.describeEvicted(evicted));
      return NOT_DONE;
    }
    FileRules rules = changes.rules(nest(), distribution(), invocation(), selection);
    Undo.Result result = Undo.perform(nest(), selection, rules, new Undo.Options(force, dryRun));
    if (result instanceof Undo.Result.Done done) {
      if (dryRun) {
        return preview(selection, rules, done);
      }
      record(selection, done);
      return report(selection, done);
    }
    if (result instanceof Undo.Result.Conflicting refused) {
      list(selection.header(), refused.conflicts(), " ");
      warn("nothing was undone. --force overwrites these later edits, and can itself be undone.");
    } else if (result instanceof Undo.Result.OtherBranch other) {
      warn(
          other.why()
              + ". Nothing was undone. "
              + (git
                  ? "Switch back first."
                  : "If the commands switched branches, add --git. Otherwise switch back first."));
    } else if (result instanceof Undo.Result.HeadMoved moved) {
      warn(
          "HEAD cannot go back, since "
              + SafeText.line(moved.why())
              + ". Nothing was undone. --force leaves HEAD, the index and that branch, and undoes the rest.");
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

  /** The folders are resolved as they are in journals. A last link is itself the file meant. */
  private String pathOf(String name) {
    Path path = invocation().resolve(name).normalize();
    Path folder = path.getParent();
    return OsText.of(
        folder == null ? path : LinkResolver.resolve(folder).resolve(path.getFileName()));
  }

  private int preview(Selection selection, FileRules rules, Undo.Result.Done done) {
    println("Would undo " + selection.title());
    new ChangeReport(nest(), selection, rules, Palette.PLAIN)
        .write(false, line -> println("  " + line));
    done.git().forEach(line -> println("  " + line));
    list(selection.header(), done.problems(), " would not be as it was: ");
    tellOfTheRest(selection, done);
    return isComplete(selection, done) ? 0 : NOT_DONE;
  }

  private void tellOfTheRest(Selection selection, Undo.Result.Done done) {
    done.pushes()
        .forEach(
            push ->
                warn(
                    "pushed, and so cannot be recalled: "
                        + SafeText.line(push.replaceFirst("^refs/heads/", ""))));
    if (!selection.evicted().isEmpty()) {
      warn(RecordedChanges.describeEvicted(selection.evicted()));
    }
  }

  private void record(Selection selection, Undo.Result.Done done) {
    Json fields =
        new Json()
            .put("undoes", selection.calls())
            .put("git", selection.journals().stream().anyMatch(journal -> journal.header().isGit()))
            .put("paths", selection.paths().isEmpty() ? null : selection.paths())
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
    tellOfTheRest(selection, done);
    if (done.resumed()) {
      println("Finished " + done.id() + ", which had been cut off.");
    }
    println((isComplete(selection, done) ? "Undid " : "Partly undid ") + selection.title());
    done.git().forEach(line -> println("  " + line));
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
