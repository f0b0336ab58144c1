package dev.plinth.bridge.posix;

import static dev.plinth.bridge.posix.ErrnoException.check;
import static dev.plinth.bridge.posix.ErrnoException.retrying;

import com.sun.jna.Platform;
import java.util.Arrays;
import java.util.List;

/** An open directory. No call follows a link, so what was judged by name is what gets used. */
public final class PinnedDirectory implements AutoCloseable {
  private static final int O_WRONLY = 1;
  private static final int O_CREAT = Errno.pick(0x40, 0x200);
  private static final int O_EXCL = Errno.pick(0x80, 0x800);
  private static final int O_NONBLOCK = Errno.pick(0x800, 0x4);
  private static final int O_NOCTTY = Errno.pick(0x100, 0x20000);
  private static final int O_DIRECTORY = Errno.pick(Platform.isARM() ? 0x4000 : 0x10000, 0x100000);
  private static final int O_NOFOLLOW = Errno.pick(Platform.isARM() ? 0x8000 : 0x20000, 0x100);
  private static final int O_CLOEXEC = Errno.pick(0x80000, 0x1000000);

  private static final int AT_SYMLINK_NOFOLLOW = Errno.pick(0x100, 0x20);
  private static final int AT_REMOVEDIR = Errno.pick(0x200, 0x80);

  /** Needs no right to list the directory. Linux only. */
  private static final int O_PATH = Errno.pick(0x200000, 0);

  private final Descriptor descriptor;

  private PinnedDirectory(Descriptor descriptor) {
    this.descriptor = descriptor;
  }

  /** Walks down from the root, and fails if any name is not a real directory. */
  public static PinnedDirectory walk(List<byte[]> names) throws ErrnoException {
    PinnedDirectory here = new PinnedDirectory(open(-1, new byte[] {'/'}, O_PATH | O_DIRECTORY));
    for (byte[] name : names) {
      try (PinnedDirectory parent = here) {
        here = new PinnedDirectory(open(parent.number(), name, O_PATH | O_DIRECTORY));
      }
    }
    return here;
  }

  /** Does not wait if it is a FIFO. */
  public Descriptor openForReading(byte[] name) throws ErrnoException {
    return open(number(), name, O_NONBLOCK | O_NOCTTY);
  }

  public Descriptor openForWriting(byte[] name) throws ErrnoException {
    return open(number(), name, O_WRONLY | O_NONBLOCK | O_NOCTTY);
  }

  /** Makes an owner-only file where nothing is, and opens it for writing. */
  public Descriptor create(byte[] name) throws ErrnoException {
    return open(number(), name, O_WRONLY | O_CREAT | O_EXCL);
  }

  public void link(byte[] name, byte[] target) throws ErrnoException {
    check("symlink", call("symlinkat", text(target), number(), text(name)));
  }

  public void remove(byte[] name, boolean directory) throws ErrnoException {
    check("remove", call("unlinkat", number(), text(name), directory ? AT_REMOVEDIR : 0));
  }

  public void rename(byte[] name, PinnedDirectory to, byte[] newName) throws ErrnoException {
    check("rename", call("renameat", number(), text(name), to.number(), text(newName)));
  }

  public void setMode(byte[] name, int mode) throws ErrnoException {
    check("chmod", call("fchmodat", number(), text(name), mode, AT_SYMLINK_NOFOLLOW));
  }

  /**
   * Puts a new file in the name's place, wholly or not at all.
   *
   * @param draft an unused name for the file while it is written
   * @param user the owner to give it if the OS allows, or -1; likewise {@code group}
   */
  public void replace(byte[] name, byte[] draft, byte[] content, int mode, int user, int group)
      throws ErrnoException {
    Descriptor file = create(draft);
    try {
      try (file) {
        file.write(content);
        call("fchown", file.number(), user, group);
        // Some filesystems have no modes, and the content matters more.
        call("fchmod", file.number(), mode);
      }
      rename(draft, this, name);
    } catch (ErrnoException e) {
      call("unlinkat", number(), text(draft), 0);
      throw e;
    }
  }

  public void makeDirectory(byte[] name, int mode) throws ErrnoException {
    check("mkdir", call("mkdirat", number(), text(name), mode));
    // The supervisor's own umask must not show.
    try (Descriptor made = open(number(), name, O_DIRECTORY)) {
      call("fchmod", made.number(), mode);
    }
  }

  @Override
  public void close() {
    descriptor.close();
  }

  private int number() {
    return descriptor.number();
  }

  private static Descriptor open(int directory, byte[] name, int flags) throws ErrnoException {
    int all = flags | O_NOFOLLOW | O_CLOEXEC;
    return new Descriptor(
        (int) retrying("open", () -> Libc.variadic("openat", 3, directory, text(name), all, 0600)));
  }

  private static int call(String function, Object... arguments) {
    return Libc.variadic(function, 0, arguments);
  }

  private static byte[] text(byte[] name) {
    return Arrays.copyOf(name, name.length + 1);
  }
}
