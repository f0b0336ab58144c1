package dev.plinth.supervisor.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.journal.Changes;
import dev.plinth.supervisor.journal.JournalWriter;
import dev.plinth.supervisor.journal.Step;
import dev.plinth.supervisor.work.Assessor;
import dev.plinth.supervisor.work.Stamp;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Journals the changes of one command, or of one undo. Not thread-safe. */
final class Recording {
  private static final int MAX_ENTRIES = 250_000;

  private final JournalWriter writer;
  private final Assessor assessor;
  private final Consumer<Step.Kept> losses;
  private final Changes changes = new Changes();
  private final Set<String> skipped = new HashSet<>();

  /** {@code losses} is told of each file whose content could not be kept. */
  Recording(JournalWriter writer, Assessor assessor, Consumer<Step.Kept> losses) {
    this.writer = writer;
    this.assessor = assessor;
    this.losses = losses;
  }

  /** Why nothing more is recorded, or null. */
  @Nullable String failure() {
    return writer.failure();
  }

  int size() {
    return changes.size();
  }

  /** Keeps what is at the path, unless that is done already, or it is new or build output. */
  void keep(String path) {
    Changes.Entry entry = changes.at(path);
    if ((entry != null && (entry.isMade() || entry.kept() != null)) || isFull()) {
      return;
    }
    Stamp stamp = look(path);
    if (stamp == null || (entry == null && skipAsOutput(path))) {
      return;
    }
    Step.Kept kept = writer.keep(path, stamp);
    changes.apply(kept);
    if (kept.isLost() && stamp.hasContent()) {
      losses.accept(kept);
    }
  }

  void made(String path) {
    record(new Step.Made(path));
  }

  void removed(String path) {
    if (changes.reaches(path)) {
      record(new Step.Removed(path));
    }
  }

  void moved(String source, String target) {
    if (!changes.reaches(source) && assessor.outputRootOf(target) != null && skipAsOutput(source)) {
      return;
    }
    Changes.Entry entry = changes.at(source);
    record(new Step.Moved(source, target));
    if (entry == null || !entry.isMade()) {
      writer.flush();
    }
  }

  void swapped(String one, String other) {
    record(new Step.Swapped(one, other));
    writer.flush();
  }

  /**
   * Notes how each name was left, and ends the journal.
   *
   * @param look says how, for each name that was touched
   * @param always keep the journal even if nothing changed on balance
   */
  void seal(Function<String, Step.Sealed> look, boolean always) {
    AtomicBoolean changed =
        new AtomicBoolean(always || !changes.gone().isEmpty() || !skipped.isEmpty());
    changes.forEach(
        (path, entry) -> {
          Step.Sealed left = look.apply(path);
          changes.apply(left);
          writer.append(left);
          if (!entry.isIntact() || changes.isDisplaced(path, entry)) {
            changed.set(true);
          }
        });
    writer.close(changed.get());
  }

  /** A file that cannot be seen, as past the longest path, is then reported as not kept. */
  private static @Nullable Stamp look(String path) {
    try {
      return Stamp.read(OsText.path(path));
    } catch (IOException e) {
      return Stamp.UNSEEN;
    }
  }

  private boolean skipAsOutput(String path) {
    String root = assessor.outputRootOf(path);
    if (root != null && !isFull() && skipped.add(root)) {
      record(new Step.Skipped(root));
    }
    return root != null;
  }

  private void record(Step step) {
    if (!isFull()) {
      changes.apply(step);
      writer.append(step);
    }
  }

  private boolean isFull() {
    boolean full = changes.size() >= MAX_ENTRIES;
    if (full) {
      writer.stop("the command changed more than " + MAX_ENTRIES + " files");
    }
    return full;
  }
}
