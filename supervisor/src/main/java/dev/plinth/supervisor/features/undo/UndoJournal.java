package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.history.GitChange;
import dev.plinth.supervisor.workspace.history.GitState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * An undo's own journal, from which it can be taken back or, after a kill, finished. Unlike a
 * command's, it has each step before the act.
 */
final class UndoJournal {
  /** The journal takes no more, so the undo must not go on. */
  static final class StoppedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    StoppedException(String why) {
      super(why);
    }
  }

  private final JournalWriter writer;
  private final DataLossCheck lossCheck;
  private final NetChanges undone;
  private final boolean resumed;
  private final NetChanges own = new NetChanges();
  private final Map<Long, JournalStep.Kept> keptByVersion = new HashMap<>();
  private final Set<Long> leftByCommands = new HashSet<>();

  /** Names whose content this undo wrote, or may have left half written. */
  private final Set<String> written = new HashSet<>();

  /** Takes the changes that are being undone, and what earlier attempts did about them. */
  UndoJournal(JournalWriter writer, DataLossCheck lossCheck, NetChanges undone, Progress earlier) {
    this.writer = writer;
    this.lossCheck = lossCheck;
    this.undone = undone;
    resumed = earlier.hasBegun();
    for (JournalStep step : earlier.steps()) {
      // There may be room now for what an earlier attempt could not keep.
      FileStat unkept = Progress.unkeptIn(step);
      if (unkept == null) {
        note(step);
      } else {
        leftByCommands.add(unkept.version());
      }
    }
    if (earlier.correction() != null) {
      append(earlier.correction());
    }
    undone.forEach(
        (path, entry) -> {
          if (resumed && entry.left() != null) {
            leftByCommands.add(entry.left().version());
          }
        });
  }

  /** Keeps what is at the path. Unless this throws, it may be removed or overwritten. */
  void keep(String path, FileStat now) throws NotKeptException {
    NetChanges.Entry entry = own.at(path);
    boolean met = entry != null && (entry.isMade() || entry.kept() != null);
    if (met && (!now.hasContent() || written.contains(path))) {
      return;
    }
    JournalStep.Kept known = now.hasContent() ? keptByVersion.get(now.version()) : null;
    if (known != null && known.isLost()) {
      throw NotKeptException.because(known.loss());
    }
    if (met) {
      if (known == null || !holds(known, path, now)) {
        throw NotKeptException.laterEdit();
      }
    } else if (!skipAsOutput(path)) {
      if (resumed && now.hasContent() && known == null && !leftByCommands.contains(now.version())) {
        throw NotKeptException.laterEdit();
      }
      JournalStep.Kept kept = writer.keep(path, now);
      note(kept);
      if (kept.isLost() && now.hasContent()) {
        throw NotKeptException.because(kept.loss());
      }
    }
  }

  /** All is kept. From here on, a later attempt carries on instead of starting afresh. */
  void begin() {
    announce(JournalStep.Sealed.of("", null));
  }

  void making(String path) {
    announce(new JournalStep.Made(path));
  }

  /** Undo has put a kept version at the path. */
  void restored(String path) {
    written.add(path);
  }

  /** The file is about to be rewritten in place, which a kill may leave half done. */
  void rewriting(String path) {
    announce(JournalStep.Sealed.of(path, null));
  }

  void moving(String source, String target) {
    announce(new JournalStep.Moved(source, target));
  }

  /** A kill may lose this step, since what was kept and is missing comes back all the same. */
  void removed(String path) {
    if (own.reaches(path)) {
      append(new JournalStep.Removed(path));
    }
  }

  void changing(GitChange change) {
    writer.append(new JournalStep.Git(change));
  }

  /** Notes how each name was left, by earlier attempts too, and ends the journal. */
  void seal(Path workspace) {
    GitState.checkedOutAt(workspace).ifPresent(this::changing);
    own.forEach((path, entry) -> writer.append(JournalStep.Sealed.of(path, FileStat.of(path))));
    flush();
    writer.close(true);
  }

  /** Throws {@link StoppedException} unless all steps so far are in the store. */
  void flush() {
    writer.flush();
    String failure = writer.failure();
    if (failure != null) {
      throw new StoppedException(failure);
    }
  }

  /** Build output that the commands made is the one thing that goes without a copy. */
  private boolean skipAsOutput(String path) {
    NetChanges.Entry entry = undone.at(path);
    if (entry == null || !entry.isMade()) {
      return false;
    }
    String root = lossCheck.outputRootOf(path);
    if (root != null && !own.isSkipped(root)) {
      append(new JournalStep.Skipped(root));
    }
    return root != null;
  }

  private void announce(JournalStep step) {
    append(step);
    flush();
  }

  private void append(JournalStep step) {
    note(step);
    writer.append(step);
  }

  private void note(JournalStep step) {
    if (step instanceof JournalStep.Sealed unfinished) {
      if (unfinished.mode() == 0) {
        written.add(unfinished.path());
      }
      return;
    }
    own.apply(step);
    if (step instanceof JournalStep.Kept kept && kept.stat().hasContent()) {
      keptByVersion.putIfAbsent(kept.stat().version(), kept);
    }
  }

  private static boolean holds(JournalStep.Kept kept, String path, FileStat now) {
    try {
      return now.changed() == kept.stat().changed()
          || Journal.matches(kept, OsText.path(path), now);
    } catch (IOException unreadable) {
      return false;
    }
  }
}
