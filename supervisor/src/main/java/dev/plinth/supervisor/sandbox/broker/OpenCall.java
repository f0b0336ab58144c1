package dev.plinth.supervisor.sandbox.broker;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Act;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;

/** One open, in any of its spellings. */
public final class OpenCall {
  private static final int OPEN_HOW_BYTES = 24;
  private static final int MAX_OPEN_HOW_BYTES = 4096;
  private static final int MAX_ATTEMPTS = 16;
  static final int MFD_CLOEXEC = 1;
  private static final int CHANGING = O_ACCMODE | O_CREAT | O_TRUNC | O_TMPFILE_BIT;

  /** What a process may set about itself in /proc. */
  private static final Pattern OWN_SETTING =
      Pattern.compile("/proc/\\d+/(task/\\d+/)?(comm|oom_score_adj|coredump_filter|clear_refs)");

  private final TrappedCall caller;
  private final WriteCheck judge;
  private final int flags;
  private final int mode;

  private OpenCall(TrappedCall caller, int flags, int mode) {
    this.caller = caller;
    this.judge = new WriteCheck(caller);
    this.flags = flags;
    this.mode = mode;
  }

  public static Reply open(TrappedCall caller, int directory, int pathIndex, int flags, int mode)
      throws IOException {
    if ((flags & O_TMPFILE_BIT) != 0
        || (flags & (O_CREAT | O_DIRECTORY)) == (O_CREAT | O_DIRECTORY)) {
      requireValid(Kernel.attempt(Syscall.OPENAT, -1, OsText.encode("x"), flags, mode));
    }
    try {
      return new OpenCall(caller, flags, mode).run(directory, caller.path(pathIndex), 0);
    } catch (ErrnoException e) {
      // The broker only adds to what Landlock allows here, so the kernel can give its own answer.
      if (caller.commandState.reads() == ReadWatch.GAPS && (flags & CHANGING) == 0) {
        return Reply.RESUME;
      }
      if (e.errno() == Errno.ENOENT && !caller.sessionState.settings.sharesHost()) {
        DeviceOpens.explainAbsence(caller.path(pathIndex));
      }
      throw e;
    }
  }

  public static Reply openat2(TrappedCall caller) throws IOException {
    long size = caller.word(3);
    if (size < OPEN_HOW_BYTES || size > MAX_OPEN_HOW_BYTES) {
      throw new ErrnoException(
          "openat2", size >= 0 && size < OPEN_HOW_BYTES ? Errno.EINVAL : Errno.E2BIG);
    }
    ByteBuffer how = caller.struct(caller.word(2), (int) size);
    requireValid(Kernel.attempt(Syscall.OPENAT2, -1, OsText.encode("x"), how, size));
    int flags = (int) how.getLong(0);
    if ((flags & O_PATH) != 0) {
      return Reply.RESUME;
    }
    return new OpenCall(caller, flags, (int) how.getLong(8))
        .run(caller.integer(0), caller.path(1), how.getLong(16));
  }

  /** The kernel checks flags before it looks at the directory, so EBADF means that they passed. */
  private static void requireValid(int errnoWithoutDirectory) throws ErrnoException {
    if (errnoWithoutDirectory != Errno.EBADF) {
      throw new ErrnoException("open", errnoWithoutDirectory);
    }
  }

  private Reply run(int directory, String path, long resolve) throws IOException {
    if (!has(CHANGING) && !ReadCheck.concerns(caller, directory, path)) {
      return Reply.RESUME;
    }
    if (resolve == 0 && DeviceOpens.isLeftToKernel(path, flags)) {
      return Reply.RESUME;
    }
    boolean exclusive = has(O_CREAT) && has(O_EXCL);
    for (int attempt = 1; ; attempt++) {
      TrappedPathResolver walk =
          new TrappedPathResolver(
              caller,
              directory,
              has(CHANGING) ? resolve | TrappedPathResolver.linkRule(caller) : resolve);
      boolean follow = !exclusive && !has(O_NOFOLLOW);
      try (PinnedLocation location =
          has(O_CREAT) ? walk.toFileOrVacancy(path, follow) : walk.toFile(path, follow)) {
        if (location.stat() != null || !has(O_CREAT)) {
          return openExisting(location, exclusive);
        }
        return create(location);
      } catch (ErrnoException e) {
        // Someone else made the file in between, so it must be judged as an existing one.
        if (e.errno() != Errno.EEXIST || exclusive || attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private Reply create(PinnedLocation entry) throws IOException {
    try {
      return judge.create(entry, Act.CREATE, () -> createAndGive(entry));
    } catch (SyscallDenied refusal) {
      return decoy(entry, refusal);
    }
  }

  /** A caller that has no room for a descriptor must leave no file behind. */
  private Reply createAndGive(PinnedLocation entry) throws IOException {
    Descriptor file =
        FileCalls.open(entry.parent().number(), entry.spelling(), flags | O_EXCL, mode);
    try {
      return give(entry, file);
    } catch (ErrnoException e) {
      Kernel.attempt(Syscall.UNLINKAT, entry.parent(), entry.spelling(), 0);
      throw e;
    } finally {
      Handover.letGo(file);
    }
  }

  /** Likewise it must truncate nothing, so the descriptor comes first. */
  private Reply reopenAndGive(PinnedLocation location) throws IOException {
    Descriptor file = Proc.reopen(location.file(), reopening() & ~O_TRUNC);
    try {
      if (!has(O_TRUNC)) {
        return give(location, file);
      }
      // Only a descriptor for writing can truncate, and the caller may have asked for another.
      boolean writes = (flags & O_ACCMODE) == O_WRONLY || (flags & O_ACCMODE) == O_RDWR;
      try (Descriptor other = writes ? null : Proc.reopen(location.file(), O_WRONLY)) {
        Reply given = give(location, file);
        Kernel.call(Syscall.FTRUNCATE, other == null ? file : other, 0);
        return given;
      }
    } finally {
      Handover.letGo(file);
    }
  }

  private Reply give(PinnedLocation location, Descriptor file) throws IOException {
    caller.longPaths.opened(file, location.path());
    return new Reply.Value(caller.give(file, has(O_CLOEXEC)));
  }

  private Reply openExisting(PinnedLocation file, boolean exclusive) throws IOException {
    Stat stat = file.existing();
    boolean writes = has(O_ACCMODE | O_TRUNC);
    if (exclusive) {
      throw new ErrnoException("open", Errno.EEXIST);
    }
    if (has(O_DIRECTORY) && !stat.isDirectory()) {
      throw new ErrnoException("open", Errno.ENOTDIR);
    }
    if (has(O_TMPFILE_BIT)) {
      return createUnnamed(file);
    }
    if (stat.isDirectory() && has(CHANGING)) {
      throw new ErrnoException("open", Errno.EISDIR);
    }
    return switch (stat.type()) {
      case Stat.S_IFLNK -> throw new ErrnoException("open", Errno.ELOOP);
      case Stat.S_IFSOCK -> {
        // The kernel's own refusal, which depends on the socket's mode.
        Proc.reopen(file.file(), reopening()).close();
        throw new ErrnoException("open", Errno.ENXIO);
      }
      case Stat.S_IFCHR, Stat.S_IFBLK -> DeviceOpens.open(caller, file, reopening());
      case Stat.S_IFIFO -> openFifo(file, writes);
      default -> writes ? openForWriting(file, stat) : ReadCheck.open(caller, file, reopening());
    };
  }

  private Reply openFifo(PinnedLocation fifo, boolean writes) throws IOException {
    if (!writes && caller.commandState.reads() != ReadWatch.ALL) {
      return Reply.RESUME;
    }
    if (writes) {
      judge.requireContent(fifo);
    }
    if (caller.commandState.reads() == ReadWatch.ALL
        && (flags & O_ACCMODE) != O_WRONLY
        && fifo.path().startsWith("/")) {
      ReadCheck.require(caller, fifo);
    }
    return FifoOpens.open(caller, fifo, reopening());
  }

  private Reply openForWriting(PinnedLocation file, Stat stat) throws IOException {
    if (isOwnStream(file, stat) || isOwnSetting(file.path())) {
      caller.requirePending();
      return reopenAndGive(file);
    }
    try {
      judge.requireContent(file);
    } catch (SyscallDenied refusal) {
      return decoy(file, refusal);
    }
    return judge.perform(file, FileChange.Kind.WRITE, () -> reopenAndGive(file));
  }

  /** /dev/stdout must work wherever the person sent it, and gives no more than descriptor 1. */
  private boolean isOwnStream(PinnedLocation file, Stat stat) {
    int given = caller.commandState.streams().getOrDefault(stat.identity(), O_RDONLY);
    return file.isThroughDescriptor()
        && (given == O_RDWR || (given == O_WRONLY && (flags & O_ACCMODE) == O_WRONLY));
  }

  private boolean isOwnSetting(String path) throws ErrnoException {
    return path.startsWith("/proc/")
        && OWN_SETTING.matcher(path).matches()
        && TrappedPathResolver.isAboutOwnTree(caller, path);
  }

  private Reply createUnnamed(PinnedLocation directory) throws IOException {
    int umask = caller.umask();
    try (PinnedLocation anyName =
        new PinnedLocation(
            caller.longPaths, Proc.reopen(directory.file(), O_PATH), "#unnamed", false, null)) {
      judge.requireEntry(anyName, Act.CREATE);
      caller.requirePending();
      Descriptor file =
          BrokerThreads.withUmask(
              umask,
              () -> FileCalls.open(anyName.parent().number(), OsText.encode("."), flags, mode));
      return opened(anyName, file);
    }
  }

  private Reply decoy(PinnedLocation location, SyscallDenied refusal) throws IOException {
    LaunchCallbacks.Decoy decoy = judge.decoy(location);
    if (decoy == null || !decoy.opens()) {
      throw refusal;
    }
    try (Descriptor memory =
        Kernel.open(Syscall.MEMFD_CREATE, OsText.encode("decoy"), MFD_CLOEXEC)) {
      decoy.opened(Proc.reopen(memory, O_RDONLY).release());
      return new Reply.Opened(new Descriptor(memory.release()), has(O_CLOEXEC));
    }
  }

  private Reply opened(PinnedLocation location, Descriptor file) throws IOException {
    caller.longPaths.opened(file, location.path());
    return new Reply.Opened(file, has(O_CLOEXEC));
  }

  /** The flags for opening what is already pinned. */
  private int reopening() {
    return flags & ~(O_CREAT | O_EXCL | O_NOFOLLOW);
  }

  private boolean has(int anyOfThese) {
    return (flags & anyOfThese) != 0;
  }
}
