package dev.plinth.bridge.posix;

import com.sun.jna.Platform;
import java.util.Arrays;

/** Copies that share their blocks with the original, as APFS, Btrfs and XFS can make them. */
public final class Clones {
  private static final long FICLONE = 0x40049409;
  private static final int DARWIN_AT_FDCWD = -2;

  /** Linux's O_WRONLY, O_CREAT, O_EXCL and O_CLOEXEC. */
  private static final int CREATE = 0x1 | 0x40 | 0x80 | 0x80000;

  private Clones() {}

  /**
   * Makes a clone of an open file at a path where nothing is. False if that cannot be done, which
   * may leave an empty file there.
   */
  public static boolean make(Descriptor source, byte[] path) {
    byte[] text = Arrays.copyOf(path, path.length + 1);
    if (Platform.isMac()) {
      return Libc.variadic("fclonefileat", 0, source.number(), DARWIN_AT_FDCWD, text, 0) == 0;
    }
    try (Descriptor target = new Descriptor(Libc.variadic("open", 2, text, CREATE, 0600))) {
      return Libc.variadic("ioctl", 2, target.number(), FICLONE, source.number()) == 0;
    }
  }
}
