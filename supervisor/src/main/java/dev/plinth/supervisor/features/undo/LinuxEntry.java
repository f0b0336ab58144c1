package dev.plinth.supervisor.features.undo;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Pins its directory with one syscall, and reaches it through {@code /proc}. */
final class LinuxEntry implements PinnedEntry {
  private final Descriptor parent;
  private final String name;

  LinuxEntry(String path) throws ErrnoException {
    byte[] folder = OsText.encode(PathTree.parentOf(path) + "/");
    parent = FileCalls.pin(Fcntl.AT_FDCWD, folder, Fcntl.O_DIRECTORY, Fcntl.RESOLVE_NO_SYMLINKS);
    name = PathTree.nameOf(path);
  }

  @Override
  public @Nullable FileStat stat() throws IOException {
    return FileStat.read(pathOf(name));
  }

  @Override
  public void delete() throws IOException {
    Files.delete(pathOf(name));
  }

  @Override
  public void moveTo(PinnedEntry target) throws IOException {
    LinuxEntry to = (LinuxEntry) target;
    Files.move(pathOf(name), to.pathOf(to.name), ATOMIC_MOVE);
  }

  @Override
  public void makeDirectory() throws IOException {
    Files.createDirectory(pathOf(name));
  }

  @Override
  public void setMode(FileStat seen, int permissions) throws IOException {
    try (Descriptor file = pin(seen)) {
      Files.setAttribute(through(file), "unix:mode", permissions);
    }
  }

  @Override
  public void rewrite(FileStat seen, Content content) throws IOException {
    try (Descriptor file = pin(seen);
        FileChannel channel = FileChannel.open(through(file), WRITE, TRUNCATE_EXISTING)) {
      content.writeTo(channel);
    }
  }

  @Override
  public void draftFile(String draft, Content content, int permissions, @Nullable Long modified)
      throws IOException {
    int flags = Fcntl.O_CREAT | Fcntl.O_EXCL | Fcntl.O_RDONLY;
    try (Descriptor file = FileCalls.open(parent.number(), OsText.encode(draft), flags, 0600)) {
      try (FileChannel channel = FileChannel.open(through(file), WRITE)) {
        content.writeTo(channel);
      }
      if (modified != null) {
        Files.setLastModifiedTime(through(file), FileTime.from(modified, TimeUnit.NANOSECONDS));
      }
      Files.setAttribute(through(file), "unix:mode", permissions);
    }
  }

  @Override
  public void draftLink(String draft, byte[] target) throws IOException {
    Kernel.call(Syscall.SYMLINKAT, target, parent.number(), OsText.encode(draft));
  }

  @Override
  public void adopt(String draft) throws IOException {
    Files.move(pathOf(draft), pathOf(name), ATOMIC_MOVE);
  }

  @Override
  public void discard(String draft) throws IOException {
    Files.deleteIfExists(pathOf(draft));
  }

  @Override
  public void close() {
    parent.close();
  }

  private Descriptor pin(FileStat seen) throws IOException {
    try (Descriptor file = FileCalls.pin(parent.number(), OsText.encode(name), Fcntl.O_NOFOLLOW)) {
      Stat stat = Stat.of(file.number());
      if (stat.isLink() || stat.inode() != seen.inode() || stat.links() != seen.links()) {
        throw new IOException(BUSY);
      }
      return new Descriptor(file.release());
    }
  }

  /** Only for calls that follow no last link. */
  private Path pathOf(String entry) {
    return OsText.path(through(parent) + "/" + entry);
  }

  private static Path through(Descriptor descriptor) {
    return Path.of("/proc/self/fd/" + descriptor.number());
  }
}
