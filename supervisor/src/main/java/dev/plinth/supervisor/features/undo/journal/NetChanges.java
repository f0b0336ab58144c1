package dev.plinth.supervisor.features.undo.journal;

import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of a run of steps: for each thing touched, where it came from and what it held.
 * What lies untouched in a moved directory has no entry, and moves back with it.
 */
public final class NetChanges {
  /** A file, link or directory, followed through its renames. */
  public static final class Entry {
    private final @Nullable String origin;
    private final int order;
    private JournalStep.@Nullable Kept kept;
    private JournalStep.@Nullable Sealed left;

    private Entry(@Nullable String origin, int order) {
      this.origin = origin;
      this.order = order;
    }

    public boolean isMade() {
      return origin == null;
    }

    /** Its path before the first step. Not for what was made. */
    public String origin() {
      return Objects.requireNonNull(origin);
    }

    /** Counts up as entries are first touched. */
    public int order() {
      return order;
    }

    /** Null if it was made, or only moved. */
    public JournalStep.@Nullable Kept kept() {
      return kept;
    }

    /** Null if its command did not end in order. */
    public JournalStep.@Nullable Sealed left() {
      return left;
    }

    /** Whether it was left just as it was found, its place aside. */
    public boolean isIntact() {
      return !isMade()
          && (kept == null
              || (left != null
                  && !left.rewritten()
                  && !left.open()
                  && left.version() == kept.stat().version()
                  && left.mode() == kept.stat().mode()));
    }
  }

  /** One command left a file one way, and a later one found it another way. */
  public record Gap(JournalStep.Sealed left, JournalStep.Kept found) {}

  private PathTree<Entry> present = new PathTree<>();
  private final List<Entry> gone = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final Set<String> skipped = new TreeSet<>();
  private int entries;
  private boolean whole = true;

  /** The journals' steps in order. */
  public static NetChanges of(List<Journal> journals) {
    NetChanges changes = new NetChanges();
    for (Journal journal : journals) {
      changes.whole &= journal.read(changes::apply);
    }
    return changes;
  }

  public void apply(JournalStep step) {
    if (step instanceof JournalStep.Made made) {
      remove(made.path());
      present.put(made.path(), new Entry(null, entries++));
    } else if (step instanceof JournalStep.Removed removed) {
      remove(removed.path());
    } else if (step instanceof JournalStep.Kept kept) {
      keep(kept);
    } else if (step instanceof JournalStep.Edited edited) {
      startAfresh(edited.path());
    } else if (step instanceof JournalStep.Moved moved) {
      renaming(moved.source());
      remove(moved.path());
      present.move(moved.source(), moved.path());
    } else if (step instanceof JournalStep.Swapped swapped) {
      renaming(swapped.source());
      renaming(swapped.path());
      present.swap(swapped.source(), swapped.path());
    } else if (step instanceof JournalStep.Sealed sealed) {
      Entry entry = present.get(sealed.path());
      if (entry != null) {
        entry.left = sealed;
      }
    } else if (step instanceof JournalStep.Skipped output && !isMade(output.path())) {
      skipped.add(output.path());
    }
  }

  /**
   * Forgets all but what lies, or lay, at or below these paths, and whatever shares a name with
   * that. No paths stand for all.
   *
   * @return a moved folder without which the rest cannot go back, or null
   */
  public @Nullable String narrowTo(List<String> paths) {
    if (paths.isEmpty()) {
      return null;
    }
    PathTree<String> names = new PathTree<>();
    paths.forEach(path -> names.put(path, path));
    Predicate<String> named = path -> names.nearest(path, any -> true) != null;
    for (int known = 0; known != names.size(); ) {
      known = names.size();
      present.forEach(
          (path, entry) -> {
            if (!entry.isMade() && named.test(path) != named.test(entry.origin())) {
              names.put(path, path);
              names.put(entry.origin(), path);
            }
          });
    }
    List<String> movedAbove = new ArrayList<>();
    PathTree<Entry> narrowed = new PathTree<>();
    present.forEach(
        (path, entry) -> {
          if (named.test(path)) {
            narrowed.put(path, entry);
          } else if (!entry.isMade()
              && !entry.origin().equals(path)
              && (names.reaches(path) || names.reaches(entry.origin()))) {
            movedAbove.add(path);
          }
        });
    present = narrowed;
    gone.removeIf(entry -> !named.test(entry.origin()));
    gaps.removeIf(gap -> !named.test(gap.found().path()));
    skipped.removeIf(output -> !named.test(output) && !names.reaches(output));
    return movedAbove.isEmpty() ? null : movedAbove.get(0);
  }

  public @Nullable Entry at(String path) {
    return present.get(path);
  }

  /** Whether anything at or below the path was touched. */
  public boolean reaches(String path) {
    return present.reaches(path);
  }

  /** Visits what exists, by its last path, a directory before what it holds. */
  public void forEach(BiConsumer<String, Entry> visitor) {
    present.forEach(visitor);
  }

  /** What existed before and was deleted or replaced. */
  public List<Entry> gone() {
    return gone;
  }

  public List<Gap> gaps() {
    return gaps;
  }

  /** Build output that existed before and changed. */
  public Set<String> skipped() {
    return skipped;
  }

  /** False if a journal was cut short, or its command still runs. */
  public boolean isWhole() {
    return whole;
  }

  /** A measure of the memory in use. */
  public int size() {
    return present.size() + gone.size() + skipped.size();
  }

  /** What this last path was called before any directory above it moved. */
  public String slotOf(String path) {
    PathTree.Found<Entry> above =
        present.nearest(PathTree.parentOf(path), entry -> !entry.isMade());
    return above == null ? path : above.value().origin() + path.substring(above.path().length());
  }

  /** Whether it must itself be moved to get back to its origin. */
  public boolean isDisplaced(String path, Entry entry) {
    return !entry.isMade()
        && (!entry.origin().equals(slotOf(path)) || isMade(PathTree.parentOf(path)));
  }

  /** Whether the path lies in build output that was not kept, and so cannot be put back whole. */
  public boolean isSkipped(String path) {
    for (String at = path; !skipped.isEmpty() && !at.isEmpty(); at = PathTree.parentOf(at)) {
      if (skipped.contains(at)) {
        return true;
      }
    }
    return false;
  }

  private boolean isMade(String path) {
    Entry entry = present.get(path);
    return entry != null && entry.isMade();
  }

  /** A rename moves the change time, which then says nothing. */
  private void renaming(String path) {
    Entry entry = touch(path);
    JournalStep.Sealed left = entry.left;
    if (left != null && left.checksum() == 0) {
      entry.left =
          new JournalStep.Sealed(
              left.path(), left.mode(), left.version(), 0, left.rewritten(), left.open(), 0);
    }
  }

  private Entry touch(String path) {
    Entry entry = present.get(path);
    if (entry == null) {
      entry = new Entry(slotOf(path), entries++);
      present.put(path, entry);
    }
    return entry;
  }

  /** What the name held before no longer counts, since going back to it would lose the edit. */
  private void startAfresh(String path) {
    Entry old = present.get(path);
    String origin = old == null || old.isMade() ? slotOf(path) : old.origin();
    gone.removeIf(entry -> entry.origin().equals(origin));
    present.put(path, new Entry(origin, entries++));
  }

  private void keep(JournalStep.Kept kept) {
    Entry entry = touch(kept.path());
    if (!entry.isMade() && entry.kept == null) {
      entry.kept = kept;
    } else if (entry.left != null && kept.stat().hasContent()) {
      if (!entry.left.open() && !entry.left.describes(kept.stat())) {
        gaps.add(new Gap(entry.left, kept));
      }
    }
    entry.left = null;
  }

  private void remove(String path) {
    if (present.reaches(path)) {
      Entry entry = present.get(path);
      if (entry != null && !entry.isMade()) {
        gone.add(entry);
      }
      present.remove(path);
    }
  }
}
