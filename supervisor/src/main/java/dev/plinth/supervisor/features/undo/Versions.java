package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Finds what a command left in a file that has changed since, where a later journal kept it. */
final class Versions {
  private static final int MAX_SUMMED_BYTES = 256 << 10;

  private final Selection selection;
  private final NetChanges changes;
  private @Nullable Map<Long, JournalStep.Kept> kept;
  private @Nullable Set<List<Long>> sealed;

  Versions(Selection selection, NetChanges changes) {
    this.selection = selection;
    this.changes = changes;
  }

  JournalStep.@Nullable Kept contentOf(JournalStep.Sealed left) {
    if (kept == null) {
      Set<Long> wanted = new HashSet<>();
      changes.gaps().forEach(gap -> wanted.add(gap.left().version()));
      changes.forEach(
          (path, entry) -> {
            if (entry.left() != null) {
              wanted.add(entry.left().version());
            }
          });
      kept = selection.history().findKept(selection.journals().get(0), wanted);
    }
    return kept.get(left.version());
  }

  /** Whether the file holds what the command left, as it does again once a later edit is undone. */
  boolean stillHolds(JournalStep.Sealed left, String path, FileStat now) {
    if (now.version() == left.version()) {
      return left.describes(now)
          || (left.checksum() == 0
              ? isAccountedFor(now)
              : left.checksum() == checksumOf(path, now));
    }
    JournalStep.Kept content = contentOf(left);
    try {
      return content != null && Journal.matches(content, OsText.path(path), now);
    } catch (IOException e) {
      return false;
    }
  }

  /** Zero for anything but a small file that can be read. */
  static long checksumOf(String path, @Nullable FileStat file) {
    if (file == null || !file.isFile() || file.size() > MAX_SUMMED_BYTES) {
      return 0;
    }
    try (InputStream content = Files.newInputStream(OsText.path(path), LinkOption.NOFOLLOW_LINKS)) {
      return checksumOf(content.readNBytes((int) file.size()));
    } catch (IOException e) {
      return 0;
    }
  }

  private static long checksumOf(byte[] content) {
    CRC32C sum = new CRC32C();
    sum.update(content);
    return 1L << 32 | sum.getValue();
  }

  /** Whether a recorded rename or change of mode explains the file's change time. */
  private boolean isAccountedFor(FileStat file) {
    if (sealed == null) {
      sealed = selection.history().versionsAndChangeTimes(selection.journals().get(0));
    }
    return sealed.contains(List.of(file.version(), file.changed()));
  }

  /** Whether the later command found the content that the earlier one left. */
  boolean isBridged(NetChanges.Gap gap) {
    if (gap.left().version() == gap.found().stat().version()) {
      try {
        return (gap.left().checksum() == 0 || gap.found().isLost())
            ? isAccountedFor(gap.found().stat())
            : gap.left().checksum() == checksumOf(Journal.contentOf(gap.found()));
      } catch (IOException e) {
        return false;
      }
    }
    JournalStep.Kept content = contentOf(gap.left());
    try {
      return content != null && Journal.matches(content, gap.found());
    } catch (IOException e) {
      return false;
    }
  }
}
