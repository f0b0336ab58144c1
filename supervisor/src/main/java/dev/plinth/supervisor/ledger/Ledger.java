package dev.plinth.supervisor.ledger;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Exclusive;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Appends records. It keeps no state: each append reads the last record under the lock, so any
 * number of supervisors can share the file, and it can be moved away at any time.
 */
public final class Ledger {
  private static final Set<String> OWN_FIELDS =
      Set.of("v", "seq", "time", "event", "session", "call", "truncated", "prev", "hash");

  private final Path file;

  public Ledger(Nest nest) {
    file = fileIn(nest);
  }

  static Path fileIn(Nest nest) {
    return nest.root().resolve("ledger").resolve("ledger.jsonl");
  }

  /**
   * Adds one record, wholly or not at all.
   *
   * @param mask takes the secrets out of a text
   * @throws PlinthException if it was not written
   */
  public void append(
      String event,
      @Nullable String session,
      @Nullable String call,
      Json fields,
      UnaryOperator<String> mask) {
    Json record = stamped(event).put("session", session).put("call", call);
    RecordSanitizer clipper = new RecordSanitizer(mask);
    fields
        .fields()
        .forEach(
            (name, value) ->
                record.put(OWN_FIELDS.contains(name) ? name + "_" : name, clipper.clip(value)));
    record.put("truncated", clipper.clipped() ? true : null);
    try {
      Exclusive.with(file, () -> write(record));
    } catch (IOException e) {
      throw new PlinthException(
          "cannot write the ledger %s (%s). Check that its disk is writable and not full."
              .formatted(file, e),
          e);
    }
  }

  private static Json stamped(String event) {
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    return new Json().put("time", now).put("event", event);
  }

  private long write(Json record) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      long size = channel.size();
      byte[] fragment = lineEndingAt(channel, size);
      long end = size - fragment.length;
      ChainEntry last = end == 0 ? ChainEntry.START : ChainEntry.of(lineEndingAt(channel, end - 1));
      if (fragment.length > 0) {
        // A writer died in mid-record. Keep its bytes, and go on from the last whole one.
        Path kept = Files.write(Files.createTempFile(file.getParent(), "torn-", ".txt"), fragment);
        channel.truncate(end);
        end = put(channel, end, last.next(stamped("repair").put("kept_in", OsText.of(kept))));
        last = ChainEntry.of(lineEndingAt(channel, end - 1));
      }
      return put(channel, end, last.next(record));
    } catch (ChainEntry.Broken e) {
      throw new PlinthException(
          ("cannot add to the ledger %s: its last line is unusable, as %s. It was left as it is."
                  + " Look with `plinth log --verify`, and move the file aside to start a new one.")
              .formatted(file, e.getMessage()),
          e);
    }
  }

  private static long put(FileChannel channel, long end, byte[] line) throws IOException {
    try {
      ByteBuffer rest = ByteBuffer.wrap(line);
      while (rest.hasRemaining()) {
        channel.write(rest, end + rest.position());
      }
      return end + line.length;
    } catch (IOException e) {
      // A full disk can take part of a line.
      channel.truncate(end);
      throw e;
    }
  }

  /** The bytes between the last line feed before {@code end} and {@code end}. */
  private static byte[] lineEndingAt(FileChannel channel, long end)
      throws IOException, ChainEntry.Broken {
    for (int window = 2 << 10; window <= ChainEntry.MAX_LINE_BYTES; window *= 4) {
      ByteBuffer tail = ByteBuffer.allocate((int) Math.min(window, end));
      while (tail.hasRemaining()) {
        if (channel.read(tail, end - tail.remaining()) < 0) {
          throw new IOException("it shrank while it was read");
        }
      }
      int start = tail.limit();
      while (start > 0 && tail.get(start - 1) != '\n') {
        start--;
      }
      if (start > 0 || end <= window) {
        return Arrays.copyOfRange(tail.array(), start, tail.limit());
      }
    }
    throw new ChainEntry.Broken("it is longer than any record");
  }
}
