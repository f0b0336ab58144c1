package dev.plinth.bridge.posix;

import com.sun.jna.Platform;
import jnr.posix.FileStat;
import jnr.posix.POSIX;
import jnr.posix.POSIXFactory;

/**
 * {@code fstat} by jnr-posix, which loads at the first call. Linux has statx and never needs it.
 */
public final class OpenFileStat {
  private static final POSIX LIBC = POSIXFactory.getNativePOSIX();

  /** On an Intel Mac the library gets only an inode number's lower half. */
  private static final long INODE_BITS = Platform.isMac() && Platform.isIntel() ? 0xffffffffL : -1;

  private final FileStat seen;

  private OpenFileStat(FileStat seen) {
    this.seen = seen;
  }

  public static OpenFileStat of(Descriptor file) throws ErrnoException {
    FileStat seen = LIBC.allocateStat();
    if (LIBC.fstat(file.number(), seen) < 0) {
      throw new ErrnoException("fstat", LIBC.errno());
    }
    return new OpenFileStat(seen);
  }

  /** Whether this is the file that a look at a name found. */
  public boolean is(long device, long inode) {
    return seen.dev() == device && ((seen.ino() ^ inode) & INODE_BITS) == 0;
  }
}
