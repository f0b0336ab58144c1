package dev.plinth.supervisor.ledger;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the ledger in constant memory while others write to it. */
public final class LedgerReader {
  private static final int MAX_PROBLEMS = 20;

  /**
   * What a reading found.
   *
   * @param lastHash of the newest record; keep it elsewhere to notice a later cut
   * @param problems the first few, each naming its line
   * @param unfinished the file ends in part of a record, which the next writer sets aside
   */
  public record Verification(
      long records, String lastHash, List<String> problems, boolean unfinished) {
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
    return scan(null);
  }

  /** Passes on each intact record, oldest first, and skips the others. */
  public Verification read(Consumer<Json> records) {
    return scan(records);
  }

  private Verification scan(@Nullable Consumer<Json> records) {
    Scan scan = new Scan(records);
    try (InputStream in = Files.newInputStream(file)) {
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
    return new Verification(scan.count, scan.last.hash(), scan.problems, scan.line.size() > 0);
  }

  private static final class Scan {
    private final @Nullable Consumer<Json> records;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final List<String> problems = new ArrayList<>();
    private ChainEntry last = ChainEntry.START;
    private boolean afterBrokenLine;
    private long number;
    private long count;

    Scan(@Nullable Consumer<Json> records) {
      this.records = records;
    }

    void feed(byte[] block, int length) {
      int start = 0;
      for (int at = 0; at < length; at++) {
        if (block[at] == '\n') {
          gather(block, start, at);
          check(line.toByteArray());
          line.reset();
          start = at + 1;
        }
      }
      gather(block, start, length);
    }

    private void gather(byte[] block, int start, int end) {
      line.write(block, start, Math.min(end - start, ChainEntry.MAX_LINE_BYTES - line.size()));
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
