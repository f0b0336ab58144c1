package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One shadow, in a directory that the caller has to itself. Not thread-safe. */
public final class Shadow {
  private static final long MAX_BYTES = 4L << 30;

  /** The dead parts of packs may take this much room, or as much as the live ones. */
  private static final long SPARE_BYTES = 64 << 20;

  private final Path directory;
  private final long maxBytes;
  private final ShadowIndex index;
  private final Copies copies;
  private final Commits commits = new Commits();

  public Shadow(Path directory) {
    this(directory, MAX_BYTES);
  }

  Shadow(Path directory, long maxBytes) {
    this.directory = directory;
    this.maxBytes = maxBytes;
    index = new ShadowIndex(directory.resolve("index"));
    copies = new Copies(directory);
  }

  /** False once another supervisor has used the directory. */
  public boolean isCurrent() {
    return index.isCurrent();
  }

  /** Walks the files. The shadow keeps what it holds. */
  public Difference compare(ShadowScope scope) throws IOException {
    TreeScan scan = new TreeScan(index, scope);
    List<String> paths = scan.after.keySet().stream().sorted().toList();
    Origins origins = new Origins(scan.before, scan.after, paths);
    List<Difference.Present> present = new ArrayList<>();
    try (WorkingFiles files = new WorkingFiles()) {
      for (String path : paths) {
        FileStat now = Objects.requireNonNull(scan.after.get(path));
        String from = origins.of(path);
        Difference.Origin origin = null;
        if (from != null) {
          ShadowEntry old = Objects.requireNonNull(scan.before.get(from));
          boolean displaced = !from.equals(origins.slotOf(path));
          origin =
              new Difference.Origin(from, old, displaced, holds(files, path, now, old, displaced));
        }
        present.add(new Difference.Present(path, now, origin));
      }
    }
    scan.before.keySet().removeIf(path -> !origins.isGone(path));
    return new Difference(present, scan.before, scan.closed);
  }

  /**
   * Takes the files as they now are. The old content of what has changed is given up.
   *
   * @param byCommands whether what is new is theirs, and so nobody's work
   */
  public void accept(Difference difference, boolean byCommands) throws IOException {
    difference.gone().keySet().forEach(path -> index.put(path, null));
    for (Difference.Present one : difference.present()) {
      Difference.Origin origin = one.origin();
      if (origin != null && !origin.path().equals(one.path())) {
        index.put(origin.path(), null);
      }
    }
    for (Difference.Present one : difference.present()) {
      Difference.Origin origin = one.origin();
      ShadowEntry old = origin == null ? null : origin.entry();
      // A blob and a root of output go with the path, so under another one they are judged anew.
      boolean holds =
          origin != null
              && origin.sameContent()
              && (origin.path().equals(one.path())
                  || origin.entry().content() instanceof ShadowEntry.Copy);
      index.put(
          one.path(),
          old != null && holds
              ? new ShadowEntry(one.stat(), old.work(), old.content())
              : successor(old, one.stat(), byCommands));
    }
    index.save();
  }

  /** Takes one name as it now is, since its change is in another journal. */
  public void accept(String path) {
    FileStat now = FileStat.of(path);
    index.put(path, now == null ? null : successor(index.at(path), now, true));
  }

  /** Keeps what is not kept yet. Says, by path, why each file that cannot be kept is not. */
  public Map<String, String> fill(ShadowScope scope, DataLossCheck lossCheck) throws IOException {
    long used = tidy();
    ShadowFilling filling = new ShadowFilling(index, copies, commits, scope, lossCheck);
    if (filling.wantedBytes() > roomBeside(used)) {
      forgetOutside(scope);
      used = tidy();
    }
    Map<String, String> lost = filling.keep(roomBeside(used));
    index.save();
    return lost;
  }

  /** Whether a command made the name, and no commit has it. */
  public boolean wasMadeByCommands(String path) {
    ShadowEntry entry = index.at(path);
    if (entry == null || entry.work()) {
      return false;
    }
    Commits.Head head = entry.stat().hasContent() ? commits.headOf(PathTree.parentOf(path)) : null;
    return head == null || head.blobAt(path) == null;
  }

  /** What a copy holds. Other content may follow it. */
  public InputStream open(ShadowEntry.Copy copy, FileStat stat) throws IOException {
    return copies.open(copy, stat.size());
  }

  private static ShadowEntry successor(
      @Nullable ShadowEntry old, FileStat now, boolean byCommands) {
    boolean wasWork =
        old != null
            && (old.content() instanceof ShadowEntry.Unkept unkept
                ? unkept.wasWork()
                : old.work() && !old.isOutput());
    boolean work = !byCommands || (old != null && old.work());
    return new ShadowEntry(now, work, new ShadowEntry.Unkept(wasWork));
  }

  /** The same size and time do not show that a file is unchanged. */
  private boolean holds(
      WorkingFiles files, String path, FileStat now, ShadowEntry old, boolean displaced) {
    FileStat then = old.stat();
    if (!now.hasContent() || then.version() != now.version() || then.changed() == now.changed()) {
      return !now.hasContent() || then.version() == now.version();
    }
    try {
      if (old.content() instanceof ShadowEntry.Blob blob) {
        return Commits.isBlob(blob.id(), ShadowFilling.read(files, path, now));
      }
      if (old.content() instanceof ShadowEntry.Copy copy) {
        try (InputStream kept = open(copy, then);
            InputStream present = files.read(path, now)) {
          return startAlike(kept, present, then.size());
        }
      }
    } catch (IOException e) {
      return false;
    }
    // With nothing to compare, something else has to account for the change time.
    return displaced || then.mode() != now.mode() || then.links() != now.links();
  }

  private static boolean startAlike(InputStream one, InputStream other, long size)
      throws IOException {
    for (long left = size; left > 0; left -= Copies.MAX_PACKED) {
      int count = (int) Math.min(left, Copies.MAX_PACKED);
      if (!Arrays.equals(one.readNBytes(count), other.readNBytes(count))) {
        return false;
      }
    }
    return true;
  }

  /** A quarter of the disk's room, so that a journal can still take all that the shadow holds. */
  private long roomBeside(long used) {
    File disk = directory.toFile();
    long share = disk.getTotalSpace() > 0 ? (disk.getUsableSpace() + used) / 4 : maxBytes;
    return Math.min(maxBytes, share) - used;
  }

  /**
   * Deletes the copies that no entry needs, and packs that are mostly dead. Gives the bytes left.
   */
  private long tidy() throws IOException {
    Map<Long, Long> live = new HashMap<>();
    for (String folder : index.folders()) {
      for (ShadowEntry entry : index.in(folder).values()) {
        if (entry.content() instanceof ShadowEntry.Copy copy) {
          live.merge(copy.file(), entry.stat().size(), Long::sum);
        }
      }
    }
    Map<Long, Long> sizes = copies.sizes();
    live.keySet().retainAll(sizes.keySet());
    long dead = 0;
    for (Map.Entry<Long, Long> file : live.entrySet()) {
      dead += sizes.getOrDefault(file.getKey(), 0L) - file.getValue();
    }
    if (dead > Math.max(SPARE_BYTES, sum(live))) {
      live.entrySet().removeIf(file -> file.getValue() < sizes.getOrDefault(file.getKey(), 0L) / 2);
    }
    for (long number : sizes.keySet()) {
      if (!live.containsKey(number)) {
        copies.delete(number);
      }
    }
    return sum(live);
  }

  private static long sum(Map<Long, Long> bytes) {
    return bytes.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Folders that earlier commands were granted must not use up the room. */
  private void forgetOutside(ShadowScope scope) {
    Set<String> outside =
        index.folders().stream()
            .filter(folder -> !Subtrees.anyContains(scope.roots(), folder))
            .flatMap(folder -> index.in(folder).keySet().stream().map(name -> folder + "/" + name))
            .filter(path -> !scope.roots().contains(path))
            .collect(Collectors.toSet());
    outside.forEach(path -> index.put(path, null));
  }
}
