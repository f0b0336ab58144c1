package dev.plinth.supervisor.features.undo;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A name in a directory that was reached without any link and is now held open. Whatever a command
 * renames or plants meanwhile, what is done here is done in that directory.
 */
final class PinnedEntry implements AutoCloseable {
  private final Descriptor parent;
  private final String name;

  private PinnedEntry(Descriptor parent, String name) {
    this.parent = parent;
    this.name = name;
  }

  static PinnedEntry of(String path) throws IOException {
    byte[] parent = OsText.encode(PathTree.parentOf(path) + "/");
    try {
      return new PinnedEntry(
          FileCalls.pin(Fcntl.AT_FDCWD, parent, Fcntl.O_DIRECTORY, Fcntl.RESOLVE_NO_SYMLINKS),
          PathTree.nameOf(path));
    } catch (ErrnoException e) {
      if (e.errno() == Errno.ELOOP) {
        throw new IOException("a link has taken the place of a directory above it", e);
      }
      throw e.errno() == Errno.ENOENT || e.errno() == Errno.ENOTDIR
          ? new NoSuchFileException(path)
          : e;
    }
  }

  /** Only for calls that follow no last link. */
  Path path() {
    return sibling(name);
  }

  Path sibling(String other) {
    return OsText.path(through(parent) + "/" + other);
  }

  @Nullable FileStat stat() throws IOException {
    return FileStat.read(path());
  }

  /** Acts on the very file or directory that was seen here, through a path that stays its own. */
  void with(FileStat seen, Action action) throws IOException {
    try (Descriptor pinned =
        FileCalls.pin(parent.number(), OsText.encode(name), Fcntl.O_NOFOLLOW)) {
      Stat stat = Stat.of(pinned.number());
      if (stat.isLink() || stat.inode() != seen.inode() || stat.links() != seen.links()) {
        throw new IOException("it is being changed right now");
      }
      action.apply(Path.of(through(pinned)));
    }
  }

  /** Makes an empty, owner-only file beside this name, and acts on it. */
  void create(String other, Action action) throws IOException {
    int flags = Fcntl.O_CREAT | Fcntl.O_EXCL | Fcntl.O_RDONLY;
    try (Descriptor file = FileCalls.open(parent.number(), OsText.encode(other), flags, 0600)) {
      action.apply(Path.of(through(file)));
    }
  }

  /** Makes a link beside this name. The JDK would drop a target's doubled and last slashes. */
  void link(String other, byte[] target) throws IOException {
    Kernel.call(Syscall.SYMLINKAT, target, parent.number(), OsText.encode(other));
  }

  @Override
  public void close() {
    parent.close();
  }

  private static String through(Descriptor descriptor) {
    return "/proc/self/fd/" + descriptor.number();
  }

  /** Something done to a pinned file. */
  interface Action {
    void apply(Path file) throws IOException;
  }
}
