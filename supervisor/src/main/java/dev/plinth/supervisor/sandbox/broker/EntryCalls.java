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
import java.nio.file.Path;

/** The calls that make, remove and rename directory entries. */
public final class EntryCalls {
  private static final int RENAME_WHITEOUT = 0x4;

  private EntryCalls() {}

  public static Reply mkdir(TrappedCall caller, int directory, int pathIndex, int mode)
      throws IOException {
    try (PinnedLocation entry = vacant(caller, directory, pathIndex)) {
      return new WriteCheck(caller)
          .create(
              entry,
              Act.MAKE_DIRECTORY,
              () ->
                  moveSpareTo(caller, entry, mode)
                      ? Reply.ZERO
                      : call(Syscall.MKDIRAT, entry.parent(), entry.spelling(), mode));
    }
  }

  public static Reply mknod(TrappedCall caller, int directory, int pathIndex, int mode, long device)
      throws IOException {
    // A bad type fails before the path is looked at.
    int early = Kernel.attempt(Syscall.MKNODAT, -1, OsText.encode("x"), mode, device);
    if (early != Errno.EBADF) {
      throw new ErrnoException("mknod", early);
    }
    try (PinnedLocation entry = vacant(caller, directory, pathIndex)) {
      return new WriteCheck(caller)
          .create(
              entry,
              Act.CREATE,
              () -> call(Syscall.MKNODAT, entry.parent(), entry.spelling(), mode, device));
    }
  }

  public static Reply symlink(TrappedCall caller, int directory, int pathIndex) throws IOException {
    byte[] target = caller.string(caller.word(0), PATH_MAX, Errno.ENAMETOOLONG);
    if (target.length == 0) {
      throw new ErrnoException("symlink", Errno.ENOENT);
    }
    try (PinnedLocation entry = vacant(caller, directory, pathIndex)) {
      WriteCheck judge = new WriteCheck(caller);
      judge.requireEntry(entry, Act.REPLACE);
      judge.requireArrival(OsText.decode(target), entry, true);
      return judge.create(
          entry,
          Act.REPLACE,
          () -> call(Syscall.SYMLINKAT, target, entry.parent(), entry.spelling()));
    }
  }

  public static Reply link(
      TrappedCall caller, int oldDirectory, int oldIndex, int newDirectory, int newIndex, int flags)
      throws IOException {
    requireOnly(flags, AT_SYMLINK_FOLLOW | AT_EMPTY_PATH);
    int lookup =
        (flags & AT_EMPTY_PATH) | ((flags & AT_SYMLINK_FOLLOW) != 0 ? 0 : AT_SYMLINK_NOFOLLOW);
    WriteCheck judge = new WriteCheck(caller);
    try (PinnedLocation source =
        TrappedPathResolver.changing(caller, oldDirectory).toFile(caller.path(oldIndex), lookup)) {
      boolean named = source.existing().links() > 0;
      try (PinnedLocation entry = vacant(caller, newDirectory, newIndex)) {
        judge.requireEntry(entry, Act.REPLACE);
        // Also for a source outside: a tool that tries a link first will then copy.
        judge.requireSameKindOfPlace(source, entry);
        judge.requireMetadata(source);
        judge.requireArrival(source.path(), entry, false);
        FileChange change =
            new FileChange(
                FileChange.Kind.CREATE, entry.path(), named ? source.path() : null, false);
        return judge.perform(entry, change, () -> makeLink(caller, source, entry));
      }
    }
  }

  public static Reply unlink(TrappedCall caller, int directory, int pathIndex, int flags)
      throws IOException {
    requireOnly(flags, AT_REMOVEDIR);
    WriteCheck judge = new WriteCheck(caller);
    try (PinnedLocation entry =
        TrappedPathResolver.changing(caller, directory).toEntry(caller.path(pathIndex))) {
      BrokerThreads.Creation<Reply> removal =
          () -> call(Syscall.UNLINKAT, entry.parent(), entry.spelling(), flags);
      if (entry.isDots()) {
        return removal.run();
      }
      boolean isDirectory = entry.existing().isDirectory();
      if (isDirectory != (flags == AT_REMOVEDIR)) {
        FileCalls.requireAccess(entry.parent(), entry.hasTrailingSlash() ? X_OK : W_OK | X_OK);
        throw new ErrnoException("unlink", isDirectory ? Errno.EISDIR : Errno.ENOTDIR);
      }
      try {
        judge.requireEntry(entry, Act.REMOVE);
      } catch (SyscallDenied refusal) {
        LaunchCallbacks.Decoy decoy = judge.decoy(entry);
        if (decoy == null) {
          throw refusal;
        }
        decoy.removed();
        return Reply.ZERO;
      }
      return judge.perform(entry, FileChange.Kind.DELETE, removal);
    }
  }

  public static Reply rename(
      TrappedCall caller, int oldDirectory, int oldIndex, int newDirectory, int newIndex, int flags)
      throws IOException {
    boolean exchange = (flags & RENAME_EXCHANGE) != 0;
    requireOnly(flags, exchange ? RENAME_EXCHANGE : RENAME_NOREPLACE | RENAME_WHITEOUT);
    WriteCheck judge = new WriteCheck(caller);
    try (PinnedLocation from =
            TrappedPathResolver.changing(caller, oldDirectory).toEntry(caller.path(oldIndex));
        PinnedLocation to = destination(caller, from, newDirectory, newIndex)) {
      BrokerThreads.Creation<Reply> rename = () -> move(caller, from, to, flags);
      if (from.isDots() || to.isDots()) {
        return rename.run();
      }
      FileCalls.requireAccess(to.parent(), X_OK);
      Stat moved = from.stat();
      if (moved == null || (exchange && to.stat() == null)) {
        throw new ErrnoException("rename", Errno.ENOENT);
      }
      if ((flags & RENAME_NOREPLACE) != 0 && to.stat() != null) {
        throw new ErrnoException("rename", Errno.EEXIST);
      }
      judge.requireEntry(from, Act.MOVE_AWAY);
      judge.requireEntry(to, Act.REPLACE);
      if (exchange) {
        judge.requireEntry(to, Act.MOVE_AWAY);
        judge.requireEntry(from, Act.REPLACE);
      }
      judge.requireSameKindOfPlace(from, to);
      judge.requireArrival(from.path(), to, false);
      if (exchange) {
        judge.requireArrival(to.path(), from, false);
      }
      FileChange.Kind kind = exchange ? FileChange.Kind.EXCHANGE : FileChange.Kind.RENAME;
      return judge.perform(
          to, new FileChange(kind, to.path(), from.path(), moved.isDirectory()), rename);
    }
  }

  private static Reply move(TrappedCall caller, PinnedLocation from, PinnedLocation to, int flags)
      throws IOException {
    try {
      return call(
          Syscall.RENAMEAT2, from.parent(), from.spelling(), to.parent(), to.spelling(), flags);
    } catch (ErrnoException e) {
      Mirrors mirrors = mirrorsToBlame(caller, e);
      try (Descriptor one = mirrors.onHostMount(from.parent());
          Descriptor other = mirrors.onHostMount(to.parent())) {
        return call(Syscall.RENAMEAT2, one, from.spelling(), other, to.spelling(), flags);
      }
    }
  }

  private static Reply makeLink(TrappedCall caller, PinnedLocation source, PinnedLocation entry)
      throws IOException {
    try {
      return linkTo(source.file(), entry.parent(), entry);
    } catch (ErrnoException e) {
      Mirrors mirrors = mirrorsToBlame(caller, e);
      try (Descriptor file = mirrors.onHostMount(source.file());
          Descriptor folder = mirrors.onHostMount(entry.parent())) {
        return linkTo(file, folder, entry);
      }
    }
  }

  private static Reply linkTo(Descriptor file, Descriptor folder, PinnedLocation entry)
      throws ErrnoException {
    return call(
        Syscall.LINKAT, AT_FDCWD, Proc.pathTo(file), folder, entry.spelling(), AT_SYMLINK_FOLLOW);
  }

  /** Each entry of a mirror is a mount of its own, which the host's folders need not be. */
  private static Mirrors mirrorsToBlame(TrappedCall caller, ErrnoException failure)
      throws ErrnoException {
    Mirrors mirrors = caller.commandState.mirrors();
    if (mirrors == null || failure.errno() != Errno.EXDEV) {
      throw failure;
    }
    return mirrors;
  }

  /** The kernel must be able to search the source's directory before it looks at the other. */
  private static PinnedLocation destination(
      TrappedCall caller, PinnedLocation source, int directory, int pathIndex) throws IOException {
    FileCalls.requireAccess(source.parent(), X_OK);
    return TrappedPathResolver.changing(caller, directory).toEntry(caller.path(pathIndex));
  }

  /** An entry that is free. "Exists" comes before any denial, or mkdir -p could not pass /home. */
  static PinnedLocation vacant(TrappedCall caller, int directory, String path) throws IOException {
    PinnedLocation entry = TrappedPathResolver.changing(caller, directory).toEntry(path);
    try {
      if (entry.stat() != null) {
        throw new ErrnoException("create", Errno.EEXIST);
      }
      return entry;
    } catch (ErrnoException e) {
      entry.close();
      throw e;
    }
  }

  private static PinnedLocation vacant(TrappedCall caller, int directory, int pathIndex)
      throws IOException {
    return vacant(caller, directory, caller.path(pathIndex));
  }

  private static boolean moveSpareTo(TrappedCall caller, PinnedLocation entry, int mode)
      throws IOException {
    Path spare = caller.commandState.spares().take(entry.path());
    if (spare == null) {
      return false;
    }
    byte[] source = OsText.encode(OsText.of(spare));
    return Kernel.attempt(Syscall.FCHMODAT, AT_FDCWD, source, mode & 01777 & ~caller.umask()) == 0
        && Kernel.attempt(
                Syscall.RENAMEAT2,
                AT_FDCWD,
                source,
                entry.parent(),
                entry.spelling(),
                RENAME_NOREPLACE)
            == 0;
  }

  static void requireOnly(int flags, int known) throws ErrnoException {
    if ((flags & ~known) != 0) {
      throw new ErrnoException("flags", Errno.EINVAL);
    }
  }

  private static Reply call(Syscall call, Object... arguments) throws ErrnoException {
    return new Reply.Value(Kernel.call(call, arguments));
  }
}
