package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.features.undo.shadow.Difference;
import dev.plinth.supervisor.features.undo.shadow.Shadow;
import dev.plinth.supervisor.features.undo.shadow.ShadowEntry;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.history.GitChange;
import dev.plinth.supervisor.workspace.repository.Blobs;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.UnreadableRepositoryException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Writes a difference from the shadow as steps that have the same net effect. */
final class DifferenceJournal {
  private static final int MAX_SUMMED_FILES = 200;
  private static final int MAX_BATCH_FILES = 2_000;
  private static final int MAX_BATCH_BYTES = 32 << 20;

  private record Committed(String path, FileStat stat, String blob) {}

  private final JournalWriter writer;
  private final JournalHeader header;
  private final Shadow shadow;
  private final Difference difference;

  /** What has lost its content or its mode, by its old path. */
  private final Map<String, ShadowEntry> originals = new TreeMap<>();

  private final List<Difference.Present> touched = new ArrayList<>();
  private final Set<String> skipped = new TreeSet<>();
  private final List<JournalStep.Kept> losses = new ArrayList<>();

  DifferenceJournal(Nest nest, JournalHeader header, Shadow shadow, Difference difference) {
    writer = new JournalWriter(nest, header);
    this.header = header;
    this.shadow = shadow;
    this.difference = difference;
    difference.gone().forEach(this::changed);
    for (Difference.Present one : difference.present()) {
      Difference.Origin origin = one.origin();
      boolean changed = origin != null && !origin.isIntactAs(one.stat());
      if (origin != null && changed) {
        changed(origin.path(), origin.entry());
      }
      if (origin == null || origin.displaced() || (changed && !origin.entry().isOutput())) {
        touched.add(one);
      }
    }
  }

  /**
   * Returns the files whose old content it lacks. Throws, and leaves no journal, if it cannot take
   * someone's work that the shadow holds.
   *
   * @param head what was checked out before
   * @param whole false if the command was cut off, so that later edits are among the changes
   */
  List<JournalStep.Kept> write(@Nullable GitChange head, boolean whole) throws IOException {
    if (originals.isEmpty() && touched.isEmpty() && skipped.isEmpty()) {
      return List.of();
    }
    boolean written = false;
    try {
      keepOriginals();
      skipped.forEach(root -> writer.append(new JournalStep.Skipped(root)));
      rearrange();
      seal();
      if (head != null) {
        writer.append(new JournalStep.Git(head));
      }
      writer.flush();
      String failure = writer.failure();
      if (failure != null) {
        throw new IOException(failure);
      }
      if (!whole) {
        writer.stop("its command was cut off");
      }
      written = true;
      return losses;
    } finally {
      writer.close(written);
    }
  }

  private void changed(String path, ShadowEntry old) {
    if (old.content() instanceof ShadowEntry.Output output) {
      skipped.add(path.substring(0, output.rootLength()));
    } else {
      originals.put(path, old);
    }
  }

  /** What git has comes last, since it can do without room. */
  private void keepOriginals() throws IOException {
    Map<String, List<Committed>> byStore = new HashMap<>();
    for (Map.Entry<String, ShadowEntry> original : originals.entrySet()) {
      String path = original.getKey();
      ShadowEntry old = original.getValue();
      if (old.content() instanceof ShadowEntry.Blob blob) {
        byStore
            .computeIfAbsent(blob.store(), any -> new ArrayList<>())
            .add(new Committed(path, old.stat(), blob.id()));
      } else if (old.content() instanceof ShadowEntry.Copy copy) {
        keepCopy(path, old, copy);
      } else if (old.content() instanceof ShadowEntry.Lost lost) {
        note(writer.lose(path, old.stat(), lost.why()));
      } else if (old.stat().hasContent()) {
        note(writer.lose(path, old.stat(), "it changed before it was copied"));
      } else {
        note(writer.keep(path, old.stat()));
      }
    }
    byStore.forEach(this::keepBlobs);
  }

  private void keepCopy(String path, ShadowEntry old, ShadowEntry.Copy copy) throws IOException {
    try {
      shadow.open(copy, old.stat()).close();
    } catch (IOException e) {
      note(writer.lose(path, old.stat(), "its copy is no longer in the store"));
      return;
    }
    JournalStep.Kept kept = writer.keepFrom(() -> shadow.open(copy, old.stat()), path, old.stat());
    if (kept.isLost() && old.work()) {
      throw new IOException("the journal cannot take " + header.show(path) + ": " + kept.loss());
    }
    note(kept);
  }

  private void keepBlobs(String store, List<Committed> files) {
    Path data = OsText.path(store);
    Repository repository = new Repository(data, data, data);
    for (int start = 0, end = 0; start < files.size(); start = end) {
      for (long bytes = 0;
          end < files.size() && end - start < MAX_BATCH_FILES && bytes < MAX_BATCH_BYTES; ) {
        bytes += files.get(end++).stat().size();
      }
      List<Committed> batch = files.subList(start, end);
      Map<String, byte[]> blobs = Map.of();
      String why = "git no longer has it";
      try {
        blobs = Blobs.read(repository, batch.stream().map(Committed::blob).distinct().toList());
      } catch (UnreadableRepositoryException e) {
        why = e.problem();
      }
      for (Committed file : batch) {
        byte[] content = blobs.get(file.blob());
        note(
            content == null
                ? writer.lose(file.path(), file.stat(), why)
                : writer.keepFrom(
                    () -> new ByteArrayInputStream(content), file.path(), file.stat()));
      }
    }
  }

  private void note(JournalStep.Kept kept) {
    if (kept.isLost() && kept.stat().hasContent()) {
      losses.add(kept);
    }
  }

  /**
   * Names are vacated innermost first, and taken outermost first. What moves waits under a spare
   * name in between, since two may have changed places.
   */
  private void rearrange() {
    Map<String, JournalStep> vacating = new TreeMap<>(Comparator.reverseOrder());
    List<JournalStep> taking = new ArrayList<>();
    difference.gone().keySet().stream()
        .filter(originals::containsKey)
        .forEach(path -> vacating.put(path, new JournalStep.Removed(path)));
    for (Difference.Present one : touched) {
      Difference.Origin origin = one.origin();
      if (origin == null) {
        taking.add(new JournalStep.Made(one.path()));
      } else if (origin.displaced()) {
        String spare = header.workspace() + "/" + UndoFileWriter.spareName();
        vacating.put(origin.path(), new JournalStep.Moved(origin.path(), spare));
        taking.add(new JournalStep.Moved(spare, one.path()));
      }
    }
    vacating.values().forEach(writer::append);
    taking.forEach(writer::append);
  }

  private void seal() {
    int sealed = 0;
    for (Difference.Present one : touched) {
      Difference.Origin origin = one.origin();
      JournalStep.Sealed left = JournalStep.Sealed.of(one.path(), one.stat());
      if (origin != null
          && !origin.sameContent()
          && origin.entry().stat().version() == one.stat().version()) {
        left = left.asRewritten();
      }
      writer.append(
          ++sealed > MAX_SUMMED_FILES
              ? left
              : left.withChecksum(Versions.checksumOf(one.path(), one.stat())));
    }
  }
}
