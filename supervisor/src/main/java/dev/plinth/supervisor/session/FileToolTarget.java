package dev.plinth.supervisor.session;

import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.HelperWrites;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a file tool writes.
 *
 * @param file resolved
 */
record FileToolTarget(Path file, Kind kind) {
  /** The last two lie outside the profile's writable roots, and undo does not cover them. */
  enum Kind {
    ORDINARY,
    /** In the temp that the session's commands may write. */
    TEMP,
    /** A plan or a memory in an agent's own folder. */
    NOTE
  }

  /** The rules for this one write, which open nothing but its file. */
  FileRules rules(FileRules ofSession) {
    return kind == Kind.ORDINARY ? ofSession : ofSession.with(new HelperWrites(List.of(file)));
  }
}
