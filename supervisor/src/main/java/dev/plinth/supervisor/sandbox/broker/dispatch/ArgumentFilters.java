package dev.plinth.supervisor.sandbox.broker.dispatch;

import static dev.plinth.bridge.linux.Fcntl.*;
import static dev.plinth.bridge.linux.SeccompAction.*;
import static dev.plinth.bridge.linux.Sockets.*;

import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.SeccompAction;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.MetadataCalls;
import dev.plinth.supervisor.sandbox.broker.ReadWatch;
import java.util.ArrayList;
import java.util.List;

/** The verdicts in {@link SyscallTable} that depend on arguments, which must be in registers. */
final class ArgumentFilters {
  static final SeccompAction ABSENT = fail(Errno.ENOSYS);
  static final SeccompAction FORBIDDEN = fail(Errno.EPERM);
  static final SeccompAction CLOSED = fail(Errno.EACCES);

  /**
   * As on a filesystem without leases. One would block the broker's open, and with it the
   * workspace.
   */
  private static final SeccompAction NO_LEASE = fail(Errno.EINVAL);

  private static final int F_SETLEASE = 1024;
  private static final int NEW_NAMESPACES = 0x7E020000;
  private static final int PR_SET_DUMPABLE = 4;
  private static final int MSG_FASTOPEN = 0x20000000;
  private static final int F_SETOWN = 8;
  private static final int F_SETOWN_EX = 15;
  private static final int PRIO_PROCESS = 0;
  private static final int PRIO_PGRP = 1;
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

  /** A new user namespace would bring capabilities, and with them another root directory. */
  static final SeccompAction NO_NEW_NAMESPACE = ifAnyBit(0, NEW_NAMESPACES, FORBIDDEN, ALLOW);

  /** The broker could not read the arguments of a process that is not dumpable. */
  static final SeccompAction STAY_DUMPABLE =
      ifEquals(0, PR_SET_DUMPABLE, ifEquals(1, 0, fail(0), ALLOW), ALLOW);

  static final SeccompAction NO_ROUTING_HEADER =
      ifEquals(1, IPPROTO_IPV6, ifOneOf(2, -1, ROUTING_HEADERS, FORBIDDEN, ALLOW), ALLOW);
  static final SeccompAction UNLESS_SELF = ifEquals(0, 0, ALLOW, NOTIFY);
  static final SeccompAction PRIORITY_TARGET =
      ifEquals(
          0,
          PRIO_PROCESS,
          NOTIFY,
          ifEquals(0, PRIO_PGRP, ifEquals(1, 0, ALLOW, FORBIDDEN), FORBIDDEN));
  static final SeccompAction IO_PRIORITY_TARGET =
      ifEquals(0, IOPRIO_WHO_PROCESS, NOTIFY, FORBIDDEN);

  private ArgumentFilters() {}

  static SeccompAction open(ReadWatch reads) {
    return byOpenFlags(1, reads == ReadWatch.NONE ? ALLOW : NOTIFY);
  }

  static SeccompAction openAt(ReadWatch reads) {
    return byOpenFlags(
        2,
        switch (reads) {
          case NONE -> ALLOW;
          case GAPS -> ifEquals(0, AT_FDCWD, NOTIFY, ALLOW);
          case ALL -> NOTIFY;
        });
  }

  private static SeccompAction byOpenFlags(int flags, SeccompAction readingFile) {
    SeccompAction reading =
        readingFile.equals(ALLOW) ? ALLOW : ifAnyBit(flags, O_DIRECTORY, ALLOW, readingFile);
    return ifAnyBit(
        flags,
        O_PATH,
        ALLOW,
        ifAnyBit(flags, O_ACCMODE | O_CREAT | O_TRUNC | O_TMPFILE_BIT, NOTIFY, reading));
  }

  static SeccompAction ioctl(BrokerSettings settings) {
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

    return ifOneOf(
        1, 0xFF00, FILESYSTEM_FAMILIES, filesystems, ifOneOf(1, -1, forbidden, FORBIDDEN, ALLOW));
  }

  static SeccompAction unbrokeredIoctl() {
    return ifOneOf(1, -1, TERMINAL_INJECTION, FORBIDDEN, ALLOW);
  }

  static SeccompAction fcntl(BrokerSettings settings) {
    SeccompAction others = ifEquals(1, F_SETLEASE, NO_LEASE, ALLOW);
    return settings.sharesHost()
        ? ifEquals(1, F_SETOWN, NOTIFY, ifEquals(1, F_SETOWN_EX, FORBIDDEN, others))
        : others;
  }

  static SeccompAction socket(BrokerSettings settings) {
    SeccompAction make = settings.takesDescriptors() ? ALLOW : NOTIFY;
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
    return byFamily(unix(settings, make), internet, make, settings.wslInterop());
  }

  static SeccompAction socketPair(BrokerSettings settings) {
    return ifEquals(0, AF_UNIX, unix(settings, ALLOW), fail(Errno.EOPNOTSUPP));
  }

  /**
   * A datagram names its receiver behind a pointer at every send, which only Landlock can judge.
   */
  private static SeccompAction unix(BrokerSettings settings, SeccompAction make) {
    return settings.landlockAbi() >= Landlock.ABI_RESOLVE_UNIX ? make : ifConnectionOriented(make);
  }

  /** TCP Fast Open connects without connect. */
  static SeccompAction noFastOpen(int flags) {
    return ifAnyBit(flags, MSG_FASTOPEN, fail(Errno.EOPNOTSUPP), ALLOW);
  }

  static SeccompAction sendMessage(BrokerSettings settings) {
    return settings.relaysDatagrams() ? ifAnyBit(2, MSG_FASTOPEN, NOTIFY, ALLOW) : noFastOpen(2);
  }

  /** Every other family is refused: vsock, for one, leads out of any namespace and into Windows. */
  static SeccompAction byFamily(
      SeccompAction unix, SeccompAction internet, SeccompAction make, boolean vsock) {
    SeccompAction queries =
        ifOneOf(
            2, -1, List.of(NETLINK_ROUTE, NETLINK_SOCK_DIAG), make, fail(Errno.EPROTONOSUPPORT));
    SeccompAction netlink = ifEquals(0, AF_NETLINK, queries, fail(Errno.EAFNOSUPPORT));
    SeccompAction usual =
        ifEquals(0, AF_UNIX, unix, ifOneOf(0, -1, List.of(AF_INET, AF_INET6), internet, netlink));
    return vsock ? ifEquals(0, AF_VSOCK, make, usual) : usual;
  }

  static SeccompAction ifConnectionOriented(SeccompAction then) {
    return ifOneOf(1, SOCK_TYPE_MASK, List.of(SOCK_STREAM, SOCK_SEQPACKET), then, CLOSED);
  }
}
