package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import java.nio.ByteBuffer;

/** A Landlock ruleset under construction. What it handles is refused unless a rule allows it. */
public final class Landlock implements AutoCloseable {
  public static final long WRITE_FILE = 1L << 1;
  public static final long READ_FILE = 1L << 2;
  public static final long READ_DIR = 1L << 3;

  /** REMOVE_DIR, REMOVE_FILE and the seven MAKE rights. */
  public static final long MAKE_AND_REMOVE = 0x1FF0;

  public static final long REFER = 1L << 13;
  public static final long TRUNCATE = 1L << 14;
  public static final long IOCTL_DEV = 1L << 15;
  public static final long RESOLVE_UNIX = 1L << 16;

  public static final int ABI_REFER = 2;
  public static final int ABI_TRUNCATE = 3;
  public static final int ABI_IOCTL_DEV = 5;
  public static final int ABI_SCOPES = 6;
  public static final int ABI_RESOLVE_UNIX = 9;

  private static final long ABSTRACT_SOCKETS_AND_SIGNALS = 0x3;
  private static final long FILE_RIGHTS =
      WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV | RESOLVE_UNIX;
  private static final int CREATE_RULESET_VERSION = 1;
  private static final int RULE_PATH_BENEATH = 1;

  private final Descriptor ruleset;
  private final long handled;

  private Landlock(long handled, long scoped) throws ErrnoException {
    ByteBuffer attributes = Kernel.struct(24).putLong(0, handled).putLong(16, scoped);
    this.ruleset =
        Kernel.open(Syscall.LANDLOCK_CREATE_RULESET, attributes, attributes.capacity(), 0);
    this.handled = handled;
  }

  /** The kernel's ABI version, or zero without Landlock. */
  public static int abi() {
    try {
      return (int) Kernel.call(Syscall.LANDLOCK_CREATE_RULESET, 0, 0, CREATE_RULESET_VERSION);
    } catch (ErrnoException e) {
      return 0;
    }
  }

  /** Handles as many of the rights as the ABI version knows. */
  public static Landlock handling(long rights, int abi) throws ErrnoException {
    long unknown =
        (abi < ABI_REFER ? REFER : 0)
            | (abi < ABI_TRUNCATE ? TRUNCATE : 0)
            | (abi < ABI_IOCTL_DEV ? IOCTL_DEV : 0)
            | (abi < ABI_RESOLVE_UNIX ? RESOLVE_UNIX : 0);
    return new Landlock(rights & ~unknown, 0);
  }

  /** Keeps signals and abstract sockets inside the domain. */
  public static Landlock scopes() throws ErrnoException {
    return new Landlock(0, ABSTRACT_SOCKETS_AND_SIGNALS);
  }

  /** Allows the rights on a file, or on everything below a directory. */
  public void allow(int descriptor, boolean directory, long rights) throws ErrnoException {
    long applicable = rights & handled & (directory ? -1 : FILE_RIGHTS);
    if (applicable != 0) {
      ByteBuffer rule = Kernel.struct(12).putLong(0, applicable).putInt(8, descriptor);
      Kernel.call(Syscall.LANDLOCK_ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0);
    }
  }

  public void enforce(SyscallBatch script) {
    script.add("apply Landlock", Syscall.LANDLOCK_RESTRICT_SELF, ruleset, 0);
  }

  @Override
  public void close() {
    ruleset.close();
  }
}
