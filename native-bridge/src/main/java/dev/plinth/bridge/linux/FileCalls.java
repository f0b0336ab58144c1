package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The file calls that several parts make. Every descriptor closes on exec. */
public final class FileCalls {
  private static final int USUAL_LINK_BYTES = 512;

  private FileCalls() {}

  public static Descriptor open(int directory, byte[] path, int flags, int mode)
      throws ErrnoException {
    return Kernel.open(
        Syscall.OPENAT, directory, path, flags | Fcntl.O_CLOEXEC | Fcntl.O_NOCTTY, mode);
  }

  /** An O_PATH descriptor, which holds on to a file and gives no access to its content. */
  public static Descriptor pin(int directory, byte[] path, int flags) throws ErrnoException {
    return open(directory, path, flags | Fcntl.O_PATH, 0);
  }

  /** As {@link #pin}, under openat2's RESOLVE flags. */
  public static Descriptor pin(int directory, byte[] path, int flags, long resolve)
      throws ErrnoException {
    ByteBuffer how =
        Kernel.struct(24).putLong(0, flags | Fcntl.O_PATH | Fcntl.O_CLOEXEC).putLong(16, resolve);
    return Kernel.open(Syscall.OPENAT2, directory, path, how, how.capacity());
  }

  public static byte[] readLink(int directory, byte[] path) throws ErrnoException {
    byte[] target = readLink(directory, path, USUAL_LINK_BYTES);
    return target.length < USUAL_LINK_BYTES ? target : readLink(directory, path, Fcntl.PATH_MAX);
  }

  /** The start of a small file, such as one in /proc. */
  public static String readText(int directory, byte[] path, int limit) throws ErrnoException {
    try (Descriptor file = open(directory, path, Fcntl.O_RDONLY, 0)) {
      byte[] text = new byte[limit];
      return new String(text, 0, file.read(text), StandardCharsets.ISO_8859_1);
    }
  }

  /** Throws what the kernel would if this thread asked for that access to the pinned file. */
  public static void requireAccess(Descriptor file, int access) throws ErrnoException {
    Kernel.call(
        Syscall.FACCESSAT2, file, new byte[0], access, Fcntl.AT_EMPTY_PATH | Fcntl.AT_EACCESS);
  }

  private static byte[] readLink(int directory, byte[] path, int limit) throws ErrnoException {
    ByteBuffer buffer = Kernel.struct(limit);
    byte[] target = new byte[(int) Kernel.call(Syscall.READLINKAT, directory, path, buffer, limit)];
    buffer.get(target);
    return target;
  }
}
