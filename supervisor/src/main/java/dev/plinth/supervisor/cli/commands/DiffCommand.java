package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.features.undo.ChangeReport;
import dev.plinth.supervisor.features.undo.Selection;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code plinth diff}. */
@Command(
    name = "diff",
    description = "Show what a command or a session changed.",
    footer = {
      "%nExamples:",
      "  plinth diff                 the latest command that changed files",
      "  plinth diff --list          everything recorded in this workspace",
      "  plinth diff --session ID    a whole session"
    })
public final class DiffCommand extends Subcommand {
  @Mixin private final RecordedChanges changes = new RecordedChanges();

  @Option(names = "--list", description = "List the workspace's recorded commands, with their ids.")
  private boolean list;

  @Option(names = "--stat", description = "Name the files, without their content.")
  private boolean namesOnly;

  @Option(names = "--color", description = "Use colour also when not writing to a terminal.")
  private boolean colour;

  @Override
  protected int run() {
    if (list) {
      list();
      return 0;
    }
    Selection selection = changes.select(nest(), distribution(), invocation()).orElse(null);
    if (selection == null) {
      List<JournalHeader> evicted = changes.evicted(nest(), invocation());
      warn(
          evicted.isEmpty()
              ? "no changes stand recorded for " + changes.scope(invocation()) + "."
              : RecordedChanges.describeEvicted(evicted));
      return 0;
    }
    if (!selection.evicted().isEmpty()) {
      warn(RecordedChanges.describeEvicted(selection.evicted()));
    }
    Palette palette =
        colour || invocation().usesColour(StandardStream.OUT) ? Palette.ANSI : Palette.PLAIN;
    FileRules rules = changes.rules(nest(), distribution(), invocation(), selection);
    println(palette.paint(Palette.Ink.YELLOW, "Changes by " + selection.title()));
    new ChangeReport(nest(), selection, rules, palette).write(!namesOnly, this::println);
    return 0;
  }

  private void list() {
    JournalHistory history = changes.history(nest(), invocation());
    Set<String> undone = history.undone();
    Set<String> listed = new HashSet<>();
    for (Journal journal : history.journals()) {
      JournalHeader header = journal.header();
      if (changes.session().map(header.session()::equals).orElse(true)
          && !header.isGit()
          && listed.add(header.id())) {
        println(
            SafeText.line(
                String.format(
                    "%s  %s  session %s  %s%s",
                    header.id(),
                    header.time().truncatedTo(ChronoUnit.SECONDS),
                    header.session(),
                    undone.contains(header.id()) ? "(undone) " : "",
                    header.subject())));
      }
    }
  }
}
