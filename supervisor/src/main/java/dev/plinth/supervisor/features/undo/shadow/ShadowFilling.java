package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.undo.journal.JournalWriter;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gives content to the entries that lack it: a blob where a commit has one, or else a copy. */
final class ShadowFilling {
  /** A larger file is copied even if a commit has it. */
  private static final int MAX_BLOB_BYTES = 16 << 20;

  private static final int ATTEMPTS = 3;

  /** {@code output} is the length of the root of the output that it lies in, or zero. */
  private record Folder(String path, int output) {}

  private record Wanted(String path, long size) {}

  private final ShadowIndex index;
  private final Copies copies;
  private final Commits commits;
  private final DataLossCheck lossCheck;
  private final List<Wanted> wanted = new ArrayList<>();
  private final Map<Long, Long> sizes;
  private long room;

  /** Finds what needs content. */
  ShadowFilling(
      ShadowIndex index,
      Copies copies,
      Commits commits,
      ShadowScope scope,
      DataLossCheck lossCheck) {
    this.index = index;
    this.copies = copies;
    this.commits = commits;
    this.lossCheck = lossCheck;
    sizes = copies.sizes();
    commits.lookAgain();
    Deque<Folder> folders = new ArrayDeque<>();
    for (String root : scope.roots()) {
      ShadowEntry entry = index.at(root);
      if (entry != null) {
        judge(root, entry, new Folder(PathTree.parentOf(root), 0), folders);
      }
    }
    while (!folders.isEmpty()) {
      Folder folder = folders.pop();
      // Only values are replaced meanwhile.
      index
          .in(folder.path())
          .forEach(
              (name, entry) -> {
                String path = folder.path() + "/" + name;
                if (!scope.skips(path)) {
                  judge(path, entry, folder, folders);
                }
              });
    }
  }

  long wantedBytes() {
    return wanted.stream().mapToLong(Wanted::size).sum();
  }

  /** Keeps what fits in so many bytes. Says why each of the other files is not kept. */
  Map<String, String> keep(long bytes) throws IOException {
    room = bytes;
    if (wantedBytes() > room) {
      // Sources are small, so it is data that goes without.
      wanted.sort(Comparator.comparingLong(Wanted::size));
    }
    Map<String, String> lost = new TreeMap<>();
    try (WorkingFiles files = new WorkingFiles()) {
      for (Wanted one : wanted) {
        ShadowEntry kept = keep(files, one.path(), Objects.requireNonNull(index.at(one.path())));
        index.put(one.path(), kept);
        if (kept != null && kept.content() instanceof ShadowEntry.Lost loss) {
          lost.put(one.path(), loss.why());
        }
      }
    } finally {
      copies.finish();
    }
    return lost;
  }

  private void judge(String path, ShadowEntry entry, Folder folder, Deque<Folder> folders) {
    ShadowEntry.Content content = entry.content();
    if (entry.stat().isDirectory()) {
      // A repository inside build output has tracked files of its own.
      int output = folder.output() > 0 ? folder.output() : outputLength(path);
      if (output > 0 && Files.exists(OsText.path(path + "/.git"))) {
        output = 0;
      }
      folders.push(new Folder(path, output));
      set(path, entry, output > 0 ? new ShadowEntry.Output(output) : new ShadowEntry.Unkept(false));
    } else if (content instanceof ShadowEntry.Copy copy) {
      boolean damaged = sizes.getOrDefault(copy.file(), -1L) < copy.offset() + entry.stat().size();
      if (damaged) {
        want(path, entry.with(new ShadowEntry.Unkept(entry.work())));
      } else if (entry.work() && commits.hasMoved(folder.path()) && blobAt(path) != null) {
        index.put(path, new ShadowEntry(entry.stat(), lossCheck.isWork(path), content));
      }
    } else if (content instanceof ShadowEntry.Blob blob) {
      // Git may prune what no commit has any more.
      if (commits.hasMoved(folder.path()) && !blob.equals(blobAt(path))) {
        want(path, new ShadowEntry(entry.stat(), true, new ShadowEntry.Unkept(false)));
      }
    } else {
      boolean wasWork = content instanceof ShadowEntry.Unkept unkept && unkept.wasWork();
      int output = wasWork ? 0 : folder.output() > 0 ? folder.output() : outputLength(path);
      if (output > 0) {
        set(path, entry, new ShadowEntry.Output(output));
      } else if (entry.stat().hasContent()) {
        want(path, entry);
      }
    }
  }

  private void set(String path, ShadowEntry entry, ShadowEntry.Content content) {
    if (!content.equals(entry.content())) {
      index.put(path, entry.with(content));
    }
  }

  private void want(String path, ShadowEntry entry) {
    index.put(path, entry);
    wanted.add(new Wanted(path, entry.stat().size()));
  }

  private int outputLength(String path) {
    String root = lossCheck.outputRootOf(path);
    return root == null ? 0 : root.length();
  }

  private ShadowEntry.@Nullable Blob blobAt(String path) {
    Commits.Head head = commits.headOf(PathTree.parentOf(path));
    String id = head == null ? null : head.blobAt(path);
    return head == null || id == null ? null : new ShadowEntry.Blob(head.store, id);
  }

  /** Null if the file has gone. Content counts only if the file stood still, or merely grew. */
  private @Nullable ShadowEntry keep(WorkingFiles files, String path, ShadowEntry entry) {
    FileStat stat = entry.stat();
    ShadowEntry.Blob blob = blobAt(path);
    for (int attempt = 1; ; attempt++) {
      FileClock.awaitPassing(stat);
      ShadowEntry.Content content = contentOf(files, path, stat, blob);
      FileStat now = FileStat.of(path);
      if (now == null || !now.hasContent()) {
        return null;
      }
      boolean grew = now.inode() == stat.inode() && now.size() > stat.size();
      if (!TreeScan.isSame(stat, now) && !(grew && attempt > 1)) {
        if (attempt < ATTEMPTS) {
          stat = now;
          continue;
        }
        content = new ShadowEntry.Lost("it keeps changing");
      }
      boolean work =
          entry.work()
              && !(content instanceof ShadowEntry.Blob)
              && (blob == null ? !lossCheck.isOwn(path) : lossCheck.isWork(path));
      return new ShadowEntry(stat, work, content);
    }
  }

  private ShadowEntry.Content contentOf(
      WorkingFiles files, String path, FileStat stat, ShadowEntry.@Nullable Blob blob) {
    if (stat.size() > JournalWriter.MAX_FILE_BYTES) {
      return new ShadowEntry.Lost(JournalWriter.TOO_LARGE);
    }
    try {
      byte[] bytes = null;
      if (blob != null && stat.size() <= MAX_BLOB_BYTES) {
        bytes = read(files, path, stat);
        if (Commits.isBlob(blob.id(), bytes)) {
          return blob;
        }
      }
      if (stat.size() > Math.max(0, room)) {
        return new ShadowEntry.Lost(JournalWriter.NO_ROOM);
      }
      ShadowEntry.Copy copy;
      if (stat.size() <= Copies.MAX_PACKED) {
        copy = copies.pack(bytes == null ? read(files, path, stat) : bytes);
      } else {
        try (Descriptor source = files.open(path)) {
          copy = copies.copy(source, stat.size());
        }
      }
      room -= stat.size();
      return copy;
    } catch (IOException e) {
      boolean closed = e instanceof ErrnoException failed && failed.errno() == Errno.EACCES;
      return new ShadowEntry.Lost(closed ? "it is not readable" : String.valueOf(e.getMessage()));
    }
  }

  static byte[] read(WorkingFiles files, String path, FileStat stat) throws IOException {
    try (InputStream content = files.read(path, stat)) {
      byte[] bytes = new byte[(int) stat.size()];
      if (content.readNBytes(bytes, 0, bytes.length) < bytes.length) {
        throw new IOException("it shrank while it was read");
      }
      return bytes;
    }
  }
}
