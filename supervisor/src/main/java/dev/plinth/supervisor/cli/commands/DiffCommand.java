package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.features.undo.ChangeReport;
import dev.plinth.supervisor.features.undo.GitPatch;
import dev.plinth.supervisor.features.undo.Selection;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth diff}. */
@Command(
    name = "diff",
    description = "Show what a command or a session changed.",
    footer = {
      "%nExamples:",
      "  plinth diff                 the latest command that changed files",
      "  plinth diff --list          everything recorded in this workspace",
      "  plinth diff --session ID    a whole session",
      "  plinth diff --patch > x     the same as a patch"
    })
public final class DiffCommand extends Subcommand {
  private static final int INCOMPLETE = 1;

  @Mixin private final RecordedChanges changes = new RecordedChanges();

  @Parameters(arity = "0..1", paramLabel = "ID", description = RecordedChanges.ID)
  private @Nullable String id;

  @Option(names = "--patch", description = "Print a patch that `git apply` accepts.")
  private boolean patch;

  @Option(names = "--list", description = "List the workspace's recorded commands, with their ids.")
  private boolean list;

  @Option(names = "--stat", description = "Name the files, without their content.")
  private boolean namesOnly;

  @Option(names = "--color", description = "Use colour also when not writing to a terminal.")
  private boolean colour;

  @Override
  protected int run() {
    supervisor().sessions().forEach(session -> session.fileTools().settle());
    if (patch && (list || namesOnly || colour)) {
      return fail("--patch cannot be combined with --list, --stat or --color.");
    }
    if (list) {
      list();
      return 0;
    }
    Selection selection =
        changes
            .select(nest(), distribution(), invocation(), id, Selection.Extent.FILES)
            .orElse(null);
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
    if (patch) {
      return patch(selection, rules);
    }
    println(palette.paint(Palette.Ink.YELLOW, "Changes by " + selection.title()));
    new ChangeReport(nest(), selection, rules, palette).write(!namesOnly, this::println);
    return 0;
  }

  private int patch(Selection selection, FileRules rules) {
    Consumer<String> lines =
        invocation().isTerminal(StandardStream.OUT)
            ? line -> println(SafeText.line(line))
            : this::println;
    Map<String, String> missing = new GitPatch(nest(), selection, rules).write(lines);
    missing.forEach(
        (path, why) ->
            warn(selection.header().show(path) + " is not in the patch: " + SafeText.line(why)));
    return missing.isEmpty() && selection.evicted().isEmpty() ? 0 : INCOMPLETE;
  }

  private void list() {
    JournalHistory history = changes.history(nest(), invocation());
    Set<String> standing =
        history.matching(history.undone().negate()).stream()
            .map(journal -> journal.header().id())
            .collect(Collectors.toSet());
    Set<String> ids =
        history.journals().stream()
            .map(journal -> journal.header().id())
            .collect(Collectors.toSet());
    Set<String> listed = new HashSet<>();
    for (Journal journal : history.journals()) {
      JournalHeader header = journal.header();
      if (changes.session().map(header.session()::equals).orElse(true)
          && !(header.isGit() && ids.contains(header.call()))
          && listed.add(header.id())) {
        println(
            SafeText.line(
                String.format(
                    "%s  %s  session %s  %s%s",
                    header.call(),
                    header.time().truncatedTo(ChronoUnit.SECONDS),
                    header.session(),
                    !standing.contains(header.id())
                        ? "(undone) "
                        : header.isGit() ? "(git only) " : "",
                    header.subject())));
      }
    }
  }
}
