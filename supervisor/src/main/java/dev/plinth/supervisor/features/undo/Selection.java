package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The journals that a diff or an undo is about, oldest first and never none.
 *
 * @param history all journals of their workspace
 * @param evicted the journals that would belong to it, had the store not dropped them
 */
public record Selection(
    JournalHistory history, List<Journal> journals, List<JournalHeader> evicted) {

  /** A workspace's history, once every ended command has been sealed. */
  public static JournalHistory historyOf(Nest nest, Path workspace) {
    PendingJournals.pending().join();
    return JournalHistory.of(nest, workspace);
  }

  /** The workspace's latest command that changed files and is not undone. */
  public static Optional<Selection> latest(Nest nest, Path workspace) {
    JournalHistory history = historyOf(nest, workspace);
    Set<String> undone = history.undone();
    return history
        .matching(header -> !header.isUndo() && !header.isGit() && !undone.contains(header.id()))
        .stream()
        .reduce((earlier, later) -> later)
        .flatMap(last -> within(history, header -> header.id().equals(last.header().id())));
  }

  /** One call or one undo, in whichever workspace it was. */
  public static Optional<Selection> call(Nest nest, String id) {
    PendingJournals.pending().join();
    Predicate<JournalHeader> named = header -> header.id().equals(id);
    return within(JournalHistory.holding(nest, named), named);
  }

  /** A session's commands that are not undone. */
  public static Optional<Selection> session(Nest nest, String id) {
    PendingJournals.pending().join();
    Predicate<JournalHeader> member =
        header -> !header.isUndo() && !header.isGit() && header.session().equals(id);
    JournalHistory history = JournalHistory.holding(nest, member);
    Set<String> undone = history.undone();
    return within(history, member.and(header -> !undone.contains(header.id())));
  }

  static Optional<Selection> within(JournalHistory history, Predicate<JournalHeader> test) {
    List<Journal> journals = history.matching(test);
    List<JournalHeader> evicted = history.evicted().stream().filter(test).toList();
    return journals.isEmpty()
        ? Optional.empty()
        : Optional.of(new Selection(history, journals, evicted));
  }

  public JournalHeader header() {
    return journals.get(0).header();
  }

  public Path workspace() {
    return OsText.path(header().workspace());
  }

  public List<String> ids() {
    return journals.stream().map(journal -> journal.header().id()).distinct().toList();
  }

  /** Every place where the commands could write. */
  public List<String> roots() {
    return journals.stream().flatMap(one -> one.header().roots().stream()).distinct().toList();
  }

  /** What it is, in a few words that are safe to show. */
  public String title() {
    return SafeText.line(
        ids().size() == 1
            ? header().id() + " (" + header().subject() + ")"
            : ids().size() + " commands of session " + header().session());
  }
}
