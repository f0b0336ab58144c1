package dev.plinth.supervisor.journal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.host.Background;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.work.Stamp;
import dev.plinth.supervisor.work.WorkspaceData;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Appends to a journal. Kept content is in the file before its original changes. Other steps are
 * buffered for a moment, since losing them to a kill loses nobody's data.
 */
public final class JournalWriter {
  static final int CHUNK = 64 << 10;

  private static final long MAX_FILE_BYTES = 64L << 20;
  private static final long MAX_JOURNAL_BYTES = 512L << 20;
  private static final Duration FLUSH_DELAY = Duration.ofMillis(100);

  private final Path directory;
  private final Path file;
  private final Header header;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(buffer);
  private @Nullable FileChannel channel;
  private @Nullable String failure;
  private boolean flushDue;
  private boolean closed;
  private long written;
  private long contentBudget = MAX_JOURNAL_BYTES;

  public JournalWriter(Nest nest, Header header) {
    this.header = header;
    directory = WorkspaceData.directory(nest, OsText.path(header.workspace()));
    file =
        directory.resolve(header.id() + "." + Long.toHexString(System.nanoTime()) + Format.SUFFIX);
  }

  /** Why the journal has stopped, or null while it works. */
  public synchronized @Nullable String failure() {
    return failure;
  }

  /** Records nothing more. What is in the journal stays usable. */
  public synchronized void stop(String why) {
    flush();
    if (failure == null) {
      failure = why;
    }
  }

  public synchronized void append(Step step) {
    if (failure != null) {
      return;
    }
    try {
      Format.write(out, step);
    } catch (IOException e) {
      throw new AssertionError("a buffer cannot fail", e);
    }
    if (written > 2 * MAX_JOURNAL_BYTES) {
      stop("the command made too many changes");
    } else if (buffer.size() >= CHUNK) {
      flush();
    } else if (!flushDue) {
      flushDue = true;
      var unused = Background.after(FLUSH_DELAY, this::flushWhenDue);
    }
  }

  /** Keeps what is at the path now. The result says so if its content could not be kept. */
  public synchronized Step.Kept keep(String path, Stamp stamp) {
    flush();
    String loss = failure != null ? failure : obstacle(stamp);
    long start = written;
    if (loss.isEmpty()) {
      try {
        return copy(path, stamp);
      } catch (IOException e) {
        loss = e instanceof AccessDeniedException ? "it is not readable" : describe(e);
        rewind(start);
      }
    }
    Step.Kept lost = new Step.Kept(path, stamp, file, 0, loss);
    append(lost);
    flush();
    return lost;
  }

  public synchronized void flush() {
    if (failure != null || closed) {
      return;
    }
    try {
      if (channel == null) {
        create();
      }
      drain();
    } catch (IOException | PlinthException e) {
      failure = "the undo store cannot be written (" + describe(e) + ")";
    }
  }

  /** Ends the journal, or removes it if it turned out to hold no change. */
  public synchronized void close(boolean worthKeeping) {
    if (worthKeeping) {
      append(new Step.Ended());
      flush();
    }
    closed = true;
    if (channel != null) {
      try {
        channel.close();
        if (!worthKeeping || written == 0) {
          Files.delete(file);
        }
      } catch (IOException e) {
        failure = describe(e);
      }
    }
  }

  private synchronized void flushWhenDue() {
    flushDue = false;
    flush();
  }

  private String obstacle(Stamp stamp) {
    if (stamp.equals(Stamp.UNSEEN)) {
      return "its path is too long or cannot be searched";
    }
    if (!stamp.hasContent()) {
      return stamp.isDirectory() ? "" : "it is a socket, a pipe or a device";
    }
    if (stamp.size() > MAX_FILE_BYTES) {
      return "it is larger than " + (MAX_FILE_BYTES >> 20) + " MiB";
    }
    return written + stamp.size() > contentBudget
        ? "the " + (contentBudget >> 20) + " MiB of room for this command are used up"
        : "";
  }

  private Step.Kept copy(String path, Stamp stamp) throws IOException {
    Format.write(out, new Step.Kept(path, stamp, file, 0, ""));
    Step.Kept kept = new Step.Kept(path, stamp, file, written + buffer.size(), "");
    if (stamp.hasContent()) {
      Path source = OsText.path(path);
      try (InputStream content =
          stamp.isLink()
              ? new ByteArrayInputStream(OsText.encode(OsText.of(Files.readSymbolicLink(source))))
              : Files.newInputStream(source, NOFOLLOW_LINKS)) {
        byte[] chunk = new byte[(int) Math.min(stamp.size(), CHUNK)];
        for (long left = stamp.size(); left > 0; left -= chunk.length) {
          int count = (int) Math.min(left, chunk.length);
          if (content.readNBytes(chunk, 0, count) < count) {
            throw new IOException("it shrank while it was read");
          }
          buffer.write(chunk, 0, count);
          if (buffer.size() >= CHUNK) {
            drain();
          }
        }
      }
    }
    drain();
    return kept;
  }

  private void create() throws IOException {
    Nest.createPrivate(directory);
    channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    // The store must not be what fills a disk.
    long free = directory.toFile().getUsableSpace();
    contentBudget = free > 0 ? Math.min(MAX_JOURNAL_BYTES, free / 2) : MAX_JOURNAL_BYTES;
    byte[] steps = buffer.toByteArray();
    buffer.reset();
    Format.write(out, header);
    buffer.writeBytes(steps);
  }

  private void drain() throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(buffer.toByteArray());
    buffer.reset();
    while (bytes.hasRemaining()) {
      written += Objects.requireNonNull(channel).write(bytes);
    }
  }

  /** Takes back half a record, which also frees its room on a full disk. */
  private void rewind(long length) {
    buffer.reset();
    try {
      Objects.requireNonNull(channel).truncate(length);
      written = length;
    } catch (IOException e) {
      failure = describe(e);
    }
  }

  private static String describe(Exception e) {
    return Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
  }
}
