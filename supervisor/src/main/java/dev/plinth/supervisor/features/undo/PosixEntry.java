package dev.plinth.supervisor.features.undo;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.OpenFileStat;
import dev.plinth.bridge.posix.PinnedDirectory;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.DirectoryNotEmptyException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For macOS, which has no {@code /proc}. It only looks by path, and acts through the directory. */
final class PosixEntry implements PinnedEntry {
  private final String path;
  private final PinnedDirectory parent;
  private final byte[] name;

  PosixEntry(String path) throws ErrnoException {
    this.path = path;
    parent =
        PinnedDirectory.walk(
            Stream.of(PathTree.parentOf(path).split("/", -1)).skip(1).map(OsText::encode).toList());
    name = OsText.encode(PathTree.nameOf(path));
  }

  @Override
  public @Nullable FileStat stat() throws IOException {
    return FileStat.read(OsText.path(path));
  }

  @Override
  public void delete() throws IOException {
    FileStat now = stat();
    try {
      parent.remove(name, now != null && now.isDirectory());
    } catch (ErrnoException e) {
      throw e.errno() == Errno.ENOTEMPTY ? new DirectoryNotEmptyException(path) : e;
    }
  }

  @Override
  public void moveTo(PinnedEntry target) throws IOException {
    PosixEntry to = (PosixEntry) target;
    parent.rename(name, to.parent, to.name);
  }

  @Override
  public void makeDirectory() throws IOException {
    parent.makeDirectory(name, UndoFileWriter.OWNER_ACCESS);
  }

  @Override
  public void setMode(FileStat seen, int permissions) throws IOException {
    if (seen.isLink()) {
      throw new IOException(BUSY);
    }
    parent.setMode(name, permissions);
  }

  @Override
  public void rewrite(FileStat seen, Content content) throws IOException {
    try (Descriptor file = parent.openForWriting(name)) {
      if (!OpenFileStat.of(file).is(seen.device(), seen.inode())) {
        throw new IOException(BUSY);
      }
      file.truncate();
      content.writeTo(Channels.newChannel(file.output()));
    }
  }

  @Override
  public void draftFile(String draft, Content content, int permissions, @Nullable Long modified)
      throws IOException {
    try (Descriptor file = parent.create(OsText.encode(draft))) {
      content.writeTo(Channels.newChannel(file.output()));
      if (modified != null) {
        file.setTimes(modified);
      }
      file.setMode(permissions);
    }
  }

  @Override
  public void draftLink(String draft, byte[] target) throws IOException {
    parent.link(OsText.encode(draft), target);
  }

  @Override
  public void adopt(String draft) throws IOException {
    parent.rename(OsText.encode(draft), parent, name);
  }

  @Override
  public void discard(String draft) throws IOException {
    try {
      parent.remove(OsText.encode(draft), false);
    } catch (ErrnoException e) {
      if (e.errno() != Errno.ENOENT) {
        throw e;
      }
    }
  }

  @Override
  public void close() {
    parent.close();
  }
}
