package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One walk of the roots, which finds the names whose stat is not the shadow's. */
final class TreeScan {
  private static final int MAX_NAMES = 1_000_000;

  /** What those names were, and what they are. A name that is new or gone is in only one. */
  final Map<String, ShadowEntry> before = new HashMap<>();

  final Map<String, FileStat> after = new HashMap<>();

  /** The folders that a command could change and that cannot be read. They count as empty. */
  final Set<String> closed = new TreeSet<>();

  /** {@code replaced}: it, or a folder above it, is not the one that had this path. */
  private record Folder(String path, FileStat stat, boolean replaced, boolean output) {}

  private final ShadowIndex index;
  private final ShadowScope scope;
  private final Deque<Folder> pending = new ArrayDeque<>();
  private int names;

  TreeScan(ShadowIndex index, ShadowScope scope) throws IOException {
    this.index = index;
    this.scope = scope;
    for (String root : scope.roots()) {
      ShadowEntry old = index.at(root);
      FileStat now = FileStat.read(OsText.path(root));
      // A granted folder that was missing has been made for the command, and not by it.
      if (old == null && now != null && now.isDirectory()) {
        old = new ShadowEntry(now, true, new ShadowEntry.Unkept(false));
        index.put(root, old);
      }
      compare(root, old, now, false);
    }
    while (!pending.isEmpty()) {
      walk(pending.pop());
    }
  }

  private void walk(Folder folder) throws IOException {
    Map<String, ShadowEntry> known = index.in(folder.path());
    boolean sameNames =
        folder.output()
            && !folder.replaced()
            && folder.stat().equals(index.listed.get(folder.path()));
    boolean steady = FileClock.hasPassed(folder.stat());
    Map<String, FileStat> found;
    try {
      found = sameNames ? allButOutput(folder.path(), known) : list(folder.path());
    } catch (NoSuchFileException | NotDirectoryException gone) {
      found = Map.of();
    } catch (IOException | DirectoryIteratorException e) {
      found = Map.of();
      steady = false;
      if (canBeEntered(OsText.path(folder.path()))) {
        closed.add(folder.path());
      }
    }
    names += found.size();
    if (names > MAX_NAMES) {
      throw new IOException("there are more than " + MAX_NAMES + " files to compare");
    }
    int differences = before.size() + after.size();
    for (Map.Entry<String, FileStat> one : found.entrySet()) {
      String path = folder.path() + "/" + one.getKey();
      if (!scope.skips(path)) {
        compare(path, known.get(one.getKey()), one.getValue(), folder.replaced());
      }
    }
    for (Map.Entry<String, ShadowEntry> one : known.entrySet()) {
      if (!found.containsKey(one.getKey()) && !scope.skips(folder.path() + "/" + one.getKey())) {
        compare(folder.path() + "/" + one.getKey(), one.getValue(), null, true);
      }
    }
    if (folder.output() && steady && differences == before.size() + after.size()) {
      index.listed.put(folder.path(), folder.stat());
    }
  }

  private void compare(
      String path, @Nullable ShadowEntry old, @Nullable FileStat now, boolean replaced) {
    boolean wasFolder = old != null && old.stat().isDirectory();
    boolean same = false;
    if (now != null && now.isDirectory()) {
      boolean stays = old != null && wasFolder && !replaced && old.stat().inode() == now.inode();
      pending.push(new Folder(path, now, !stays, old != null && old.isOutput()));
      same = old != null && stays && old.stat().mode() == now.mode();
    } else if (wasFolder) {
      noteGoneBelow(path);
    } else if (old != null && now != null) {
      same = !replaced && isSame(old.stat(), now);
    }
    if (!same && old != null) {
      before.put(path, old);
    }
    if (!same && now != null) {
      after.put(path, now);
    }
  }

  /** A device's number need not outlast a restart, and a pipe's times move with its use. */
  static boolean isSame(FileStat old, FileStat now) {
    return old.mode() == now.mode()
        && old.version() == now.version()
        && (old.changed() == now.changed() || !now.hasContent());
  }

  private void noteGoneBelow(String top) {
    Deque<String> folders = new ArrayDeque<>(List.of(top));
    while (!folders.isEmpty()) {
      String folder = folders.pop();
      index
          .in(folder)
          .forEach(
              (name, entry) -> {
                String path = folder + "/" + name;
                if (!scope.skips(path)) {
                  before.put(path, entry);
                  if (entry.stat().isDirectory()) {
                    folders.push(path);
                  }
                }
              });
    }
  }

  private static Map<String, FileStat> list(String folder) throws IOException {
    Map<String, FileStat> found = new HashMap<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(OsText.path(folder))) {
      for (Path entry : entries) {
        FileStat stat = FileStat.read(entry);
        if (stat != null) {
          found.put(OsText.of(entry.getFileName()), stat);
        }
      }
    }
    return found;
  }

  /** No content of output is kept, so its files need no look while their names stay. */
  private static Map<String, FileStat> allButOutput(String folder, Map<String, ShadowEntry> known)
      throws IOException {
    Map<String, FileStat> found = new HashMap<>();
    for (Map.Entry<String, ShadowEntry> one : known.entrySet()) {
      ShadowEntry entry = one.getValue();
      FileStat stat =
          entry.isOutput() && !entry.stat().isDirectory()
              ? entry.stat()
              : FileStat.read(OsText.path(folder + "/" + one.getKey()));
      if (stat != null) {
        found.put(one.getKey(), stat);
      }
    }
    return found;
  }

  /** A folder's owner can open it again with chmod. */
  private static boolean canBeEntered(Path folder) {
    try {
      return Files.isExecutable(folder)
          || Files.getAttribute(folder, "unix:uid").equals(Processes.userId());
    } catch (IOException e) {
      return true;
    }
  }
}
