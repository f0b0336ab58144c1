package dev.plinth.supervisor.journal;

import dev.plinth.supervisor.work.Stamp;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One record of a journal. */
public sealed interface Step {
  /** Something new has the name. */
  record Made(String path) implements Step {}

  /**
   * What was at the name before its first change.
   *
   * @param offset where in the journal its content or its link's target starts
   * @param loss why there is no content; empty if there is, and for a directory
   */
  record Kept(String path, Stamp stamp, Path journal, long offset, String loss) implements Step {
    public boolean isLost() {
      return !loss.isEmpty();
    }
  }

  record Removed(String path) implements Step {}

  record Moved(String source, String path) implements Step {}

  record Swapped(String source, String path) implements Step {}

  /** Build output changed here, and was not kept. */
  record Skipped(String path) implements Step {}

  /** How the command left a name. A mode of zero says that nothing was to be seen. */
  record Sealed(String path, int mode, long version) implements Step {
    public static Sealed of(String path, @Nullable Stamp left) {
      return left == null ? new Sealed(path, 0, 0) : new Sealed(path, left.mode(), left.version());
    }
  }

  /** The journal is whole. */
  record Ended() implements Step {}
}
