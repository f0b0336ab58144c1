package dev.plinth.supervisor.features.undo.journal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.WorkspaceData;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Appends to a journal. Kept content is in the file before its original changes. Other steps are
 * buffered for a moment, since losing them to a kill loses nobody's data.
 */
public final class JournalWriter {
  public static final long MAX_FILE_BYTES = 4L << 30;
  public static final String TOO_LARGE = "it is larger than " + (MAX_FILE_BYTES >> 30) + " GiB";
  public static final String NO_ROOM = "there is no room for it in the undo store";

  private static final int BUFFER_BYTES = 64 << 10;
  private static final long MAX_COMMAND_BYTES = 4L << 30;
  private static final Duration FLUSH_DELAY = Duration.ofMillis(100);

  private final Path directory;
  private final Path file;
  private final JournalHeader header;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(buffer);
  private @Nullable FileChannel channel;
  private @Nullable String failure;
  private boolean flushDue;
  private boolean closed;
  private long written;

  /** How much more content may be stored. */
  private final AtomicLong room = new AtomicLong(MAX_COMMAND_BYTES);

  /** A large file whose pieces are stored, or why they are not. */
  public record Stored(FileStat stat, List<Long> chunks, String loss) {}

  /** Opens a file's content, or a link's target. */
  public interface Source {
    InputStream open() throws IOException;
  }

  public JournalWriter(Nest nest, JournalHeader header) {
    this.header = header;
    directory = WorkspaceData.directory(nest, OsText.path(header.workspace()));
    file =
        directory.resolve(
            header.id() + "." + Long.toHexString(System.nanoTime()) + JournalFormat.SUFFIX);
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

  public synchronized void append(JournalStep step) {
    if (failure != null) {
      return;
    }
    try {
      JournalFormat.write(out, step);
    } catch (IOException e) {
      throw new AssertionError("a buffer cannot fail", e);
    }
    if (written > 2 * MAX_COMMAND_BYTES) {
      stop("the command made too many changes");
    } else if (buffer.size() >= BUFFER_BYTES) {
      flush();
    } else if (!flushDue) {
      flushDue = true;
      var unused = Background.after(FLUSH_DELAY, this::flushWhenDue);
    }
  }

  /** Whether the file's content goes into shared chunks. */
  public static boolean isLarge(FileStat stat) {
    return stat.isFile() && stat.size() > Chunks.BYTES;
  }

  /** The slow part of keeping a large file. Other threads may use the journal meanwhile. */
  public Stored store(String path, FileStat stat) {
    return store(at(path, stat), stat);
  }

  private Stored store(Source source, FileStat stat) {
    flush();
    if (stat.size() > MAX_FILE_BYTES) {
      return new Stored(stat, List.of(), TOO_LARGE);
    }
    AtomicLong taken = new AtomicLong();
    try (InputStream content = source.open()) {
      LongPredicate take =
          bytes -> {
            taken.addAndGet(bytes);
            return room.addAndGet(-bytes) >= 0;
          };
      return new Stored(stat, new Chunks(directory).store(content, stat.size(), take), "");
    } catch (IOException | PlinthException e) {
      room.addAndGet(taken.get());
      return new Stored(stat, List.of(), whyNotKept(e));
    }
  }

  /** Keeps what is at the path now. The result says so if its content could not be kept. */
  public JournalStep.Kept keep(String path, FileStat stat) {
    return keep(path, stat, null);
  }

  /** As {@link #keep(String, FileStat)}, using what {@link #store} gave if the file is still so. */
  public JournalStep.Kept keep(String path, FileStat stat, @Nullable Stored stored) {
    return keep(at(path, stat), path, stat, stored);
  }

  /** Keeps what was at the path, from a copy of it. */
  public JournalStep.Kept keepFrom(Source copy, String path, FileStat stat) {
    return keep(copy, path, stat, null);
  }

  private synchronized JournalStep.Kept keep(
      Source source, String path, FileStat stat, @Nullable Stored stored) {
    flush();
    String loss = failure != null ? failure : obstacle(stat);
    List<Long> chunks = List.of();
    if (loss.isEmpty() && isLarge(stat)) {
      Stored fresh = stored != null && stored.stat().equals(stat) ? stored : store(source, stat);
      loss = fresh.loss();
      chunks = fresh.chunks();
    }
    long start = written;
    if (loss.isEmpty()) {
      try {
        return write(source, path, stat, chunks);
      } catch (IOException e) {
        loss = whyNotKept(e);
        rewind(start);
      }
    }
    return lose(path, stat, loss);
  }

  /** Notes what was at the path, and why its content is not kept. */
  public synchronized JournalStep.Kept lose(String path, FileStat stat, String loss) {
    JournalStep.Kept lost = new JournalStep.Kept(path, stat, file, 0, loss, List.of());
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
      append(new JournalStep.Ended());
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

  private String obstacle(FileStat stat) {
    if (stat.equals(FileStat.UNSEEN)) {
      return "its path is too long or cannot be searched";
    }
    if (!stat.hasContent()) {
      return stat.isDirectory() ? "" : "it is a socket, a pipe or a device";
    }
    if (closed) {
      return "its command has ended";
    }
    return !isLarge(stat) && stat.size() > Math.max(0, room.get()) ? NO_ROOM : "";
  }

  private static Source at(String path, FileStat stat) {
    Path file = OsText.path(path);
    return () ->
        stat.isLink()
            ? new ByteArrayInputStream(OsText.encode(OsText.of(Files.readSymbolicLink(file))))
            : Files.newInputStream(file, NOFOLLOW_LINKS);
  }

  private JournalStep.Kept write(Source source, String path, FileStat stat, List<Long> chunks)
      throws IOException {
    JournalFormat.write(out, new JournalStep.Kept(path, stat, file, 0, "", chunks));
    JournalStep.Kept kept =
        new JournalStep.Kept(path, stat, file, written + buffer.size(), "", chunks);
    if (stat.hasContent() && chunks.isEmpty()) {
      try (InputStream content = source.open()) {
        byte[] bytes = new byte[(int) stat.size()];
        if (content.readNBytes(bytes, 0, bytes.length) < bytes.length) {
          throw new IOException("it shrank while it was read");
        }
        buffer.writeBytes(bytes);
        room.addAndGet(-bytes.length);
      }
    }
    drain();
    return kept;
  }

  private void create() throws IOException {
    Nest.createPrivate(directory);
    channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    // The store must not be what fills a disk.
    File disk = directory.toFile();
    if (disk.getTotalSpace() > 0) {
      room.set(Math.min(MAX_COMMAND_BYTES, disk.getUsableSpace() / 2));
    }
    byte[] steps = buffer.toByteArray();
    buffer.reset();
    JournalFormat.write(out, header);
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

  private static String whyNotKept(Exception e) {
    return e instanceof AccessDeniedException ? "it is not readable" : describe(e);
  }

  private static String describe(Exception e) {
    return Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
  }
}
