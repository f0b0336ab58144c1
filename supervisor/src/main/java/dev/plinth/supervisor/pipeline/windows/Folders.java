package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.windows.syntax.Statement;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Follows cd through a line, keeping every folder that a failed or skipped cd leaves possible. */
final class Folders {
  private static final int MAX = 64;

  private final Set<String> possible;
  private List<String> afterSuccess;

  Folders(List<String> start) {
    possible = new LinkedHashSet<>(start);
    afterSuccess = start;
  }

  /** Where a statement that follows in this way may run. */
  List<String> enter(Statement.Link link) {
    if (link != Statement.Link.ON_SUCCESS) {
      afterSuccess = List.copyOf(possible);
    }
    return afterSuccess;
  }

  /**
   * The statement changes to one of the folders.
   *
   * @param takesEffect false if it may succeed and still leave the shell where it was
   * @param certain whether it is bound to run and to succeed
   */
  void change(List<String> folders, boolean takesEffect, boolean certain) {
    if (takesEffect && certain) {
      possible.clear();
    }
    possible.addAll(folders);
    if (possible.size() > MAX) {
      throw new TooComplexException("it may end up in more than " + MAX + " folders");
    }
    afterSuccess = takesEffect ? folders : List.copyOf(possible);
  }
}
