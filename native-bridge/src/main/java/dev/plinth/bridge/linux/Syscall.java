package dev.plinth.bridge.linux;

import java.util.Locale;

/** The calls that Plinth makes or filters, with their numbers: -1 where there is no such call. */
public enum Syscall {
  OPEN(2, -1),
  CREAT(85, -1),
  OPENAT(257, 56),
  OPENAT2(437, 437),
  CLOSE(3, 57),
  READLINKAT(267, 78),
  STATX(332, 291),
  FACCESSAT2(439, 439),
  MKDIR(83, -1),
  MKDIRAT(258, 34),
  MKNOD(133, -1),
  MKNODAT(259, 33),
  UNLINK(87, -1),
  UNLINKAT(263, 35),
  RMDIR(84, -1),
  SYMLINK(88, -1),
  SYMLINKAT(266, 36),
  LINK(86, -1),
  LINKAT(265, 37),
  RENAME(82, -1),
  RENAMEAT(264, 38),
  RENAMEAT2(316, 276),
  TRUNCATE(76, 45),
  FTRUNCATE(77, 46),
  CHMOD(90, -1),
  FCHMOD(91, 52),
  FCHMODAT(268, 53),
  FCHMODAT2(452, 452),
  CHOWN(92, -1),
  FCHOWN(93, 55),
  LCHOWN(94, -1),
  FCHOWNAT(260, 54),
  UTIME(132, -1),
  UTIMES(235, -1),
  FUTIMESAT(261, -1),
  UTIMENSAT(280, 88),
  SETXATTR(188, 5),
  LSETXATTR(189, 6),
  FSETXATTR(190, 7),
  REMOVEXATTR(197, 14),
  LREMOVEXATTR(198, 15),
  FREMOVEXATTR(199, 16),
  IOCTL(16, 29),
  FCNTL(72, 25),
  UMASK(95, 166),
  CHDIR(80, 49),
  FCHDIR(81, 50),
  READ(0, 63),
  WRITE(1, 64),
  MEMFD_CREATE(319, 279),
  TEE(276, 77),
  SOCKET(41, 198),
  SOCKETPAIR(53, 199),
  BIND(49, 200),
  LISTEN(50, 201),
  CONNECT(42, 203),
  SHUTDOWN(48, 210),
  GETSOCKNAME(51, 204),
  GETPEERNAME(52, 205),
  GETSOCKOPT(55, 209),
  SETSOCKOPT(54, 208),
  SENDTO(44, 206),
  RECVFROM(45, 207),
  SENDMSG(46, 211),
  SENDMMSG(307, 269),
  EXECVE(59, 221),
  EXECVEAT(322, 281),
  CLONE(56, 220),
  CLONE3(435, 435),
  UNSHARE(272, 97),
  SETNS(308, 268),
  PRCTL(157, 167),
  CAPGET(125, 90),
  CAPSET(126, 91),
  GETPPID(110, 173),
  KILL(62, 129),
  TKILL(200, 130),
  TGKILL(234, 131),
  RT_SIGQUEUEINFO(129, 138),
  RT_TGSIGQUEUEINFO(297, 240),
  PIDFD_OPEN(434, 434),
  PIDFD_GETFD(438, 438),
  PIDFD_SEND_SIGNAL(424, 424),
  PROCESS_VM_READV(310, 270),
  PRLIMIT64(302, 261),
  GETPRIORITY(140, 141),
  SETPRIORITY(141, 140),
  IOPRIO_SET(251, 30),
  GETCPU(309, 168),
  SCHED_GETAFFINITY(204, 123),
  SCHED_SETAFFINITY(203, 122),
  SCHED_SETPARAM(142, 118),
  SCHED_SETSCHEDULER(144, 119),
  SCHED_SETATTR(314, 274),
  SHMGET(29, 194),
  SHMAT(30, 196),
  SHMCTL(31, 195),
  SEMGET(64, 190),
  SEMOP(65, 193),
  SEMTIMEDOP(220, 192),
  SEMCTL(66, 191),
  MSGGET(68, 186),
  MSGSND(69, 189),
  MSGRCV(70, 188),
  MSGCTL(71, 187),
  MQ_OPEN(240, 180),
  MQ_UNLINK(241, 181),
  MOUNT(165, 40),
  UMOUNT2(166, 39),
  INOTIFY_INIT1(294, 26),
  INOTIFY_ADD_WATCH(254, 27),
  INOTIFY_RM_WATCH(255, 28),
  OPEN_TREE(428, 428),
  MOVE_MOUNT(429, 429),
  MOUNT_SETATTR(442, 442),
  SECCOMP(317, 277),
  LANDLOCK_CREATE_RULESET(444, 444),
  LANDLOCK_ADD_RULE(445, 445),
  LANDLOCK_RESTRICT_SELF(446, 446),
  IO_URING_SETUP(425, 425),
  IO_URING_ENTER(426, 426),
  IO_URING_REGISTER(427, 427),
  ADD_KEY(248, 217),
  REQUEST_KEY(249, 218),
  KEYCTL(250, 219),
  BPF(321, 280),
  PERF_EVENT_OPEN(298, 241),
  USERFAULTFD(323, 282),
  FANOTIFY_INIT(300, 262),
  OPEN_BY_HANDLE_AT(304, 265),
  QUOTACTL(179, 60),
  QUOTACTL_FD(443, 443),
  SYSLOG(103, 116),
  USELIB(134, -1);

  /** The last number whose effects have been reviewed: mseal, from Linux 6.10. */
  public static final int LAST_REVIEWED = 462;

  /** Completes "cannot ...". Made once, since the broker meets thousands of failures a second. */
  final String purpose = "complete the ".concat(manualName()).concat(" syscall");

  private final int x64;
  private final int aarch64;

  Syscall(int x64, int aarch64) {
    this.x64 = x64;
    this.aarch64 = aarch64;
  }

  public int number() {
    return number(Architecture.CURRENT);
  }

  public int number(Architecture architecture) {
    return architecture == Architecture.X86_64 ? x64 : aarch64;
  }

  /** The name in the manual. */
  public String manualName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
