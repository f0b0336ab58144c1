package dev.plinth.supervisor.ledger;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the ledger in constant memory while others write to it. */
public final class LedgerReader {
  private static final int MAX_PROBLEMS = 20;
  private static final int FIRST_WINDOW_BYTES = 128 << 10;
  private static final int POLL_MILLIS = 200;

  /**
   * What a reading found.
   *
   * @param lastHash of the newest record; keep it elsewhere to notice a later cut
   * @param problems the first few, each naming its line
   * @param unfinished the file ends in part of a record, which the next writer sets aside
   * @param end the position after the last whole line
   */
  public record Verification(
      long records, String lastHash, List<String> problems, boolean unfinished, long end) {
    public boolean intact() {
      return problems.isEmpty();
    }
  }

  private final Path file;

  public LedgerReader(Nest nest) {
    file = Ledger.fileIn(nest);
  }

  public Path file() {
    return file;
  }

  public Verification verify() {
    return scan(new Scan(null, 0));
  }

  /** Passes on each intact record, oldest first, and skips the others. */
  public Verification read(Consumer<Json> records) {
    return read(0, records);
  }

  /** As {@link #read(Consumer)}, for the lines that start at or after a position. */
  public Verification read(long position, Consumer<Json> records) {
    Verification found = scan(new Scan(records, position));
    if (found.intact() || position == 0) {
      return found;
    }
    // Only a reading from the start can number the lines.
    return new Verification(
        found.records(), found.lastHash(), verify().problems(), found.unfinished(), found.end());
  }

  /**
   * A position near the end from which a reading has all that is wanted.
   *
   * @param enough gives a test, which gets the records from some position on, and passes for one of
   *     them if nothing earlier is needed
   */
  public long positionFor(Supplier<Predicate<Json>> enough) {
    long size = file.toFile().length();
    for (long window = FIRST_WINDOW_BYTES; window < size / 4; window *= 4) {
      Predicate<Json> test = enough.get();
      AtomicBoolean passed = new AtomicBoolean();
      scan(new Scan(record -> passed.compareAndSet(false, test.test(record)), size - window));
      if (passed.get()) {
        return size - window;
      }
    }
    return 0;
  }

  /**
   * Goes on after a reading, until {@code stop} completes. If the file is moved away, it goes on
   * with the new one.
   */
  public void follow(
      Verification read, Consumer<Json> records, Consumer<String> problems, Future<?> stop)
      throws InterruptedException {
    long position = read.end();
    String newest = read.intact() ? read.lastHash() : "";
    while (!stop.isDone()) {
      Thread.sleep(POLL_MILLIS);
      if (position > 0 && !endsWith(position, newest)) {
        position = 0;
      }
      if (file.toFile().length() > position) {
        Verification found = read(position, records);
        found.problems().forEach(problems);
        if (found.end() > position) {
          position = found.end();
          newest = found.intact() ? found.lastHash() : "";
        }
      }
    }
  }

  /** Whether the line that ends at the position is still the one with this hash. */
  private boolean endsWith(long position, String hash) {
    byte[] expected =
        (hash.isEmpty() ? "\n" : hash + "\"}\n").getBytes(StandardCharsets.ISO_8859_1);
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(Math.max(0, position - expected.length));
      return Arrays.equals(in.readNBytes(expected.length), expected);
    } catch (IOException e) {
      return false;
    }
  }

  private Verification scan(Scan scan) {
    try (FileChannel channel = FileChannel.open(file)) {
      InputStream in = Channels.newInputStream(channel.position(scan.position));
      byte[] block = new byte[64 << 10];
      for (int length = in.read(block); length > 0; length = in.read(block)) {
        scan.feed(block, length);
      }
    } catch (NoSuchFileException e) {
      // Nothing has been recorded yet.
    } catch (IOException e) {
      throw new PlinthException(
          "cannot read the ledger " + file + " (" + e + "). Check its permissions.", e);
    }
    return new Verification(
        scan.count, scan.last.hash(), scan.problems, scan.line.size() > 0, scan.end);
  }

  private static final class Scan {
    private final @Nullable Consumer<Json> records;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final List<String> problems = new ArrayList<>();
    private ChainEntry last = ChainEntry.START;
    private boolean afterBrokenLine;
    private long number;
    private long count;

    private long position;
    private long end;
    private boolean inEarlierLine;

    /** It starts a byte early, to see whether a line starts at the position. */
    Scan(@Nullable Consumer<Json> records, long from) {
      this.records = records;
      position = Math.max(0, from - 1);
      end = from;
      inEarlierLine = from > 0;
      afterBrokenLine = from > 0;
    }

    void feed(byte[] block, int length) {
      int start = 0;
      for (int at = 0; at < length; at++) {
        if (block[at] == '\n') {
          gather(block, start, at);
          if (!inEarlierLine) {
            check(line.toByteArray());
          }
          inEarlierLine = false;
          end = position + at + 1;
          line.reset();
          start = at + 1;
        }
      }
      gather(block, start, length);
      position += length;
    }

    private void gather(byte[] block, int start, int stop) {
      line.write(block, start, Math.min(stop - start, ChainEntry.MAX_LINE_BYTES - line.size()));
    }

    private void check(byte[] bytes) {
      number++;
      try {
        ChainEntry link = ChainEntry.of(bytes);
        boolean follows = link.seq() == last.seq() + 1 && link.previous().equals(last.hash());
        if (!follows && !afterBrokenLine) {
          report("it does not follow the line before; records were removed, added or moved");
        }
        last = link;
        afterBrokenLine = false;
        count++;
        if (records != null) {
          records.accept(Json.parse(bytes));
        }
      } catch (ChainEntry.Broken | IOException e) {
        report(String.valueOf(e.getMessage()));
        afterBrokenLine = true;
      }
    }

    private void report(String why) {
      if (problems.size() < MAX_PROBLEMS) {
        problems.add("line " + number + ": " + why);
      }
    }
  }
}
