package dev.plinth.supervisor.journal;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.work.WorkspaceData;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** The journals of one workspace, oldest first. */
public record History(List<Journal> journals) {

  public static History of(Nest nest, Path workspace) {
    String name = OsText.of(workspace);
    return new History(
        read(WorkspaceData.directory(nest, workspace)).stream()
            .filter(journal -> journal.header().workspace().equals(name))
            .toList());
  }

  /** The history of whichever workspace last had such a journal. Empty if none has. */
  public static History holding(Nest nest, Predicate<Header> test) {
    return Retention.list(WorkspaceData.store(nest)).stream()
        .flatMap(directory -> read(directory).stream())
        .map(Journal::header)
        .filter(test)
        .max(Comparator.comparing(Header::time))
        .map(header -> of(nest, OsText.path(header.workspace())))
        .orElse(new History(List.of()));
  }

  public List<Journal> matching(Predicate<Header> test) {
    return journals.stream().filter(journal -> test.test(journal.header())).toList();
  }

  /** The ids that stand undone. An undo that was itself undone counts for nothing. */
  public Set<String> undone() {
    Set<String> undone = new HashSet<>();
    for (int i = journals.size() - 1; i >= 0; i--) {
      Header header = journals.get(i).header();
      if (!undone.contains(header.id())) {
        undone.addAll(header.undoes());
      }
    }
    return undone;
  }

  /** What any journal since the given one kept of these versions. */
  public Map<Long, Step.Kept> findKept(Journal since, Set<Long> versions) {
    Map<Long, Step.Kept> found = new HashMap<>();
    for (Journal journal : journals.subList(journals.indexOf(since), journals.size())) {
      journal.read(
          step -> {
            if (step instanceof Step.Kept kept
                && kept.stamp().hasContent()
                && !kept.isLost()
                && versions.contains(kept.stamp().version())) {
              found.put(kept.stamp().version(), kept);
            }
          });
    }
    return found;
  }

  private static List<Journal> read(Path directory) {
    return Retention.list(directory).stream()
        .filter(file -> file.toString().endsWith(Format.SUFFIX))
        .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
        .map(Journal::open)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparing(journal -> journal.header().time()))
        .toList();
  }
}
