package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Diff;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import dev.plinth.supervisor.ledger.FileTotal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Counts the lines that commands added and removed. */
public final class FileTotals {
  private static final int MAX_COUNTED_FILES = 2_000;
  private static final int MAX_COUNTED_BYTES = 1 << 20;

  private FileTotals() {}

  /** Of the workspace's wanted commands that are not undone. Empty if the store has none. */
  public static Optional<List<FileTotal>> of(
      Nest nest, Path workspace, Predicate<JournalHeader> wanted) {
    JournalHistory history = Selection.historyOf(nest, workspace);
    Predicate<JournalHeader> standing = history.undone().negate().and(header -> !header.isUndo());
    return Selection.within(history, wanted.and(standing), List.of())
        .filter(selection -> selection.evicted().isEmpty())
        .map(selection -> of(new FilePairs(nest, selection)));
  }

  private static List<FileTotal> of(FilePairs files) {
    List<FileTotal> totals = new ArrayList<>();
    files
        .byPath()
        .forEach(
            (path, pair) -> {
              FilePairs.Side before = pair.before();
              FilePairs.Side after = pair.after();
              String change = before == null ? "created" : after == null ? "deleted" : "modified";
              String old = totals.size() < MAX_COUNTED_FILES ? textOf(before) : null;
              String fresh = old == null ? null : textOf(after);
              if (old == null || fresh == null) {
                totals.add(new FileTotal(path, change, -1, -1));
              } else if (before == null
                  || after == null
                  || before.mode() != after.mode()
                  || !old.equals(fresh)) {
                List<String> hunks = Diff.hunks(old, fresh);
                totals.add(new FileTotal(path, change, count(hunks, "+"), count(hunks, "-")));
              }
            });
    return totals;
  }

  private static int count(List<String> hunks, String sign) {
    return (int) hunks.stream().filter(line -> line.startsWith(sign)).count();
  }

  /** Null for what is large, binary or no longer to be had. */
  private static @Nullable String textOf(FilePairs.@Nullable Side side) {
    if (side == null) {
      return "";
    }
    try {
      String text = side.size() > MAX_COUNTED_BYTES ? null : OsText.decode(side.content().read());
      return text == null || text.indexOf('\0') >= 0 ? null : text;
    } catch (IOException e) {
      return null;
    }
  }
}
