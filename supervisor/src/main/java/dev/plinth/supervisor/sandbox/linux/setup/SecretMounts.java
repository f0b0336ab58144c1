package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.paths.Subtrees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The hidden paths of one command that exist now, and the files that stand in for some. */
public record SecretMounts(
    List<String> files, List<String> directories, Map<String, Path> substitutes) {
  /**
   * A hidden directory that holds one of the {@code kept} paths is hidden entry by entry.
   *
   * @param protectedOtherwise what to leave out
   */
  public static SecretMounts find(
      FileLayout layout,
      List<String> alsoHidden,
      List<String> kept,
      Scratch scratch,
      Predicate<String> protectedOtherwise)
      throws IOException {
    Predicate<String> open = protectedOtherwise.negate();
    SecretMounts secrets = new SecretMounts(new ArrayList<>(), new ArrayList<>(), new HashMap<>());
    for (Map.Entry<String, String> substitute : layout.substitutes().entrySet()) {
      if (open.test(substitute.getKey())) {
        secrets.substitutes.put(substitute.getKey(), scratch.fileWith(substitute.getValue()));
      }
    }
    // Sorted, so that a directory comes before what is inside it.
    Set<String> hidden = new TreeSet<>();
    Map<String, Boolean> folders = new HashMap<>();
    layout.hidden().stream()
        .filter(path -> open.test(path) && mayExist(path, folders))
        .forEach(hidden::add);
    hidden.addAll(alsoHidden);
    hidden.addAll(secrets.substitutes.keySet());
    Subtrees covered = new Subtrees();
    for (String path : hidden) {
      if (!covered.covers(path)) {
        int known = secrets.directories.size();
        secrets.add(path, kept);
        secrets.directories.listIterator(known).forEachRemaining(covered::add);
      }
    }
    return secrets;
  }

  /**
   * Also covers what the host has in the session's temp, but for the open trees. Landlock allows
   * all of temp, and so cannot limit what is read there.
   */
  public void closeCarried(Namespaces namespaces, List<String> open) throws IOException {
    SecretMounts rest = new SecretMounts(new ArrayList<>(), new ArrayList<>(), Map.of());
    for (String tree : namespaces.carried()) {
      if (!Subtrees.anyContains(open, tree)) {
        rest.add(tree, open);
      }
    }
    List<String> closed = rest.all();
    substitutes.keySet().removeAll(closed);
    for (List<String> covered : List.of(files, directories)) {
      covered.removeIf(path -> Subtrees.anyContains(closed, path));
    }
    rest.files.removeIf(path -> Subtrees.anyContains(directories, path));
    rest.directories.removeIf(path -> Subtrees.anyContains(directories, path));
    files.addAll(rest.files);
    directories.addAll(rest.directories);
  }

  public List<String> all() {
    return Stream.concat(files.stream(), directories.stream()).toList();
  }

  /** Adds the mounts that cover each of them. */
  void cover(Mounts mounts, Namespaces namespaces) {
    for (String file : files) {
      Path substitute = substitutes.get(file);
      if (namespaces.isVisible(file)) {
        mounts.bind(substitute == null ? Namespaces.CLOSED_FILE : OsText.of(substitute), file);
      }
    }
    directories.stream()
        .filter(namespaces::isVisible)
        .forEach(directory -> mounts.bind(Namespaces.CLOSED_DIRECTORY, directory));
  }

  /**
   * Most of the list is for tools that are not installed, and one look at a folder settles many.
   */
  private static boolean mayExist(String path, Map<String, Boolean> folders) {
    int cut = path.lastIndexOf('/');
    if (cut > 0) {
      String parent = path.substring(0, cut);
      if (!folders.containsKey(parent)) {
        folders.put(parent, mayExist(parent, folders));
      }
      if (folders.get(parent).equals(false)) {
        return false;
      }
    }
    return Kernel.attempt(
            Syscall.FACCESSAT2, Fcntl.AT_FDCWD, OsText.encode(path), 0, Fcntl.AT_EACCESS)
        != Errno.ENOENT;
  }

  private void add(String path, List<String> kept) throws IOException {
    Stat stat;
    try {
      stat = Stat.at(Fcntl.AT_FDCWD, OsText.encode(path));
    } catch (ErrnoException e) {
      // In a kept tree, a command could give a folder of its own its permissions back.
      if (e.errno() == Errno.ENOTDIR
          || (e.errno() == Errno.EACCES && !Subtrees.anyContains(kept, path))) {
        return;
      }
      throw new ErrnoException("look at " + path, e.errno());
    }
    // The layout lists a link's target too.
    if (stat == null || stat.isLink() || kept.contains(path)) {
      return;
    }
    if (!stat.isDirectory()) {
      files.add(path);
    } else if (kept.stream().noneMatch(visible -> Subtrees.contains(path, visible))) {
      directories.add(path);
    } else {
      for (Path entry : entriesOf(path)) {
        add(OsText.of(entry), kept);
      }
    }
  }

  private static List<Path> entriesOf(String directory) throws IOException {
    try (Stream<Path> entries = Files.list(OsText.path(directory))) {
      return entries.toList();
    } catch (IOException | UncheckedIOException e) {
      throw new IOException(
          "list " + directory + " to hide what it holds: make it readable with chmod u+rx", e);
    }
  }
}
