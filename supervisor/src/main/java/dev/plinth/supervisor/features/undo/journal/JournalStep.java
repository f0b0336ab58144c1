package dev.plinth.supervisor.features.undo.journal;

import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.history.GitChange;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record of a journal. */
public sealed interface JournalStep {
  /** Something new has the name. */
  record Made(String path) implements JournalStep {}

  /**
   * What was at the name before its first change.
   *
   * @param offset where in the journal its content or its link's target starts
   * @param loss why there is no content; empty if there is, and for a directory
   * @param chunks the pieces of its content, if that is not in the journal
   */
  record Kept(String path, FileStat stat, Path journal, long offset, String loss, List<Long> chunks)
      implements JournalStep {
    public boolean isLost() {
      return !loss.isEmpty();
    }
  }

  /**
   * Someone else changed the file while the command ran. Their version is kept next, and is the one
   * to go back to.
   */
  record Edited(String path) implements JournalStep {}

  record Removed(String path) implements JournalStep {}

  /** A rename is about to be tried. It counts only as the last step before a kill. */
  record Moving(String source, String path) implements JournalStep {}

  record Moved(String source, String path) implements JournalStep {}

  record Swapped(String source, String path) implements JournalStep {}

  /** Build output changed here, and was not kept. */
  record Skipped(String path) implements JournalStep {}

  /**
   * How the command left a name. A mode of zero says that nothing was to be seen.
   *
   * @param changed its {@link FileStat#editTime}, or zero if that is not known
   * @param rewritten it has the version that was kept, and yet other content
   * @param open a process that lives on still has it open, and may write more
   * @param checksum of a small file's content, or zero. It tells an edit from whatever else moves
   *     the change time.
   */
  record Sealed(
      String path,
      int mode,
      long version,
      long changed,
      boolean rewritten,
      boolean open,
      long checksum)
      implements JournalStep {
    public Sealed(String path, int mode, long version) {
      this(path, mode, version, 0, false, false, 0);
    }

    public static Sealed of(String path, @Nullable FileStat left) {
      return left == null
          ? new Sealed(path, 0, 0)
          : new Sealed(path, left.mode(), left.version(), left.editTime(), false, false, 0);
    }

    public Sealed asRewritten() {
      return new Sealed(path, mode, version, changed, true, open, checksum);
    }

    public boolean describes(FileStat now) {
      return now.version() == version
          && (changed == 0 || now.editTime() == 0 || now.editTime() == changed);
    }

    public Sealed withChecksum(long sum) {
      return new Sealed(path, mode, version, changed, rewritten, open, sum);
    }

    public Sealed asOpen() {
      return new Sealed(path, mode, version, changed, rewritten, true, 0);
    }
  }

  /** Git changed something of a repository's. With equal values, it only says how that stood. */
  record Git(GitChange change) implements JournalStep {}

  /** The journal is whole. */
  record Ended() implements JournalStep {}
}
