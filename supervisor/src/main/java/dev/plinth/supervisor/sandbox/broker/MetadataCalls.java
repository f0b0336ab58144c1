package dev.plinth.supervisor.sandbox.broker;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.sandbox.FileChange;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Changes to an existing file other than through an open. Landlock covers almost none of them, so
 * the broker always makes the call itself, also when it names the file by descriptor.
 */
public final class MetadataCalls {
  public static final int FS_IOC_SETFLAGS = 0x40086602;
  public static final int FS_IOC_FSSETXATTR = 0x401C5820;

  private static final int FSXATTR_BYTES = 28;
  private static final int XATTR_NAME_LIMIT = 256;
  private static final int XATTR_SIZE_MAX = 65536;
  private static final long UTIME_OMIT = (1L << 30) - 2;
  private static final long MICROS_PER_SECOND = 1_000_000;

  /** How a call names its file. */
  interface Target {
    PinnedLocation find(TrappedCall caller) throws IOException;
  }

  /** The layouts in which calls give two times. */
  public enum Times {
    UTIMBUF,
    TIMEVAL,
    TIMESPEC
  }

  private interface Change {
    long applyTo(Descriptor pinned) throws IOException;
  }

  public static final Target PATH =
      caller -> TrappedPathResolver.changing(caller, AT_FDCWD).toFile(caller.path(0), true);
  public static final Target NO_FOLLOW =
      caller -> TrappedPathResolver.changing(caller, AT_FDCWD).toFile(caller.path(0), false);
  public static final Target DESCRIPTOR =
      caller -> {
        caller.requireOpenFile(caller.integer(0));
        return PinnedLocation.of(caller.longPaths, caller.pin(caller.integer(0), 0));
      };

  private MetadataCalls() {}

  /** A directory and a path in the first two arguments. */
  public static Target at(int flags) {
    return caller -> {
      EntryCalls.requireOnly(flags, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH);
      return TrappedPathResolver.changing(caller, caller.integer(0)).toFile(caller.path(1), flags);
    };
  }

  /** As {@link #at}, where a null path means the descriptor itself. */
  public static Target atOrDescriptor(int flags) {
    return caller -> {
      if (caller.word(1) != 0 || caller.integer(0) == AT_FDCWD) {
        return at(flags).find(caller);
      }
      EntryCalls.requireOnly(flags, 0);
      return DESCRIPTOR.find(caller);
    };
  }

  public static Reply chmod(TrappedCall caller, Target target, int mode) throws IOException {
    return change(
        caller,
        target,
        file -> {
          // Before Linux 6.6, the way through /proc would change a link's own mode.
          if (Stat.of(file.number()).isLink()) {
            throw new ErrnoException("chmod", Errno.EOPNOTSUPP);
          }
          return Kernel.call(Syscall.FCHMODAT, AT_FDCWD, Proc.pathTo(file), mode);
        });
  }

  public static Reply chown(TrappedCall caller, Target target, int ownerIndex) throws IOException {
    return change(
        caller,
        target,
        file ->
            Kernel.call(
                Syscall.FCHOWNAT,
                file,
                new byte[0],
                caller.integer(ownerIndex),
                caller.integer(ownerIndex + 1),
                AT_EMPTY_PATH));
  }

  public static Reply setTimes(TrappedCall caller, Target target, int timesIndex, Times layout)
      throws IOException {
    long address = caller.word(timesIndex);
    ByteBuffer times = address == 0 ? null : timespecs(caller, address, layout);
    if (times != null && times.getLong(8) == UTIME_OMIT && times.getLong(24) == UTIME_OMIT) {
      return Reply.ZERO;
    }
    try (PinnedLocation file = target.find(caller)) {
      // Scripts touch /dev/null when a file is optional, and nobody reads its times.
      if (DeviceOpens.isHarmless(file.existing())) {
        return Reply.ZERO;
      }
      return change(
          caller,
          file,
          pinned ->
              Kernel.call(
                  Syscall.UTIMENSAT,
                  pinned,
                  new byte[0],
                  times == null ? 0 : times,
                  AT_EMPTY_PATH));
    }
  }

  public static Reply setAttribute(TrappedCall caller, Target target) throws IOException {
    int flags = caller.integer(4);
    EntryCalls.requireOnly(flags, 0x3);
    byte[] name = attributeName(caller);
    long size = caller.word(3);
    if (size < 0 || size > XATTR_SIZE_MAX) {
      throw new ErrnoException("setxattr", Errno.E2BIG);
    }
    byte[] value = caller.memory(caller.word(2), (int) size);
    return change(
        caller,
        target,
        file -> Kernel.call(Syscall.SETXATTR, Proc.pathTo(file), name, value, size, flags));
  }

  public static Reply removeAttribute(TrappedCall caller, Target target) throws IOException {
    byte[] name = attributeName(caller);
    return change(
        caller, target, file -> Kernel.call(Syscall.REMOVEXATTR, Proc.pathTo(file), name));
  }

  /** The two ioctls behind chattr. */
  public static Reply setInodeFlags(TrappedCall caller) throws IOException {
    int request = caller.integer(1);
    caller.requireOpenFile(caller.integer(0));
    try (PinnedLocation file = PinnedLocation.of(caller.longPaths, openFile(caller))) {
      byte[] value =
          caller.memory(caller.word(2), request == FS_IOC_SETFLAGS ? Integer.BYTES : FSXATTR_BYTES);
      return change(
          caller,
          file,
          opened -> Kernel.call(Syscall.IOCTL, opened, Integer.toUnsignedLong(request), value));
    }
  }

  /** An ioctl needs an open file: the caller's own, or failing that a new one. */
  private static Descriptor openFile(TrappedCall caller) throws ErrnoException {
    try (Descriptor pin = caller.pin(caller.integer(0), 0)) {
      Stat stat = Stat.of(pin.number());
      if (stat.type() != Stat.S_IFREG && !stat.isDirectory()) {
        throw new ErrnoException("ioctl", Errno.ENOTTY);
      }
      return caller.sessionState.settings.takesDescriptors()
          ? caller.duplicate(caller.integer(0))
          : Proc.reopen(pin, O_RDONLY | O_NONBLOCK);
    }
  }

  public static Reply truncate(TrappedCall caller) throws IOException {
    long length = caller.word(1);
    if (length < 0) {
      throw new ErrnoException("truncate", Errno.EINVAL);
    }
    try (PinnedLocation file = PATH.find(caller)) {
      Stat stat = file.existing();
      if (stat.type() != Stat.S_IFREG) {
        throw new ErrnoException("truncate", stat.isDirectory() ? Errno.EISDIR : Errno.EINVAL);
      }
      WriteCheck judge = new WriteCheck(caller);
      judge.requireContent(file);
      long limit = caller.commandState.launch().caps().fileSizeBytes();
      if (limit > 0 && length > limit) {
        throw new ErrnoException("truncate", Errno.EFBIG);
      }
      return new Reply.Value(
          judge.perform(
              file,
              FileChange.Kind.WRITE,
              () -> Kernel.call(Syscall.TRUNCATE, Proc.pathTo(file.file()), length)));
    }
  }

  private static Reply change(TrappedCall caller, Target target, Change change) throws IOException {
    try (PinnedLocation file = target.find(caller)) {
      return change(caller, file, change);
    }
  }

  private static Reply change(TrappedCall caller, PinnedLocation file, Change change)
      throws IOException {
    WriteCheck judge = new WriteCheck(caller);
    if (!DeviceOpens.isOwnTerminal(caller, file)) {
      judge.requireMetadata(file);
    }
    return new Reply.Value(
        judge.perform(file, FileChange.Kind.METADATA, () -> change.applyTo(file.file())));
  }

  private static byte[] attributeName(TrappedCall caller) throws ErrnoException {
    byte[] name = caller.string(caller.word(1), XATTR_NAME_LIMIT, Errno.ERANGE);
    if (name.length == 0) {
      throw new ErrnoException("attribute name", Errno.ERANGE);
    }
    return name;
  }

  private static ByteBuffer timespecs(TrappedCall caller, long address, Times layout)
      throws ErrnoException {
    if (layout == Times.UTIMBUF) {
      ByteBuffer seconds = caller.struct(address, 16);
      return Kernel.struct(32).putLong(0, seconds.getLong(0)).putLong(16, seconds.getLong(8));
    }
    ByteBuffer times = caller.struct(address, 32);
    for (int at = 8; layout == Times.TIMEVAL && at < 32; at += 16) {
      long micros = times.getLong(at);
      if (micros < 0 || micros >= MICROS_PER_SECOND) {
        throw new ErrnoException("utimes", Errno.EINVAL);
      }
      times.putLong(at, micros * 1000);
    }
    return times;
  }
}
