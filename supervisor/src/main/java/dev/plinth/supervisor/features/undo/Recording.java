package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.history.GitChange;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Journals the changes of one command. Not thread-safe. */
final class Recording {
  private static final int MAX_ENTRIES = 500_000;

  /** A file's times may move in steps as long as this. */
  private static final long CLOCK_STEP = TimeUnit.SECONDS.toNanos(2);

  private static final CompletableFuture<?> NOTHING_TO_DO = CompletableFuture.completedFuture(null);

  private final JournalWriter writer;
  private final DataLossCheck lossCheck;
  private final Consumer<JournalStep.Kept> losses;
  private final NetChanges changes = new NetChanges();
  private final Set<String> skipped = new HashSet<>();
  private final Map<String, CompletableFuture<JournalWriter.Stored>> copying = new HashMap<>();
  private final long start = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());

  /** Kept ahead of a change that has not been made. */
  private final Set<NetChanges.Entry> unchanged = new HashSet<>();

  /** {@code losses} is told of each file that changes although its content could not be kept. */
  Recording(JournalWriter writer, DataLossCheck lossCheck, Consumer<JournalStep.Kept> losses) {
    this.writer = writer;
    this.lossCheck = lossCheck;
    this.losses = losses;
  }

  /** Why nothing more is recorded, or null. */
  @Nullable String failure() {
    return writer.failure();
  }

  int size() {
    return changes.size();
  }

  /** Stores a large file's content in the background, which makes keeping it quick. */
  CompletableFuture<?> prepare(String path) {
    NetChanges.Entry entry = changes.at(path);
    JournalStep.Kept earlier = entry == null ? null : entry.kept();
    if (earlier != null && unchanged.contains(entry) && !earlier.stat().equals(stat(path))) {
      unchanged.remove(entry);
      edited(path);
      entry = changes.at(path);
    }
    FileStat stat = isSettled(entry) || writer.failure() != null ? null : stat(path);
    if (stat == null
        || !JournalWriter.isLarge(stat)
        || (entry == null && lossCheck.isKnownOutput(path))) {
      return NOTHING_TO_DO;
    }
    return copying.computeIfAbsent(
        path,
        key -> CompletableFuture.supplyAsync(() -> writer.store(path, stat), Background::run));
  }

  /** As {@link #keep}, for a change that may not happen. Says why it is not kept, or null. */
  @Nullable String keepAhead(String path) {
    NetChanges.Entry entry = changes.at(path);
    if (entry != null && isSettled(entry)) {
      return lossOf(entry.kept());
    }
    CompletableFuture<JournalWriter.Stored> stored = copying.remove(path);
    FileStat stat = stat(path);
    if (stat == null || (entry == null && skipAsOutput(path))) {
      return null;
    }
    if (isFull()) {
      return stat.hasContent() ? writer.failure() : null;
    }
    JournalStep.Kept kept =
        writer.keep(path, stat, stored == null ? null : stored.exceptionally(e -> null).join());
    changes.apply(kept);
    unchanged.add(Objects.requireNonNull(changes.at(path)));
    return lossOf(kept);
  }

  /** Keeps what is at the path, unless that is done already, or it is new or build output. */
  void keep(String path) {
    String loss = keepAhead(path);
    NetChanges.Entry entry = changes.at(path);
    if (entry != null && unchanged.remove(entry) && loss != null) {
      losses.accept(Objects.requireNonNull(entry.kept()));
    }
  }

  /** The change that the file was kept for was not made. */
  void abandoned(String path) {
    NetChanges.Entry entry = changes.at(path);
    if (entry != null) {
      unchanged.add(entry);
    }
  }

  /** Someone else has changed the file, so it has to be kept anew. */
  void edited(String path) {
    record(new JournalStep.Edited(path));
  }

  void made(String path) {
    record(new JournalStep.Made(path));
  }

  void removed(String path) {
    if (changes.reaches(path)) {
      record(new JournalStep.Removed(path));
    }
  }

  /** Announces a rename that may carry someone's work, in case a kill comes before its record. */
  void moving(String source, String target, boolean directory) {
    NetChanges.Entry entry = changes.at(source);
    if (entry == null ? !lossCheck.isKnownOutput(target) : directory || !entry.isMade()) {
      record(new JournalStep.Moving(source, target));
      writer.flush();
    }
  }

  void moved(String source, String target) {
    if (!changes.reaches(source) && lossCheck.isKnownOutput(target) && skipAsOutput(source)) {
      return;
    }
    NetChanges.Entry entry = changes.at(source);
    record(new JournalStep.Moved(source, target));
    if (entry == null || !entry.isMade()) {
      writer.flush();
    }
  }

  void swapped(String one, String other) {
    record(new JournalStep.Swapped(one, other));
    writer.flush();
  }

  /**
   * Notes how each name was left, and ends the journal.
   *
   * @param finalState says how, for each name that was touched
   * @param head what was checked out at the first change
   */
  void seal(Function<String, JournalStep.Sealed> finalState, Supplier<Optional<GitChange>> head) {
    AtomicBoolean changed = new AtomicBoolean(!changes.gone().isEmpty() || !skipped.isEmpty());
    changes.forEach(
        (path, entry) -> {
          JournalStep.Sealed left = compared(entry, finalState.apply(path));
          changes.apply(left);
          writer.append(left);
          if (!entry.isIntact() || changes.isDisplaced(path, entry)) {
            changed.set(true);
          }
        });
    if (changed.get()) {
      head.get().map(JournalStep.Git::new).ifPresent(writer::append);
    }
    writer.close(changed.get());
  }

  /** The same size and time do not show that a file is unchanged. */
  private JournalStep.Sealed compared(NetChanges.Entry entry, JournalStep.Sealed left) {
    JournalStep.Kept kept = entry.kept();
    if (kept == null || !kept.stat().isFile()) {
      return left;
    }
    FileStat old = kept.stat();
    if (unchanged.contains(entry)) {
      return JournalStep.Sealed.of(left.path(), old);
    }
    FileStat now = left.changed() == 0 ? FileStat.of(left.path()) : null;
    boolean sameChangeTime = (now == null ? left.changed() : now.changed()) == old.changed();
    if (left.version() != old.version() || (sameChangeTime && old.changed() < start - CLOCK_STEP)) {
      return left;
    }
    if (kept.isLost()) {
      return sameChangeTime || left.mode() != old.mode() ? left : left.asRewritten();
    }
    try {
      return Journal.matches(kept, OsText.path(left.path()), old) ? left : left.asRewritten();
    } catch (IOException e) {
      return left.asRewritten();
    }
  }

  private static boolean isSettled(NetChanges.@Nullable Entry entry) {
    return entry != null && (entry.isMade() || entry.kept() != null);
  }

  private static @Nullable String lossOf(JournalStep.@Nullable Kept kept) {
    return kept != null && kept.isLost() && kept.stat().hasContent() ? kept.loss() : null;
  }

  /** A file that cannot be seen, as past the longest path, is then reported as not kept. */
  private static @Nullable FileStat stat(String path) {
    try {
      return FileStat.read(OsText.path(path));
    } catch (IOException e) {
      return FileStat.UNSEEN;
    }
  }

  private boolean skipAsOutput(String path) {
    String root = lossCheck.knownOutputRootOf(path);
    if (root != null && !isFull() && skipped.add(root)) {
      record(new JournalStep.Skipped(root));
    }
    return root != null;
  }

  private void record(JournalStep step) {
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
