package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.MarkUpdater;
import dev.plinth.supervisor.workspace.history.GitChange;
import dev.plinth.supervisor.workspace.history.GitState;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call's changes up to its end, or those of its background jobs from then on. Not thread-safe.
 */
final class RecordingSegment {
  private static final int MAX_LOSS_HINTS = 3;
  private static final int MAX_SUMMED_FILES = 200;

  private final AdmittedCall call;
  private final MarkUpdater marks;
  private final Nest nest;
  private final Supplier<String> id;
  private final DataLossCheck lossCheck;
  private final ClosedFiles closedFiles;
  private final Set<String> inherited = new HashSet<>();
  private final Set<String> handedOver = new HashSet<>();
  private @Nullable Recording begun;
  private CompletableFuture<Optional<GitChange>> head =
      CompletableFuture.completedFuture(Optional.empty());
  private int losses;
  private int settled;
  private boolean toldOfFailure;

  RecordingSegment(Nest nest, AdmittedCall call, Supplier<String> id, DataLossCheck lossCheck) {
    this.id = id;
    this.call = call;
    marks = new MarkUpdater(lossCheck);
    closedFiles = new ClosedFiles(lossCheck, marks);
    this.nest = nest;
    this.lossCheck = lossCheck;
  }

  /** Begun at the first change, whose time places it among the other journals. */
  private Recording recording() {
    if (begun == null) {
      // Off the broker's thread, since a reftable is read by git.
      head =
          CompletableFuture.supplyAsync(
                  () -> GitState.checkedOutAt(call.workspace()), Background::run)
              .exceptionally(failure -> Optional.empty());
      JournalHeader header = headerOf(call, id.get());
      begun = new Recording(new JournalWriter(nest, header), lossCheck, lost -> tell(header, lost));
    }
    return begun;
  }

  static JournalHeader headerOf(AdmittedCall call, String id) {
    String subject = Secrets.mask(call.subject(), call.callerEnvironment());
    return new JournalHeader(
        id,
        call.sessionId(),
        Instant.now(),
        subject.length() > 200 ? subject.substring(0, 200) + "..." : subject,
        OsText.of(call.workspace()),
        call.files().layout().writable(),
        List.of());
  }

  int size() {
    return begun == null ? 0 : begun.size();
  }

  /**
   * The name whose content the change puts at risk, if any. For a new hard link that is the old
   * name, since a write through the new one changes it too.
   */
  static @Nullable String touchedBy(FileChange change) {
    return switch (change.kind()) {
      case CREATE -> change.source();
      case EXCHANGE -> null;
      default -> change.path();
    };
  }

  /** Does what is slow about keeping the file on another thread. */
  CompletableFuture<?> prepare(String path) {
    noticeEdit(path);
    return recording().prepare(path);
  }

  /** Notes a rename that may be about to happen. Says why the journal has stopped, or null. */
  @Nullable String announce(FileChange change) {
    String source = change.source();
    if (source != null && change.kind() == FileChange.Kind.RENAME) {
      recording().moving(source, change.path(), change.directory());
    }
    return recording().failure();
  }

  /** Keeps the file for a change that may yet be refused. Says why it is not kept, or null. */
  @Nullable String keepAhead(String path) {
    return recording().keepAhead(path);
  }

  /** {@code own} is false where what gets written is not the command's work. */
  void before(FileChange change, boolean own) {
    String source = change.source();
    if (source != null) {
      noticeEdit(source);
      marks.moving(source, change.directory());
    }
    String touched = touchedBy(change);
    if (touched == null) {
      noticeEdit(change.path());
      return;
    }
    closedFiles.changing(touched);
    recording().keep(touched);
    if (change.directory()) {
      return;
    }
    if (!own) {
      marks.forget(touched);
    } else if (change.kind() == FileChange.Kind.DELETE) {
      marks.deleting(touched);
    } else {
      marks.editing(touched);
    }
  }

  void after(FileChange change, boolean own) {
    String path = change.path();
    String source = Objects.requireNonNullElse(change.source(), path);
    switch (change.kind()) {
      case CREATE -> {
        recording().made(path);
        if (own) {
          marks.created(path);
          if (!change.directory()) {
            closedFiles.changed(path);
          }
        } else {
          marks.forget(path);
        }
      }
      case DELETE -> {
        recording().removed(path);
        marks.forget(path);
      }
      case RENAME -> {
        // Renaming one name of a file over another succeeds and does nothing.
        if (FileStat.of(source) == null) {
          recording().moved(source, path);
          marks.moved(source, path, change.directory());
          closedFiles.moved(source, path, change.directory());
        }
      }
      case EXCHANGE -> {
        recording().swapped(source, path);
        marks.swapped(source, path);
      }
      case WRITE, METADATA -> closedFiles.changed(path);
    }
  }

  /** What the file holds now is someone else's doing. */
  void abandoned(String path) {
    marks.settle(path, null);
    recording().abandoned(path);
  }

  /** Leaves to the next segment those of its files that are still open. */
  void handOver(Set<String> open, Supplier<RecordingSegment> next) {
    closedFiles.stop();
    for (String path : open) {
      if (marks.mayHaveOpen(path)) {
        marks.handOver(path, next.get().marks);
        next.get().inherited.add(path);
        handedOver.add(path);
      }
    }
  }

  /** A file that changed after {@code end}, in nanoseconds, may have been changed by anyone. */
  void seal(long end) {
    recording()
        .seal(
            path ->
                handedOver.contains(path)
                    ? JournalStep.Sealed.of(path, FileStat.of(path)).asOpen()
                    : settle(path, end),
            () -> head.join());
    inherited.forEach(path -> settle(path, end));
    marks.finish();
    tellOfFailure();
  }

  void tellOfFailure() {
    String failure = recording().failure();
    if (failure != null && !toldOfFailure) {
      toldOfFailure = true;
      call.channel().hint("undo cannot take back all of this command: " + SafeText.line(failure));
    }
  }

  /** Once someone else has edited a file that the command wrote, it is theirs. */
  private void noticeEdit(String path) {
    if (marks.overtakenAt(path) != 0) {
      marks.settle(path, null);
      recording().edited(path);
    }
  }

  private JournalStep.Sealed settle(String path, long end) {
    FileStat left = FileStat.of(path);
    long closed = marks.overtakenAt(path);
    if (left != null && closed != 0) {
      marks.settle(path, null);
      return new JournalStep.Sealed(path, left.mode(), closed);
    }
    if (left != null && left.hasContent() && left.changed() > end) {
      marks.settle(path, null);
      return new JournalStep.Sealed(path, left.mode(), 0);
    }
    marks.settle(path, left);
    JournalStep.Sealed sealed = JournalStep.Sealed.of(path, left);
    // The checksum spares a false conflict, which is not worth reading a whole build for.
    return ++settled > MAX_SUMMED_FILES
        ? sealed
        : sealed.withChecksum(Versions.checksumOf(path, left));
  }

  private void tell(JournalHeader header, JournalStep.Kept lost) {
    if (recording().failure() != null) {
      tellOfFailure();
    } else if (++losses <= MAX_LOSS_HINTS) {
      call.channel()
          .hint(
              "undo could not keep "
                  + header.show(lost.path())
                  + ": "
                  + SafeText.line(lost.loss()));
    } else if (losses == MAX_LOSS_HINTS + 1) {
      call.channel().hint("undo could not keep further files; `plinth diff --stat` lists them");
    }
  }
}
