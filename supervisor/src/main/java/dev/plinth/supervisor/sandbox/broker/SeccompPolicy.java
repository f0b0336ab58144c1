package dev.plinth.supervisor.sandbox.broker;

import static dev.plinth.bridge.linux.Fcntl.*;
import static dev.plinth.bridge.linux.SeccompAction.*;
import static dev.plinth.bridge.linux.Sockets.*;
import static dev.plinth.bridge.linux.Syscall.*;

import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.SeccompAction;
import dev.plinth.bridge.linux.SeccompFilter;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Errno;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What the seccomp filter does with each call: allow it, fail it, or hand it to the broker. */
public final class SeccompPolicy {
  private static final SeccompAction ABSENT = fail(Errno.ENOSYS);
  private static final SeccompAction FORBIDDEN = fail(Errno.EPERM);
  private static final SeccompAction CLOSED = fail(Errno.EACCES);

  /** As on a filesystem without leases. One would block the broker's open, and with it everyone. */
  private static final SeccompAction NO_LEASE = fail(Errno.EINVAL);

  private static final int F_SETLEASE = 1024;
  private static final int NEW_NAMESPACES = 0x7E020000;
  private static final int PR_SET_DUMPABLE = 4;
  private static final int MSG_FASTOPEN = 0x20000000;
  private static final int F_SETOWN = 8;
  private static final int F_SETOWN_EX = 15;
  private static final int PRIO_PROCESS = 0;
  private static final int IOPRIO_WHO_PROCESS = 1;
  private static final int IPPROTO_IPV6 = 41;
  private static final int TIOCGPTPEER = 0x5441;

  /** IPV6_RTHDR and its older spellings, which would send a packet to an unjudged first hop. */
  private static final List<Integer> ROUTING_HEADERS = List.of(5, 6, 57);

  /** TIOCSTI, TIOCLINUX and TIOCCONS. */
  private static final List<Integer> TERMINAL_INJECTION = List.of(0x5412, 0x541C, 0x541D);

  /** FIOSETOWN and SIOCSPGRP, which name the process that gets SIGIO through a pointer. */
  private static final List<Integer> SIGNAL_OWNER = List.of(0x8901, 0x8902);

  /**
   * The ioctl families of the VFS and of ext4, FAT, XFS, ZFS, NILFS, OCFS2, Btrfs, Ceph, bcachefs,
   * CIFS and F2FS. Many of their requests change a file through a descriptor opened for reading.
   */
  private static final List<Integer> FILESYSTEM_FAMILIES =
      List.of(
          0x6600, 0x7600, 0x7200, 0x5800, 0x5A00, 0x6E00, 0x6F00, 0x9400, 0x9700, 0xBC00, 0xCF00,
          0xF500);

  /** GETFLAGS, GETVERSION, FIEMAP and FSGETXATTR; FICLONE and FICLONERANGE need a writable file. */
  private static final List<Integer> HARMLESS_FILESYSTEM_REQUESTS =
      List.of(0x80086601, 0x80087601, 0xC020660B, 0x801C581F, 0x40049409, 0x4020940D);

  private final Map<Syscall, SeccompAction> table = new EnumMap<>(Syscall.class);

  private SeccompPolicy() {
    all(
        ABSENT,
        IO_URING_SETUP,
        IO_URING_ENTER,
        IO_URING_REGISTER,
        USELIB,
        ADD_KEY,
        REQUEST_KEY,
        KEYCTL);
    all(
        FORBIDDEN,
        SETNS,
        BPF,
        PERF_EVENT_OPEN,
        USERFAULTFD,
        FANOTIFY_INIT,
        OPEN_BY_HANDLE_AT,
        QUOTACTL,
        QUOTACTL_FD,
        SYSLOG);
    // A new user namespace would bring capabilities, and with them another root directory.
    all(ifAnyBit(0, NEW_NAMESPACES, FORBIDDEN, ALLOW), CLONE, UNSHARE);
    // Its flags lie behind a pointer, and libc falls back on clone.
    table.put(CLONE3, ABSENT);
  }

  /**
   * The filter for a command that a broker serves.
   *
   * @param landlockRefusesTruncation the command's Landlock layer refuses truncation too
   */
  public static SeccompFilter brokered(
      BrokerSettings settings,
      ReadWatch reads,
      boolean watchesExec,
      boolean landlockRefusesTruncation) {
    SeccompPolicy policy = new SeccompPolicy();
    policy.brokerFiles(settings, reads, landlockRefusesTruncation);
    policy.brokerSockets(settings);
    if (settings.sharesHost()) {
      policy.standInForNamespaces();
    }
    if (watchesExec) {
      policy.all(NOTIFY, EXECVE, EXECVEAT);
    }
    return new SeccompFilter(policy.table);
  }

  /** The filter for a command that only namespaces and mounts contain. */
  public static SeccompFilter unbrokered(boolean unixSockets, boolean wslInterop) {
    SeccompPolicy policy = new SeccompPolicy();
    policy.table.put(IOCTL, ifOneOf(1, -1, TERMINAL_INJECTION, FORBIDDEN, ALLOW));
    policy.table.put(SOCKET, byFamily(unixSockets ? ALLOW : CLOSED, ALLOW, ALLOW));
    policy.openVsock(wslInterop, ALLOW);
    policy.table.put(SOCKETPAIR, unixSockets ? ALLOW : ifConnectionOriented(ALLOW, CLOSED));
    return new SeccompFilter(policy.table);
  }

  private void brokerFiles(
      BrokerSettings settings, ReadWatch reads, boolean landlockRefusesTruncation) {
    SyscallTable.FILE_CHANGES.forEach(call -> table.put(call, NOTIFY));
    table.put(UMASK, NOTIFY);
    table.put(OPEN, open(1, reads == ReadWatch.NONE ? ALLOW : NOTIFY));
    SeccompAction readingAt =
        switch (reads) {
          case NONE -> ALLOW;
          case GAPS -> ifEquals(0, AT_FDCWD, NOTIFY, ALLOW);
          case ALL -> NOTIFY;
        };
    table.put(OPENAT, open(2, readingAt));
    // Its flags can be swapped after a read was let through, so Landlock must be able to object.
    if (reads == ReadWatch.ALL || !landlockRefusesTruncation) {
      table.put(OPENAT2, ABSENT);
    }
    SeccompAction filesystems =
        ifOneOf(
            1,
            -1,
            List.of(MetadataCalls.FS_IOC_SETFLAGS, MetadataCalls.FS_IOC_FSSETXATTR),
            NOTIFY,
            ifOneOf(1, -1, HARMLESS_FILESYSTEM_REQUESTS, ALLOW, fail(Errno.ENOTTY)));
    List<Integer> forbidden = new ArrayList<>(TERMINAL_INJECTION);
    if (settings.sharesHost()) {
      forbidden.addAll(SIGNAL_OWNER);
      // libc then opens the terminal by name, which the broker can judge.
      forbidden.add(TIOCGPTPEER);
    }
    table.put(
        IOCTL,
        ifOneOf(
            1,
            0xFF00,
            FILESYSTEM_FAMILIES,
            filesystems,
            ifOneOf(1, -1, forbidden, FORBIDDEN, ALLOW)));
    table.put(FCNTL, ifEquals(1, F_SETLEASE, NO_LEASE, ALLOW));
    // The broker could not read the arguments of a process that is not dumpable.
    table.put(PRCTL, ifEquals(0, PR_SET_DUMPABLE, ifEquals(1, 0, fail(0), ALLOW), ALLOW));
  }

  private static SeccompAction open(int flags, SeccompAction readingFile) {
    SeccompAction reading =
        readingFile.equals(ALLOW) ? ALLOW : ifAnyBit(flags, O_DIRECTORY, ALLOW, readingFile);
    return ifAnyBit(
        flags,
        O_PATH,
        ALLOW,
        ifAnyBit(flags, O_ACCMODE | O_CREAT | O_TRUNC | O_TMPFILE_BIT, NOTIFY, reading));
  }

  private void brokerSockets(BrokerSettings settings) {
    all(NOTIFY, CONNECT, BIND, LISTEN);
    SeccompAction make = settings.takesDescriptors() ? ALLOW : NOTIFY;
    // A datagram names its receiver behind a pointer at every send, which only Landlock can judge.
    boolean unixDatagrams = settings.landlockAbi() >= Landlock.ABI_RESOLVE_UNIX;
    SeccompAction muted =
        settings.mutesDatagrams()
            ? ifOneOf(2, -1, List.of(0, IPPROTO_UDP), NOTIFY, CLOSED)
            : CLOSED;
    SeccompAction internet =
        ifOneOf(
            1,
            SOCK_TYPE_MASK,
            List.of(SOCK_STREAM),
            ifOneOf(2, -1, List.of(0, IPPROTO_TCP), make, fail(Errno.EPROTONOSUPPORT)),
            ifOneOf(
                1,
                SOCK_TYPE_MASK,
                List.of(SOCK_DGRAM),
                settings.sharesHost() ? muted : make,
                FORBIDDEN));
    table.put(
        SOCKET,
        byFamily(unixDatagrams ? make : ifConnectionOriented(make, CLOSED), internet, make));
    table.put(
        SOCKETPAIR,
        ifEquals(
            0,
            AF_UNIX,
            unixDatagrams ? ALLOW : ifConnectionOriented(ALLOW, CLOSED),
            fail(Errno.EOPNOTSUPP)));
    openVsock(settings.wslInterop(), make);
    // TCP Fast Open connects without connect.
    all(ifAnyBit(3, MSG_FASTOPEN, fail(Errno.EOPNOTSUPP), ALLOW), SENDTO, SENDMMSG);
    table.put(SENDMSG, ifAnyBit(2, MSG_FASTOPEN, fail(Errno.EOPNOTSUPP), ALLOW));
  }

  /** Every other family is refused: vsock, for one, leads out of any namespace and into Windows. */
  private static SeccompAction byFamily(
      SeccompAction unix, SeccompAction internet, SeccompAction netlink) {
    SeccompAction queries =
        ifOneOf(
            2, -1, List.of(NETLINK_ROUTE, NETLINK_SOCK_DIAG), netlink, fail(Errno.EPROTONOSUPPORT));
    return ifEquals(
        0,
        AF_UNIX,
        unix,
        ifOneOf(
            0,
            -1,
            List.of(AF_INET, AF_INET6),
            internet,
            ifEquals(0, AF_NETLINK, queries, fail(Errno.EAFNOSUPPORT))));
  }

  private void openVsock(boolean granted, SeccompAction make) {
    if (granted) {
      table.computeIfPresent(SOCKET, (call, others) -> ifEquals(0, AF_VSOCK, make, others));
    }
  }

  private static SeccompAction ifConnectionOriented(SeccompAction then, SeccompAction otherwise) {
    return ifOneOf(1, SOCK_TYPE_MASK, List.of(SOCK_STREAM, SOCK_SEQPACKET), then, otherwise);
  }

  /** Even where Landlock scopes signals, the keeper and the minders are inside that scope. */
  private void standInForNamespaces() {
    all(NOTIFY, KILL, TKILL, TGKILL, RT_SIGQUEUEINFO, RT_TGSIGQUEUEINFO);
    all(
        ifEquals(0, 0, ALLOW, NOTIFY),
        PRLIMIT64,
        SCHED_SETAFFINITY,
        SCHED_SETPARAM,
        SCHED_SETSCHEDULER,
        SCHED_SETATTR);
    table.put(
        SETPRIORITY,
        ifEquals(
            0,
            PRIO_PROCESS,
            NOTIFY,
            ifEquals(0, PRIO_PROCESS + 1, ifEquals(1, 0, ALLOW, FORBIDDEN), FORBIDDEN)));
    table.put(IOPRIO_SET, ifEquals(0, IOPRIO_WHO_PROCESS, NOTIFY, FORBIDDEN));
    table.computeIfPresent(
        FCNTL,
        (call, others) ->
            ifEquals(1, F_SETOWN, NOTIFY, ifEquals(1, F_SETOWN_EX, FORBIDDEN, others)));
    table.put(
        SETSOCKOPT,
        ifEquals(1, IPPROTO_IPV6, ifOneOf(2, -1, ROUTING_HEADERS, FORBIDDEN, ALLOW), ALLOW));
    all(
        NOTIFY,
        SHMGET,
        SHMAT,
        SHMCTL,
        SEMGET,
        SEMOP,
        SEMTIMEDOP,
        SEMCTL,
        MSGGET,
        MSGSND,
        MSGRCV,
        MSGCTL);
    // A pidfd can be swapped after it is judged. Runtimes fall back on kill.
    all(ABSENT, PIDFD_SEND_SIGNAL, MQ_OPEN, MQ_UNLINK);
  }

  private void all(SeccompAction verdict, Syscall... calls) {
    for (Syscall call : calls) {
      table.put(call, verdict);
    }
  }
}
