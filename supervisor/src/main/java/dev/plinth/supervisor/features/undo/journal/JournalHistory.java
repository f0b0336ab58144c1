package dev.plinth.supervisor.features.undo.journal;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.WorkspaceData;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The journals of one workspace, oldest first.
 *
 * @param evicted the headers of the latest journals that the store has dropped
 */
public record JournalHistory(List<Journal> journals, List<JournalHeader> evicted) {

  public static JournalHistory of(Nest nest, Path workspace) {
    Path directory = WorkspaceData.directory(nest, workspace);
    Predicate<JournalHeader> here = header -> header.workspace().equals(OsText.of(workspace));
    return new JournalHistory(
        read(directory, JournalFormat.SUFFIX).stream()
            .filter(one -> here.test(one.header()))
            .toList(),
        read(directory, Retention.EVICTED).stream().map(Journal::header).filter(here).toList());
  }

  /** The history of whichever workspace last had such a journal. Empty if none has. */
  public static JournalHistory holding(Nest nest, Predicate<JournalHeader> test) {
    return Retention.list(WorkspaceData.store(nest)).stream()
        .flatMap(
            directory ->
                Stream.of(JournalFormat.SUFFIX, Retention.EVICTED)
                    .flatMap(suffix -> read(directory, suffix).stream()))
        .map(Journal::header)
        .filter(test)
        .max(Comparator.comparing(JournalHeader::time))
        .map(header -> of(nest, OsText.path(header.workspace())))
        .orElse(new JournalHistory(List.of(), List.of()));
  }

  public List<Journal> matching(Predicate<JournalHeader> test) {
    return journals.stream().filter(journal -> test.test(journal.header())).toList();
  }

  /**
   * Tells which journals stand undone. An undo that was cut off, took only some paths or was itself
   * undone counts for nothing. Nor does it cover what a command's server changed after it.
   */
  public Predicate<JournalHeader> undone() {
    return undone(new ArrayList<>());
  }

  /** The undos that were cut off and that no later one has made up for, latest first. */
  public List<JournalHeader> unfinishedUndos() {
    List<JournalHeader> unfinished = new ArrayList<>();
    var unused = undone(unfinished);
    return unfinished;
  }

  /** The evicted commands that could otherwise still be undone. */
  public List<JournalHeader> beyondUndo(Predicate<JournalHeader> test) {
    return evicted.stream().filter(test.and(undone().negate())).toList();
  }

  private Predicate<JournalHeader> undone(List<JournalHeader> unfinished) {
    Map<String, Instant> upTo = new HashMap<>();
    Predicate<JournalHeader> undone =
        header -> header.time().isBefore(upTo.getOrDefault(header.id(), Instant.MIN));
    Consumer<JournalHeader> note =
        undo -> {
          if (undo.paths().isEmpty()) {
            undo.undoes().forEach(id -> upTo.putIfAbsent(id, undo.time()));
          }
        };
    Set<String> met = new HashSet<>();
    for (int i = journals.size() - 1; i >= 0; i--) {
      JournalHeader header = journals.get(i).header();
      // Of an undo's attempts, the last one counts.
      if (!header.isUndo() || !met.add(header.id()) || undone.test(header)) {
        continue;
      }
      if (journals.get(i).read(step -> {})) {
        note.accept(header);
      } else if (header.undoes().stream().noneMatch(upTo::containsKey)) {
        unfinished.add(header);
      }
    }
    for (int i = evicted.size() - 1; i >= 0; i--) {
      JournalHeader header = evicted.get(i);
      if (met.add(header.id()) && !undone.test(header)) {
        note.accept(header);
      }
    }
    // Without the journals that it was about, it can never be finished.
    unfinished.removeIf(undo -> evicted.stream().anyMatch(one -> undo.undoes().contains(one.id())));
    return undone;
  }

  /** What any journal since the given one kept of these versions. */
  public Map<Long, JournalStep.Kept> findKept(Journal since, Set<Long> versions) {
    Map<Long, JournalStep.Kept> found = new HashMap<>();
    for (Journal journal : journals.subList(journals.indexOf(since), journals.size())) {
      journal.read(
          step -> {
            if (step instanceof JournalStep.Kept kept
                && kept.stat().hasContent()
                && !kept.isLost()
                && versions.contains(kept.stat().version())) {
              found.put(kept.stat().version(), kept);
            }
          });
    }
    return found;
  }

  /** How commands and undos since the given journal left files that they did not rewrite. */
  public Set<List<Long>> versionsAndChangeTimes(Journal since) {
    Set<List<Long>> found = new HashSet<>();
    for (Journal journal : journals.subList(journals.indexOf(since), journals.size())) {
      journal.read(
          step -> {
            if (step instanceof JournalStep.Sealed left && !left.rewritten()) {
              found.add(List.of(left.version(), left.changed()));
            }
          });
    }
    return found;
  }

  private static List<Journal> read(Path directory, String suffix) {
    return Retention.list(directory).stream()
        .filter(file -> file.toString().endsWith(suffix))
        .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
        .map(Journal::open)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparing(journal -> journal.header().time()))
        .toList();
  }
}
