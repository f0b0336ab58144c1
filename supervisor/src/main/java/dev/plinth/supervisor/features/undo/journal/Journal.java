package dev.plinth.supervisor.features.undo.journal;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A journal in the store. One that was cut short is read as far as it is whole. */
public record Journal(Path file, JournalHeader header) {

  /** Null if the file is gone or is no journal. */
  static @Nullable Journal open(Path file) {
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file), 1024))) {
      return new Journal(file, JournalFormat.readHeader(in, file));
    } catch (IOException | DateTimeParseException e) {
      return null;
    }
  }

  /** Passes on each step, and tells whether the journal was whole. */
  public boolean read(Consumer<JournalStep> steps) {
    try {
      return scan(file, steps);
    } catch (IOException e) {
      return false;
    }
  }

  /** As {@link #read}, but only a journal that is cut short or gone passes without an error. */
  static boolean scan(Path file, Consumer<JournalStep> steps) throws IOException {
    try (FileChannel channel = FileChannel.open(file);
        Tracked buffer = new Tracked(channel)) {
      DataInputStream in = new DataInputStream(buffer);
      long size = channel.size();
      JournalFormat.readHeader(in, file);
      while (true) {
        JournalStep step = JournalFormat.readStep(in, file, buffer::position);
        if (step instanceof JournalStep.Ended) {
          return true;
        }
        if (step instanceof JournalStep.Kept kept
            && kept.stat().hasContent()
            && !kept.isLost()
            && kept.chunks().isEmpty()) {
          if (kept.offset() + kept.stat().size() > size) {
            return false;
          }
          in.skipNBytes(kept.stat().size());
        }
        steps.accept(step);
      }
    } catch (EOFException | NoSuchFileException e) {
      return false;
    } catch (UncheckedIOException | DateTimeParseException e) {
      throw new IOException(e);
    }
  }

  /** Writes a kept file's content, or a kept link's target. */
  public static void copy(JournalStep.Kept kept, WritableByteChannel target) throws IOException {
    try (KeptContent content = new KeptContent(kept)) {
      while (content.hasNext()) {
        ByteBuffer bytes = ByteBuffer.wrap(content.next());
        while (bytes.hasRemaining()) {
          target.write(bytes);
        }
      }
    }
  }

  /** The whole of what was kept, for content that is known to be small. */
  public static byte[] contentOf(JournalStep.Kept kept) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    copy(kept, Channels.newChannel(bytes));
    return bytes.toByteArray();
  }

  /** Whether the file or link holds just what was kept. */
  public static boolean matches(JournalStep.Kept kept, Path file, FileStat now) throws IOException {
    if (!now.hasTypeOf(kept.stat().mode()) || now.size() != kept.stat().size() || kept.isLost()) {
      return false;
    }
    if (now.isLink()) {
      return OsText.decode(contentOf(kept)).equals(OsText.of(Files.readSymbolicLink(file)));
    }
    try (KeptContent old = new KeptContent(kept);
        InputStream present = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      byte[] found = new byte[(int) Math.min(now.size(), Chunks.BYTES)];
      while (old.hasNext()) {
        byte[] piece = old.next();
        int count = present.readNBytes(found, 0, piece.length);
        if (!Arrays.equals(piece, 0, piece.length, found, 0, count)) {
          return false;
        }
      }
      return true;
    }
  }

  /** Whether the same content was kept both times. */
  public static boolean matches(JournalStep.Kept one, JournalStep.Kept other) throws IOException {
    if (one.isLost() || other.isLost() || one.stat().size() != other.stat().size()) {
      return false;
    }
    try (KeptContent first = new KeptContent(one);
        KeptContent second = new KeptContent(other)) {
      while (first.hasNext()) {
        if (!Arrays.equals(first.next(), second.next())) {
          return false;
        }
      }
      return true;
    }
  }

  /** A buffer that knows how far its reader has come. */
  private static final class Tracked extends BufferedInputStream {
    private final FileChannel channel;

    Tracked(FileChannel channel) {
      super(Channels.newInputStream(channel));
      this.channel = channel;
    }

    long position() {
      try {
        return channel.position() - (count - pos);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
