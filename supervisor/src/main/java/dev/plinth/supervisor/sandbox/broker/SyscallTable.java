package dev.plinth.supervisor.sandbox.broker;

import static dev.plinth.bridge.linux.Fcntl.*;
import static dev.plinth.bridge.linux.Syscall.*;
import static dev.plinth.supervisor.sandbox.broker.MetadataCalls.DESCRIPTOR;
import static dev.plinth.supervisor.sandbox.broker.MetadataCalls.PATH;
import static dev.plinth.supervisor.sandbox.broker.MetadataCalls.at;
import static dev.plinth.supervisor.sandbox.broker.MetadataCalls.atOrDescriptor;

import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.sandbox.broker.IpcCalls.Kind;
import dev.plinth.supervisor.sandbox.broker.MetadataCalls.Times;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every call that the broker answers, and where each keeps its arguments. */
final class SyscallTable {
  /** How a call takes the lock on paths. */
  enum Locking {
    NONE,
    SHARED,
    EXCLUSIVE
  }

  /** Trapped whatever their arguments, in every tier that has a broker. */
  static final Set<Syscall> FILE_CHANGES =
      Set.of(
          CREAT,
          OPENAT2,
          MKDIR,
          MKDIRAT,
          MKNOD,
          MKNODAT,
          UNLINK,
          UNLINKAT,
          RMDIR,
          SYMLINK,
          SYMLINKAT,
          LINK,
          LINKAT,
          RENAME,
          RENAMEAT,
          RENAMEAT2,
          TRUNCATE,
          CHMOD,
          FCHMOD,
          FCHMODAT,
          FCHMODAT2,
          CHOWN,
          FCHOWN,
          LCHOWN,
          FCHOWNAT,
          UTIME,
          UTIMES,
          FUTIMESAT,
          UTIMENSAT,
          SETXATTR,
          LSETXATTR,
          FSETXATTR,
          REMOVEXATTR,
          LREMOVEXATTR,
          FREMOVEXATTR);

  private static final Map<Integer, Syscall> BY_NUMBER =
      Stream.of(Syscall.values())
          .filter(call -> call.number() >= 0)
          .collect(Collectors.toMap(Syscall::number, call -> call));

  private SyscallTable() {}

  static Syscall callWith(int number) {
    return Objects.requireNonNull(BY_NUMBER.get(number));
  }

  /** Whatever could change where another call's path leads, or what it is linked to, runs alone. */
  static Locking lockingOf(Syscall call) {
    return switch (call) {
      case RENAME, RENAMEAT, RENAMEAT2, LINK, LINKAT, BIND -> Locking.EXCLUSIVE;
      case OPEN, OPENAT, IOCTL -> Locking.SHARED;
      default -> FILE_CHANGES.contains(call) ? Locking.SHARED : Locking.NONE;
    };
  }

  static Reply handle(Syscall call, TrappedCall c) throws IOException {
    int first = c.integer(0);
    return switch (call) {
      case OPEN -> OpenCall.open(c, AT_FDCWD, 0, c.integer(1), c.integer(2));
      case CREAT -> OpenCall.open(c, AT_FDCWD, 0, O_CREAT | O_WRONLY | O_TRUNC, c.integer(1));
      case OPENAT -> OpenCall.open(c, first, 1, c.integer(2), c.integer(3));
      case OPENAT2 -> OpenCall.openat2(c);

      case UMASK -> c.umasks.set();
      case MKDIR -> EntryCalls.mkdir(c, AT_FDCWD, 0, c.integer(1));
      case MKDIRAT -> EntryCalls.mkdir(c, first, 1, c.integer(2));
      case MKNOD -> EntryCalls.mknod(c, AT_FDCWD, 0, c.integer(1), c.word(2));
      case MKNODAT -> EntryCalls.mknod(c, first, 1, c.integer(2), c.word(3));
      case UNLINK -> EntryCalls.unlink(c, AT_FDCWD, 0, 0);
      case RMDIR -> EntryCalls.unlink(c, AT_FDCWD, 0, AT_REMOVEDIR);
      case UNLINKAT -> EntryCalls.unlink(c, first, 1, c.integer(2));
      case SYMLINK -> EntryCalls.symlink(c, AT_FDCWD, 1);
      case SYMLINKAT -> EntryCalls.symlink(c, c.integer(1), 2);
      case LINK -> EntryCalls.link(c, AT_FDCWD, 0, AT_FDCWD, 1, 0);
      case LINKAT -> EntryCalls.link(c, first, 1, c.integer(2), 3, c.integer(4));
      case RENAME -> EntryCalls.rename(c, AT_FDCWD, 0, AT_FDCWD, 1, 0);
      case RENAMEAT -> EntryCalls.rename(c, first, 1, c.integer(2), 3, 0);
      case RENAMEAT2 -> EntryCalls.rename(c, first, 1, c.integer(2), 3, c.integer(4));

      case TRUNCATE -> MetadataCalls.truncate(c);
      case CHMOD -> MetadataCalls.chmod(c, PATH, c.integer(1));
      case FCHMOD -> MetadataCalls.chmod(c, DESCRIPTOR, c.integer(1));
      case FCHMODAT -> MetadataCalls.chmod(c, at(0), c.integer(2));
      case FCHMODAT2 -> MetadataCalls.chmod(c, at(c.integer(3)), c.integer(2));
      case CHOWN -> MetadataCalls.chown(c, PATH, 1);
      case LCHOWN -> MetadataCalls.chown(c, MetadataCalls.LINK, 1);
      case FCHOWN -> MetadataCalls.chown(c, DESCRIPTOR, 1);
      case FCHOWNAT -> MetadataCalls.chown(c, at(c.integer(4)), 2);
      case UTIME -> MetadataCalls.setTimes(c, PATH, 1, Times.UTIMBUF);
      case UTIMES -> MetadataCalls.setTimes(c, PATH, 1, Times.TIMEVAL);
      case FUTIMESAT -> MetadataCalls.setTimes(c, atOrDescriptor(0), 2, Times.TIMEVAL);
      case UTIMENSAT -> MetadataCalls.setTimes(c, atOrDescriptor(c.integer(3)), 2, Times.TIMESPEC);
      case SETXATTR -> MetadataCalls.setAttribute(c, PATH);
      case LSETXATTR -> MetadataCalls.setAttribute(c, MetadataCalls.LINK);
      case FSETXATTR -> MetadataCalls.setAttribute(c, DESCRIPTOR);
      case REMOVEXATTR -> MetadataCalls.removeAttribute(c, PATH);
      case LREMOVEXATTR -> MetadataCalls.removeAttribute(c, MetadataCalls.LINK);
      case FREMOVEXATTR -> MetadataCalls.removeAttribute(c, DESCRIPTOR);
      case IOCTL -> MetadataCalls.setInodeFlags(c);

      case SOCKET -> SocketCalls.socket(c);
      case CONNECT -> SocketCalls.connect(c);
      case BIND -> SocketCalls.bind(c);
      case LISTEN -> SocketCalls.listen(c);

      case EXECVE -> ProcessCalls.exec(c, AT_FDCWD, 0);
      case EXECVEAT -> ProcessCalls.exec(c, first, 1);
      case KILL, TKILL, RT_SIGQUEUEINFO -> ProcessCalls.signal(c, first, c.integer(1));
      case TGKILL, RT_TGSIGQUEUEINFO -> ProcessCalls.signal(c, first, c.integer(2));
      case PRLIMIT64, SCHED_SETAFFINITY, SCHED_SETPARAM, SCHED_SETSCHEDULER, SCHED_SETATTR ->
          ProcessCalls.adjust(c, first);
      case SETPRIORITY, IOPRIO_SET -> ProcessCalls.adjust(c, c.integer(1));
      case FCNTL -> ProcessCalls.adjust(c, c.integer(2));

      case SHMGET -> c.sessionState.ipc.get(c, Kind.MEMORY);
      case SEMGET -> c.sessionState.ipc.get(c, Kind.SEMAPHORES);
      case MSGGET -> c.sessionState.ipc.get(c, Kind.MESSAGES);
      case SHMAT -> c.sessionState.ipc.use(c, Kind.MEMORY);
      case SEMOP, SEMTIMEDOP -> c.sessionState.ipc.use(c, Kind.SEMAPHORES);
      case MSGSND, MSGRCV -> c.sessionState.ipc.use(c, Kind.MESSAGES);
      case SHMCTL -> c.sessionState.ipc.control(c, Kind.MEMORY);
      case SEMCTL -> c.sessionState.ipc.control(c, Kind.SEMAPHORES);
      case MSGCTL -> c.sessionState.ipc.control(c, Kind.MESSAGES);

      default -> throw new ErrnoException(call.manualName(), Errno.ENOSYS);
    };
  }
}
