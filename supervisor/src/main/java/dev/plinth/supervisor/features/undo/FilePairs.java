package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What each changed path held before some commands, and after them. Build output is left out. */
final class FilePairs {
  /** Reads a file's content or a link's target. */
  interface Content {
    byte[] read() throws IOException;
  }

  /** A file or a link. */
  record Side(int mode, long size, Content content) {}

  /** A side is null where there was no file. */
  record Pair(@Nullable Side before, @Nullable Side after) {}

  private static final int MAX_BYTES = 64 << 20;

  private final NetChanges changes;
  private final Versions versions;
  private final SortedMap<String, Pair> pairs = new TreeMap<>();
  private final Map<String, String> unknown = new TreeMap<>();

  FilePairs(Nest nest, Selection selection) {
    changes = NetChanges.of(selection.journals());
    versions = new Versions(selection, changes);
    DataLossCheck lossCheck = new DataLossCheck(nest, selection.workspace());
    UndoPlan plan = new UndoPlan(changes);
    changes.gone().forEach(entry -> putBefore(entry.origin(), kept(entry.kept())));
    changes.forEach(
        (path, entry) -> {
          boolean moved = !entry.isMade() && !entry.origin().equals(path);
          if (entry.isMade() ? lossCheck.outputRootOf(path) != null : entry.isIntact() && !moved) {
            return;
          }
          Side left = left(path, entry.left());
          putAfter(path, left);
          if (!entry.isMade()) {
            putBefore(entry.origin(), entry.kept() == null ? left : kept(plan.originalOf(entry)));
          }
          if (moved && left == null) {
            addUntouched(path, entry.origin());
          }
        });
  }

  SortedMap<String, Pair> byPath() {
    return pairs;
  }

  /** Moved folders whose files cannot be listed, with the reason. */
  Map<String, String> unknown() {
    return unknown;
  }

  /** What merely moved with its folder is in no journal. */
  private void addUntouched(String folder, String origin) {
    try (DirectoryStream<Path> children = Files.newDirectoryStream(unlinked(folder + "/."))) {
      for (Path child : children) {
        String name = "/" + OsText.of(child.getFileName());
        FileStat now = changes.at(folder + name) == null ? FileStat.of(folder + name) : null;
        if (now != null && now.isDirectory()) {
          addUntouched(folder + name, origin + name);
        } else if (now != null && now.hasContent()) {
          Side same = new Side(now.mode(), now.size(), () -> read(folder + name, now));
          putBefore(origin + name, same);
          putAfter(folder + name, same);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      unknown.put(folder, "it has been moved or removed since");
    }
  }

  private void putBefore(String path, @Nullable Side side) {
    if (side != null) {
      pairs.merge(
          path,
          new Pair(side, null),
          (known, unused) -> known.before() != null ? known : new Pair(side, known.after()));
    }
  }

  private void putAfter(String path, @Nullable Side side) {
    if (side != null) {
      pairs.merge(path, new Pair(null, side), (known, unused) -> new Pair(known.before(), side));
    }
  }

  private @Nullable Side left(String path, JournalStep.@Nullable Sealed left) {
    FileStat now = FileStat.of(path);
    if (left == null || left.open() || (now != null && now.version() == left.version())) {
      return now == null || !now.hasContent()
          ? null
          : new Side(left == null ? now.mode() : left.mode(), now.size(), () -> read(path, now));
    }
    if (!new FileStat(left.mode(), 0, 0, 0, 0, 0, 0).hasContent()) {
      return null;
    }
    Side later = kept(versions.contentOf(left));
    return later != null
        ? new Side(left.mode(), later.size(), later.content())
        : new Side(
            left.mode(),
            0,
            () -> {
              throw new IOException("it has been changed since");
            });
  }

  private static @Nullable Side kept(JournalStep.@Nullable Kept kept) {
    if (kept == null || !kept.stat().hasContent()) {
      return null;
    }
    return new Side(
        kept.stat().mode(),
        kept.stat().size(),
        () -> {
          if (kept.isLost()) {
            throw new IOException("it was not kept: " + kept.loss());
          }
          requireSmall(kept.stat());
          return Journal.contentOf(kept);
        });
  }

  private static byte[] read(String path, FileStat now) throws IOException {
    Path file = unlinked(path);
    if (now.isLink()) {
      return OsText.encode(OsText.of(Files.readSymbolicLink(file)));
    }
    requireSmall(now);
    try (InputStream content = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      return content.readNBytes((int) now.size());
    }
  }

  /** A command may have put a link to a secret in a folder's place. */
  private static Path unlinked(String path) throws IOException {
    Path folder = OsText.path(PathTree.parentOf(path) + "/");
    if (!folder.toRealPath().equals(folder)) {
      throw new IOException("its folder has become a link");
    }
    return OsText.path(path);
  }

  private static void requireSmall(FileStat file) throws IOException {
    if (file.size() > MAX_BYTES) {
      throw new IOException("it is larger than " + (MAX_BYTES >> 20) + " MiB");
    }
  }
}
