package dev.plinth.supervisor.features.undo;

import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.HostSystem;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * A name in a directory that was reached without any link and is now held open. Whatever a command
 * renames or plants meanwhile, what is done here is done in that directory, and follows no link.
 */
interface PinnedEntry extends AutoCloseable {
  String BUSY = "it is being changed right now";

  /** Writes a file's content. */
  interface Content {
    void writeTo(WritableByteChannel file) throws IOException;
  }

  static PinnedEntry of(String path) throws IOException {
    try {
      return HostSystem.LINUX.isCurrent() ? new LinuxEntry(path) : new PosixEntry(path);
    } catch (ErrnoException e) {
      if (e.errno() == Errno.ELOOP) {
        throw new IOException("a link has taken the place of a directory above it", e);
      }
      throw e.errno() == Errno.ENOENT || e.errno() == Errno.ENOTDIR
          ? new NoSuchFileException(path)
          : e;
    }
  }

  @Nullable FileStat stat() throws IOException;

  /** Throws {@link java.nio.file.DirectoryNotEmptyException} for a folder that holds anything. */
  void delete() throws IOException;

  void moveTo(PinnedEntry target) throws IOException;

  void makeDirectory() throws IOException;

  /** Of the very file or directory that was seen here. */
  void setMode(FileStat seen, int permissions) throws IOException;

  /** Replaces what the very file holds that was seen here. */
  void rewrite(FileStat seen, Content content) throws IOException;

  /**
   * Makes a file beside this name.
   *
   * @param modified its time in nanoseconds, or null for the present
   */
  void draftFile(String draft, Content content, int permissions, @Nullable Long modified)
      throws IOException;

  /** Makes a link beside this name. The JDK would drop a target's doubled and last slashes. */
  void draftLink(String draft, byte[] target) throws IOException;

  /** Renames the draft over this name. */
  void adopt(String draft) throws IOException;

  /** Removes the draft, if there is one. */
  void discard(String draft) throws IOException;

  @Override
  void close();
}
