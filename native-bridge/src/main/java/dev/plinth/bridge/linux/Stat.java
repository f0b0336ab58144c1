package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What statx says about a file. Device numbers are encoded as in {@code st_dev}. */
public record Stat(int mode, int links, int owner, long device, long inode, long represents) {
  public static final int S_IFMT = 0xF000;
  public static final int S_IFIFO = 0x1000;
  public static final int S_IFCHR = 0x2000;
  public static final int S_IFDIR = 0x4000;
  public static final int S_IFBLK = 0x6000;
  public static final int S_IFREG = 0x8000;
  public static final int S_IFLNK = 0xA000;
  public static final int S_IFSOCK = 0xC000;

  // Times are left out: asking for them makes the file's next change dearer.
  private static final int TYPE_MODE_NLINK_UID_INO = 0x10F;
  private static final int INO_BTIME = 0x900;
  private static final int AT_STATX_DONT_SYNC = 0x4000;

  public static Stat of(int descriptor) throws ErrnoException {
    return read(descriptor, new byte[0], Fcntl.AT_EMPTY_PATH);
  }

  /** The entry itself, even if it is a link. Null if there is none. */
  public static @Nullable Stat at(int directory, byte[] name) throws ErrnoException {
    return entry(directory, name, 0);
  }

  /** As {@link #at}, without waiting for the server of a network filesystem. */
  public static @Nullable Stat cached(int directory, byte[] name) throws ErrnoException {
    return entry(directory, name, AT_STATX_DONT_SYNC);
  }

  private static @Nullable Stat entry(int directory, byte[] name, int flags) throws ErrnoException {
    try {
      return read(directory, name, flags | Fcntl.AT_SYMLINK_NOFOLLOW);
    } catch (ErrnoException e) {
      if (e.errno() == Errno.ENOENT) {
        return null;
      }
      throw e;
    }
  }

  /** Device, inode and birth time of an entry, which no later file will have all of. */
  public static String lifeOf(byte[] path) throws ErrnoException {
    ByteBuffer statx = Kernel.struct(256);
    Kernel.call(Syscall.STATX, Fcntl.AT_FDCWD, path, Fcntl.AT_SYMLINK_NOFOLLOW, INO_BTIME, statx);
    return statx.getLong(136)
        + ":"
        + statx.getLong(32)
        + ":"
        + statx.getLong(80)
        + "."
        + statx.getInt(88);
  }

  public static long device(long major, long minor) {
    return ((major & 0xfffff000L) << 32)
        | ((major & 0xfff) << 8)
        | ((minor & 0xffffff00L) << 12)
        | (minor & 0xff);
  }

  public int type() {
    return mode & S_IFMT;
  }

  public boolean isDirectory() {
    return type() == S_IFDIR;
  }

  public boolean isLink() {
    return type() == S_IFLNK;
  }

  public Identity identity() {
    return new Identity(device, inode);
  }

  private static Stat read(int directory, byte[] name, int flags) throws ErrnoException {
    ByteBuffer statx = Kernel.struct(256);
    Kernel.call(Syscall.STATX, directory, name, flags, TYPE_MODE_NLINK_UID_INO, statx);
    return new Stat(
        Short.toUnsignedInt(statx.getShort(28)),
        statx.getInt(16),
        statx.getInt(20),
        device(statx.getInt(136), statx.getInt(140)),
        statx.getLong(32),
        device(statx.getInt(128), statx.getInt(132)));
  }

  /** What tells one file from every other that exists. */
  public record Identity(long device, long inode) {}
}
