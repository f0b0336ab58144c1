package dev.plinth.bridge.darwin;

import com.sun.jna.Native;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import java.util.List;

/** Pseudo-terminals. */
public final class Terminals {
  private static final int NAME_BYTES = 128;

  private Terminals() {}

  /** The master, then the slave. */
  public static List<Descriptor> open() throws ErrnoException {
    int[] master = new int[1];
    int[] slave = new int[1];
    if (LibSystem.call("openpty", master, slave, null, null, null) != 0) {
      throw new ErrnoException("open a terminal", Native.getLastError());
    }
    // The copies close on exec.
    try (Descriptor near = new Descriptor(master[0]);
        Descriptor far = new Descriptor(slave[0])) {
      return List.of(Descriptor.duplicate(near.number()), Descriptor.duplicate(far.number()));
    }
  }

  /** The device of an open terminal, such as {@code /dev/ttys004}. */
  public static String nameOf(int descriptor) throws ErrnoException {
    byte[] name = new byte[NAME_BYTES];
    int errno = LibSystem.call("ttyname_r", descriptor, name, (long) name.length);
    if (errno != 0) {
      throw new ErrnoException("name the terminal", errno);
    }
    return Native.toString(name);
  }
}
