package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The journals that a diff or an undo is about, oldest first and never none.
 *
 * @param history all journals of their workspace
 * @param evicted the journals that would belong to it, had the store not dropped them
 * @param paths the only paths that are meant; none for all
 */
public record Selection(
    JournalHistory history,
    List<Journal> journals,
    List<JournalHeader> evicted,
    List<String> paths) {

  /**
   * Which of the commands' changes are meant.
   *
   * @param git also those to refs, the index and stashes
   * @param paths absolute; none for all
   */
  public record Extent(boolean git, List<String> paths) {
    public static final Extent FILES = new Extent(false, List.of());

    boolean takes(JournalHeader header) {
      return git || !header.isGit();
    }
  }

  /** A workspace's history, once every ended command has been sealed. */
  public static JournalHistory historyOf(Nest nest, Path workspace) {
    PendingJournals.pending().join();
    return JournalHistory.of(nest, workspace);
  }

  /** The workspace's latest command that made such a change and is not undone. */
  public static Optional<Selection> latest(Nest nest, Path workspace, Extent extent) {
    JournalHistory history = historyOf(nest, workspace);
    Predicate<JournalHeader> standing = history.undone().negate().and(extent::takes);
    List<Journal> candidates =
        history.matching(standing.and(header -> !header.isUndo() && header.isOfCommand()));
    for (int i = candidates.size() - 1; i >= 0; i--) {
      String call = candidates.get(i).header().call();
      Optional<Selection> found =
          within(history, standing.and(header -> header.call().equals(call)), extent.paths())
              .filter(one -> extent.paths().isEmpty() || one.touchesPaths());
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** One call or one undo, in whichever workspace it was: what is not undone, or else all of it. */
  public static Optional<Selection> call(Nest nest, String id, Extent extent) {
    PendingJournals.pending().join();
    Predicate<JournalHeader> named = header -> header.call().equals(id) && extent.takes(header);
    JournalHistory history = JournalHistory.holding(nest, named);
    return within(history, named.and(history.undone().negate()), extent.paths())
        .or(() -> within(history, named, extent.paths()));
  }

  /** A session's commands that are not undone. */
  public static Optional<Selection> session(Nest nest, String id, Extent extent) {
    PendingJournals.pending().join();
    Predicate<JournalHeader> member =
        header -> !header.isUndo() && header.isOfCommand() && header.session().equals(id);
    JournalHistory history = JournalHistory.holding(nest, member);
    return within(
        history, member.and(extent::takes).and(history.undone().negate()), extent.paths());
  }

  static Optional<Selection> within(
      JournalHistory history, Predicate<JournalHeader> test, List<String> paths) {
    List<Journal> journals = history.matching(test);
    List<JournalHeader> evicted = history.evicted().stream().filter(test).toList();
    return journals.isEmpty()
        ? Optional.empty()
        : Optional.of(new Selection(history, journals, evicted, paths));
  }

  public JournalHeader header() {
    return journals.get(0).header();
  }

  public Path workspace() {
    return OsText.path(header().workspace());
  }

  /** The journals' own ids. */
  public List<String> ids() {
    return journals.stream().map(journal -> journal.header().id()).distinct().toList();
  }

  /** The ids that people see. */
  public List<String> calls() {
    return journals.stream().map(journal -> journal.header().call()).distinct().toList();
  }

  /** Every place where the commands could write. */
  public List<String> roots() {
    return journals.stream().flatMap(one -> one.header().roots().stream()).distinct().toList();
  }

  /** What it is, in a few words that are safe to show. */
  public String title() {
    String whole =
        calls().size() == 1
            ? header().call() + " (" + header().subject() + ")"
            : calls().size() + " commands of session " + header().session();
    return SafeText.line(whole)
        + (paths.isEmpty()
            ? ""
            : paths.stream().map(header()::show).collect(Collectors.joining(", ", " for ", "")));
  }

  /** Whether the commands changed anything at the paths that has not been taken back. */
  public boolean touchesPaths() {
    List<Journal> parts = undosOfParts();
    if (paths.stream()
        .allMatch(
            path ->
                parts.stream()
                    .anyMatch(undo -> Subtrees.anyContains(undo.header().paths(), path)))) {
      return false;
    }
    NetChanges changes = NetChanges.of(journals);
    return changes.narrowTo(paths) != null
        || !changes.gone().isEmpty()
        || !new UndoPlan(changes).present().isEmpty();
  }

  /** The journals, and among them those of the undos that took back some of their paths. */
  List<Journal> withUndosOfParts() {
    return Stream.concat(journals.stream(), undosOfParts().stream())
        .sorted(Comparator.comparing(journal -> journal.header().time()))
        .toList();
  }

  /** Leaves only the paths that are meant, and returns the changes. */
  NetChanges narrow(NetChanges changes) {
    String folder = changes.narrowTo(paths);
    if (folder != null) {
      throw new PlinthException(
          "the folder "
              + header().show(folder)
              + " was renamed, so what lies in it cannot go back alone. Name that folder instead.");
    }
    return changes;
  }

  private List<Journal> undosOfParts() {
    List<String> ids = ids();
    List<Journal> undos =
        history.matching(header -> !header.paths().isEmpty() && ids.containsAll(header.undoes()));
    if (undos.isEmpty()) {
      return undos;
    }
    Predicate<JournalHeader> undone = history.undone();
    List<String> unfinished = history.unfinishedUndos().stream().map(JournalHeader::id).toList();
    return undos.stream()
        .filter(undo -> !undone.test(undo.header()) && !unfinished.contains(undo.header().id()))
        .toList();
  }
}
