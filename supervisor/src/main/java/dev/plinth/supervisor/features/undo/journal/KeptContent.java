package dev.plinth.supervisor.features.undo.journal;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what was kept of a file, from its journal or from shared chunks. */
final class KeptContent implements Closeable {
  private final Chunks chunks;
  private final Iterator<Long> ids;
  private final @Nullable InputStream inline;
  private long toSkip;
  private long left;

  KeptContent(JournalStep.Kept kept) throws IOException {
    chunks = new Chunks(Objects.requireNonNull(kept.journal().getParent()));
    ids = kept.chunks().iterator();
    inline = ids.hasNext() ? null : Files.newInputStream(kept.journal());
    toSkip = kept.offset();
    left = kept.stat().size();
  }

  boolean hasNext() {
    return left > 0;
  }

  /** The next {@link Chunks#BYTES}, or the rest. */
  byte[] next() throws IOException {
    int count = (int) Math.min(left, Chunks.BYTES);
    left -= count;
    if (inline == null) {
      return chunks.read(ids.next(), count);
    }
    inline.skipNBytes(toSkip);
    toSkip = 0;
    byte[] bytes = new byte[count];
    if (inline.readNBytes(bytes, 0, count) < count) {
      throw new EOFException("the journal is cut short");
    }
    return bytes;
  }

  @Override
  public void close() throws IOException {
    if (inline != null) {
      inline.close();
    }
  }
}
