package dev.plinth.supervisor.journal;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.work.Stamp;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A journal in the store. One that was cut short is read as far as it is whole. */
public record Journal(Path file, Header header) {

  /** Null if the file is gone or is no journal. */
  static @Nullable Journal open(Path file) {
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file), 1024))) {
      return new Journal(file, Format.readHeader(in, file));
    } catch (IOException | DateTimeParseException e) {
      return null;
    }
  }

  /** Passes on each step, and tells whether the journal was whole. */
  public boolean read(Consumer<Step> steps) {
    try (FileChannel channel = FileChannel.open(file);
        Tracked buffer = new Tracked(channel)) {
      DataInputStream in = new DataInputStream(buffer);
      long size = channel.size();
      Format.readHeader(in, file);
      while (true) {
        Step step = Format.readStep(in, file, buffer::position);
        if (step instanceof Step.Ended) {
          return true;
        }
        if (step instanceof Step.Kept kept && kept.stamp().hasContent() && !kept.isLost()) {
          if (kept.offset() + kept.stamp().size() > size) {
            return false;
          }
          in.skipNBytes(kept.stamp().size());
        }
        steps.accept(step);
      }
    } catch (IOException | UncheckedIOException e) {
      return false;
    }
  }

  /** Writes a kept file's content, or a kept link's target. */
  public static void copy(Step.Kept kept, WritableByteChannel target) throws IOException {
    try (FileChannel source = FileChannel.open(kept.journal())) {
      for (long done = 0; done < kept.stamp().size(); ) {
        long count = source.transferTo(kept.offset() + done, kept.stamp().size() - done, target);
        if (count <= 0) {
          throw new EOFException("the journal is cut short");
        }
        done += count;
      }
    }
  }

  /** The whole of what was kept, for content that is known to be small. */
  public static byte[] contentOf(Step.Kept kept) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    copy(kept, Channels.newChannel(bytes));
    return bytes.toByteArray();
  }

  /** Whether the file or link holds just what was kept. */
  public static boolean matches(Step.Kept kept, Path file, Stamp now) throws IOException {
    if (!now.hasTypeOf(kept.stamp().mode()) || now.size() != kept.stamp().size() || kept.isLost()) {
      return false;
    }
    if (now.isLink()) {
      return OsText.decode(contentOf(kept)).equals(OsText.of(Files.readSymbolicLink(file)));
    }
    try (InputStream old = Files.newInputStream(kept.journal());
        InputStream present = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      old.skipNBytes(kept.offset());
      for (long left = now.size(); left > 0; left -= JournalWriter.CHUNK) {
        int count = (int) Math.min(left, JournalWriter.CHUNK);
        if (!Arrays.equals(old.readNBytes(count), present.readNBytes(count))) {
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
