package dev.plinth.supervisor.sandbox.broker.dispatch;

import static dev.plinth.bridge.linux.Fcntl.*;
import static dev.plinth.bridge.linux.SeccompAction.*;
import static dev.plinth.bridge.linux.Syscall.*;
import static dev.plinth.supervisor.sandbox.broker.EntryCalls.*;
import static dev.plinth.supervisor.sandbox.broker.MetadataCalls.*;
import static dev.plinth.supervisor.sandbox.broker.dispatch.ArgumentFilters.*;
import static dev.plinth.supervisor.sandbox.broker.dispatch.SyscallTable.Locking.*;

import dev.plinth.bridge.linux.Architecture;
import dev.plinth.bridge.linux.SeccompAction;
import dev.plinth.bridge.linux.SeccompFilter;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.MetadataCalls;
import dev.plinth.supervisor.sandbox.broker.MetadataCalls.Times;
import dev.plinth.supervisor.sandbox.broker.OpenCall;
import dev.plinth.supervisor.sandbox.broker.ReadWatch;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import dev.plinth.supervisor.sandbox.broker.ipc.IpcCalls.Kind;
import dev.plinth.supervisor.sandbox.broker.ipc.ProcessCalls;
import dev.plinth.supervisor.sandbox.broker.ipc.SessionIpc;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One row for each syscall that a command may not simply make: the seccomp filter's verdict and, if
 * that can trap it, the lock that the broker takes and the handler that answers. A syscall with no
 * row is allowed, up to {@link Syscall#LAST_REVIEWED}.
 */
public final class SyscallTable {
  /** How a syscall takes the lock on paths. */
  enum Locking {
    /** It changes no file. */
    UNLOCKED,
    SHARED,
    /** It could change where another syscall's path leads, or what a file is linked to. */
    EXCLUSIVE
  }

  interface Handler {
    Reply handle(TrappedCall caller, SessionIpc ipc) throws IOException;
  }

  private interface FileHandler {
    Reply handle(TrappedCall caller) throws IOException;
  }

  record Trap(Locking locking, Handler handler) {}

  private final Map<Syscall, SeccompAction> verdicts = new EnumMap<>(Syscall.class);
  private final Map<Integer, Trap> traps = new HashMap<>();
  private final SeccompFilter filter;

  /**
   * The table for a command that a broker serves.
   *
   * @param refusesTruncation the command's Landlock layer refuses truncation too
   */
  public SyscallTable(
      BrokerSettings settings, ReadWatch reads, boolean watchesExec, boolean refusesTruncation) {
    everyTier();
    opens(reads, refusesTruncation);
    entries();
    metadata(settings);
    sockets(settings);
    processes(settings, watchesExec);
    if (settings.sharesHost()) {
      hostProcesses();
      hostIpc();
    }
    filter = compile(Architecture.CURRENT);
  }

  /** The table for a command that only namespaces and mounts contain. It traps nothing. */
  public SyscallTable(boolean unixSockets, boolean wslInterop) {
    everyTier();
    decide(unbrokeredIoctl(), IOCTL);
    decide(byFamily(unixSockets ? ALLOW : CLOSED, ALLOW, ALLOW, wslInterop), SOCKET);
    decide(unixSockets ? ALLOW : ifConnectionOriented(ALLOW), SOCKETPAIR);
    filter = compile(Architecture.CURRENT);
  }

  public SeccompFilter filter() {
    return filter;
  }

  SeccompFilter compile(Architecture architecture) {
    return new SeccompFilter(verdicts, architecture);
  }

  Trap trapOf(int number) {
    return Objects.requireNonNull(traps.get(number));
  }

  private void everyTier() {
    decide(ABSENT, IO_URING_SETUP, IO_URING_ENTER, IO_URING_REGISTER, USELIB);
    decide(ABSENT, ADD_KEY, REQUEST_KEY, KEYCTL);
    decide(FORBIDDEN, SETNS, BPF, PERF_EVENT_OPEN, USERFAULTFD, FANOTIFY_INIT, SYSLOG);
    decide(FORBIDDEN, OPEN_BY_HANDLE_AT, QUOTACTL, QUOTACTL_FD);
    decide(NO_NEW_NAMESPACE, CLONE, UNSHARE);
    // Its flags lie behind a pointer, and libc falls back on clone.
    decide(ABSENT, CLONE3);
  }

  private void opens(ReadWatch reads, boolean refusesTruncation) {
    trap(OPEN, open(reads), SHARED, c -> OpenCall.open(c, AT_FDCWD, 0, c.integer(1), c.integer(2)));
    trap(
        OPENAT,
        openAt(reads),
        SHARED,
        c -> OpenCall.open(c, c.integer(0), 1, c.integer(2), c.integer(3)));
    trap(
        CREAT,
        NOTIFY,
        SHARED,
        c -> OpenCall.open(c, AT_FDCWD, 0, O_CREAT | O_WRONLY | O_TRUNC, c.integer(1)));
    // Its flags can be swapped after a read was let through, so Landlock must be able to object.
    trap(
        OPENAT2,
        reads != ReadWatch.ALL && refusesTruncation ? NOTIFY : ABSENT,
        SHARED,
        OpenCall::openat2);
    trap(UMASK, NOTIFY, UNLOCKED, c -> c.umasks.set());
  }

  private void entries() {
    trap(MKDIR, NOTIFY, SHARED, c -> mkdir(c, AT_FDCWD, 0, c.integer(1)));
    trap(MKDIRAT, NOTIFY, SHARED, c -> mkdir(c, c.integer(0), 1, c.integer(2)));
    trap(MKNOD, NOTIFY, SHARED, c -> mknod(c, AT_FDCWD, 0, c.integer(1), c.word(2)));
    trap(MKNODAT, NOTIFY, SHARED, c -> mknod(c, c.integer(0), 1, c.integer(2), c.word(3)));
    trap(UNLINK, NOTIFY, SHARED, c -> unlink(c, AT_FDCWD, 0, 0));
    trap(RMDIR, NOTIFY, SHARED, c -> unlink(c, AT_FDCWD, 0, AT_REMOVEDIR));
    trap(UNLINKAT, NOTIFY, SHARED, c -> unlink(c, c.integer(0), 1, c.integer(2)));
    trap(SYMLINK, NOTIFY, SHARED, c -> symlink(c, AT_FDCWD, 1));
    trap(SYMLINKAT, NOTIFY, SHARED, c -> symlink(c, c.integer(1), 2));
    trap(LINK, NOTIFY, EXCLUSIVE, c -> link(c, AT_FDCWD, 0, AT_FDCWD, 1, 0));
    trap(LINKAT, NOTIFY, EXCLUSIVE, c -> link(c, c.integer(0), 1, c.integer(2), 3, c.integer(4)));
    trap(RENAME, NOTIFY, EXCLUSIVE, c -> rename(c, AT_FDCWD, 0, AT_FDCWD, 1, 0));
    trap(RENAMEAT, NOTIFY, EXCLUSIVE, c -> rename(c, c.integer(0), 1, c.integer(2), 3, 0));
    trap(
        RENAMEAT2,
        NOTIFY,
        EXCLUSIVE,
        c -> rename(c, c.integer(0), 1, c.integer(2), 3, c.integer(4)));
  }

  private void metadata(BrokerSettings settings) {
    trap(TRUNCATE, NOTIFY, SHARED, MetadataCalls::truncate);
    trap(CHMOD, NOTIFY, SHARED, c -> chmod(c, PATH, c.integer(1)));
    trap(FCHMOD, NOTIFY, SHARED, c -> chmod(c, DESCRIPTOR, c.integer(1)));
    trap(FCHMODAT, NOTIFY, SHARED, c -> chmod(c, at(0), c.integer(2)));
    trap(FCHMODAT2, NOTIFY, SHARED, c -> chmod(c, at(c.integer(3)), c.integer(2)));
    trap(CHOWN, NOTIFY, SHARED, c -> chown(c, PATH, 1));
    trap(LCHOWN, NOTIFY, SHARED, c -> chown(c, NO_FOLLOW, 1));
    trap(FCHOWN, NOTIFY, SHARED, c -> chown(c, DESCRIPTOR, 1));
    trap(FCHOWNAT, NOTIFY, SHARED, c -> chown(c, at(c.integer(4)), 2));
    trap(UTIME, NOTIFY, SHARED, c -> setTimes(c, PATH, 1, Times.UTIMBUF));
    trap(UTIMES, NOTIFY, SHARED, c -> setTimes(c, PATH, 1, Times.TIMEVAL));
    trap(FUTIMESAT, NOTIFY, SHARED, c -> setTimes(c, atOrDescriptor(0), 2, Times.TIMEVAL));
    trap(
        UTIMENSAT,
        NOTIFY,
        SHARED,
        c -> setTimes(c, atOrDescriptor(c.integer(3)), 2, Times.TIMESPEC));
    trap(SETXATTR, NOTIFY, SHARED, c -> setAttribute(c, PATH));
    trap(LSETXATTR, NOTIFY, SHARED, c -> setAttribute(c, NO_FOLLOW));
    trap(FSETXATTR, NOTIFY, SHARED, c -> setAttribute(c, DESCRIPTOR));
    trap(REMOVEXATTR, NOTIFY, SHARED, c -> removeAttribute(c, PATH));
    trap(LREMOVEXATTR, NOTIFY, SHARED, c -> removeAttribute(c, NO_FOLLOW));
    trap(FREMOVEXATTR, NOTIFY, SHARED, c -> removeAttribute(c, DESCRIPTOR));
    trap(IOCTL, ioctl(settings), SHARED, MetadataCalls::setInodeFlags);
  }

  private void sockets(BrokerSettings settings) {
    trap(SOCKET, socket(settings), UNLOCKED, (c, ipc) -> ipc.sockets.socket(c));
    trap(CONNECT, NOTIFY, UNLOCKED, (c, ipc) -> ipc.sockets.connect(c));
    trap(BIND, NOTIFY, EXCLUSIVE, (c, ipc) -> ipc.sockets.bind(c));
    trap(LISTEN, NOTIFY, UNLOCKED, (c, ipc) -> ipc.sockets.listen(c));
    decide(socketPair(settings), SOCKETPAIR);
    decide(noFastOpen(3), SENDTO, SENDMMSG);
    trap(SENDMSG, sendMessage(settings), UNLOCKED, (c, ipc) -> ipc.sockets.sendMessage(c));
    if (settings.sharesHost()) {
      decide(NO_ROUTING_HEADER, SETSOCKOPT);
    }
  }

  private void processes(BrokerSettings settings, boolean watchesExec) {
    decide(STAY_DUMPABLE, PRCTL);
    trap(FCNTL, fcntl(settings), UNLOCKED, (c, ipc) -> ipc.processes.adjust(c, c.integer(2)));
    if (watchesExec) {
      trap(EXECVE, NOTIFY, UNLOCKED, c -> ProcessCalls.exec(c, AT_FDCWD, 0));
      trap(EXECVEAT, NOTIFY, UNLOCKED, c -> ProcessCalls.exec(c, c.integer(0), 1));
    }
  }

  /** Even where Landlock scopes signals, the keeper and the minders are inside that scope. */
  private void hostProcesses() {
    for (Syscall call : List.of(KILL, TKILL, RT_SIGQUEUEINFO)) {
      trap(call, NOTIFY, UNLOCKED, (c, ipc) -> ipc.processes.signal(c, c.integer(0), c.integer(1)));
    }
    for (Syscall call : List.of(TGKILL, RT_TGSIGQUEUEINFO)) {
      trap(call, NOTIFY, UNLOCKED, (c, ipc) -> ipc.processes.signal(c, c.integer(0), c.integer(2)));
    }
    for (Syscall call :
        List.of(PRLIMIT64, SCHED_SETAFFINITY, SCHED_SETPARAM, SCHED_SETSCHEDULER, SCHED_SETATTR)) {
      trap(call, UNLESS_SELF, UNLOCKED, (c, ipc) -> ipc.processes.adjust(c, c.integer(0)));
    }
    trap(SETPRIORITY, PRIORITY_TARGET, UNLOCKED, (c, ipc) -> ipc.processes.adjust(c, c.integer(1)));
    trap(
        IOPRIO_SET,
        IO_PRIORITY_TARGET,
        UNLOCKED,
        (c, ipc) -> ipc.processes.adjust(c, c.integer(1)));
    // A pidfd can be swapped after it is judged. Runtimes fall back on kill.
    decide(ABSENT, PIDFD_SEND_SIGNAL);
  }

  private void hostIpc() {
    trap(SHMGET, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.get(c, Kind.MEMORY));
    trap(SHMAT, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.use(c, Kind.MEMORY));
    trap(SHMCTL, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.control(c, Kind.MEMORY));
    trap(SEMGET, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.get(c, Kind.SEMAPHORES));
    trap(SEMOP, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.use(c, Kind.SEMAPHORES));
    trap(SEMTIMEDOP, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.use(c, Kind.SEMAPHORES));
    trap(SEMCTL, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.control(c, Kind.SEMAPHORES));
    trap(MSGGET, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.get(c, Kind.MESSAGES));
    trap(MSGSND, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.use(c, Kind.MESSAGES));
    trap(MSGRCV, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.use(c, Kind.MESSAGES));
    trap(MSGCTL, NOTIFY, UNLOCKED, (c, ipc) -> ipc.systemV.control(c, Kind.MESSAGES));
    decide(ABSENT, MQ_OPEN, MQ_UNLINK);
  }

  private void trap(Syscall call, SeccompAction verdict, Locking locking, FileHandler handler) {
    trap(call, verdict, locking, (c, ipc) -> handler.handle(c));
  }

  private void trap(Syscall call, SeccompAction verdict, Locking locking, Handler handler) {
    decide(verdict, call);
    traps.put(call.number(), new Trap(locking, handler));
  }

  /** Rows that the filter settles alone. */
  private void decide(SeccompAction verdict, Syscall... calls) {
    for (Syscall call : calls) {
      if (verdicts.put(call, verdict) != null) {
        throw new IllegalStateException("two rows for " + call);
      }
    }
  }
}
