package dev.plinth.supervisor.sandbox.broker.dispatch;

import static dev.plinth.bridge.linux.SeccompAction.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.bridge.linux.Architecture;
import dev.plinth.bridge.linux.SeccompAction;
import dev.plinth.bridge.linux.SeccompFilter;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.ReadWatch;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the compiled BPF programs as the kernel would, for both architectures. */
class SyscallFilterTest {
  private static final SeccompAction ABSENT = fail(Errno.ENOSYS);
  private static final SyscallTable LANDLOCK =
      new SyscallTable(
          new BrokerSettings(true, 6, true, false, true, false), ReadWatch.GAPS, true, true);

  @Test
  void everyRowHasItsVerdict() {
    String trapped =
        """
        creat openat2 umask mkdir mkdirat mknod mknodat unlink unlinkat rmdir symlink symlinkat link
        linkat rename renameat renameat2 truncate chmod fchmod fchmodat fchmodat2 chown lchown fchown
        fchownat utime utimes futimesat utimensat setxattr lsetxattr fsetxattr removexattr
        lremovexattr fremovexattr connect bind listen execve execveat kill tkill tgkill
        rt_sigqueueinfo rt_tgsigqueueinfo shmget shmat shmctl semget semop semtimedop semctl msgget
        msgsnd msgrcv msgctl open setpriority\
        """;
    String absent =
        """
        io_uring_setup io_uring_enter io_uring_register uselib add_key request_key keyctl clone3
        pidfd_send_signal mq_open mq_unlink\
        """;
    String forbidden =
        """
        setns bpf perf_event_open userfaultfd fanotify_init syslog open_by_handle_at quotactl
        quotactl_fd ioprio_set\
        """;
    Map<String, SeccompAction> groups =
        Map.of(
            trapped,
            NOTIFY,
            absent,
            ABSENT,
            forbidden,
            fail(Errno.EPERM),
            "socket",
            fail(Errno.EAFNOSUPPORT),
            "socketpair",
            fail(Errno.EOPNOTSUPP));
    for (Syscall call : Syscall.values()) {
      SeccompAction verdict =
          groups.entrySet().stream()
              .filter(group -> List.of(group.getKey().split("\\s")).contains(call.manualName()))
              .map(Map.Entry::getValue)
              .findAny()
              .orElse(ALLOW);
      expect(verdict, call);
    }
  }

  @Test
  void argumentsDecideByTheirLowHalf() {
    expect(NOTIFY, Syscall.OPENAT, 3, 0, 1);
    expect(NOTIFY, Syscall.OPENAT, -100, 0, 0);
    expect(NOTIFY, Syscall.IOCTL, 3, 0x40086602);
    expect(fail(Errno.EPERM), Syscall.IOCTL, 0, 0x1_0000_5412L);
    expect(fail(Errno.ENOTTY), Syscall.IOCTL, 3, 0x9401);
    expect(fail(Errno.EPERM), Syscall.CLONE, 0x10000000);
    expect(NOTIFY, Syscall.SOCKET, 2, 1);
    expect(fail(Errno.EACCES), Syscall.SOCKET, 1, 2);
    expect(fail(Errno.EOPNOTSUPP), Syscall.SENDTO, 3, 0, 0, 0x20000000);
    expect(NOTIFY, Syscall.FCNTL, 3, 8);
    expect(NOTIFY, Syscall.PRLIMIT64, 1);
    expect(fail(0), Syscall.PRCTL, 4, 0);
  }

  @Test
  void unreviewedNumbersAndForeignAbisAreAbsent() {
    for (Architecture cpu : Architecture.values()) {
      SeccompFilter filter = LANDLOCK.compile(cpu);
      assertThat(run(filter, cpu.audit(), Syscall.LAST_REVIEWED)).isEqualTo(ALLOW);
      for (int number : List.of(Syscall.LAST_REVIEWED + 1, 0x40000001, -1)) {
        assertThat(run(filter, cpu.audit(), number)).isEqualTo(ABSENT);
      }
      for (int i386OrArm : List.of(0x40000003, 0x40000028)) {
        assertThat(run(filter, i386OrArm, 0)).isEqualTo(ABSENT);
      }
    }
  }

  @Test
  void longJumpsLandOnTheRightRow() {
    Map<Syscall, SeccompAction> rows = new EnumMap<>(Syscall.class);
    for (Syscall call : Syscall.values()) {
      rows.put(call, ifEquals(0, 7, fail(call.manualName().length()), NOTIFY));
    }
    for (Architecture cpu : Architecture.values()) {
      SeccompFilter filter = new SeccompFilter(rows, cpu);
      assertThat(filter.program().length / Long.BYTES).isGreaterThan(2 * 255);
      for (Syscall call : Syscall.values()) {
        if (call.number(cpu) >= 0) {
          assertThat(run(filter, cpu.audit(), call.number(cpu), 7))
              .isEqualTo(fail(call.manualName().length()));
        }
      }
    }
  }

  private static void expect(SeccompAction verdict, Syscall call, long... arguments) {
    for (Architecture cpu : Architecture.values()) {
      if (call.number(cpu) >= 0) {
        assertThat(run(LANDLOCK.compile(cpu), cpu.audit(), call.number(cpu), arguments))
            .as("%s on %s", call, cpu)
            .isEqualTo(verdict);
      }
    }
    if (verdict.equals(NOTIFY)) {
      assertThat(LANDLOCK.trapOf(call.number())).isNotNull();
    }
  }

  private static SeccompAction run(SeccompFilter filter, int audit, int number, long... arguments) {
    ByteBuffer data = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
    data.putInt(number).putInt(audit).putLong(0).asLongBuffer().put(arguments);
    ByteBuffer code = ByteBuffer.wrap(filter.program()).order(ByteOrder.nativeOrder());
    int value = 0;
    for (int at = 0; ; at += Long.BYTES) {
      int ifTrue = Byte.toUnsignedInt(code.get(at + 2)) * Long.BYTES;
      int ifFalse = Byte.toUnsignedInt(code.get(at + 3)) * Long.BYTES;
      int operand = code.getInt(at + 4);
      switch (code.getShort(at)) {
        case 0x20 -> value = data.getInt(operand);
        case 0x54 -> value &= operand;
        case 0x05 -> at += operand * Long.BYTES;
        case 0x15 -> at += value == operand ? ifTrue : ifFalse;
        case 0x25 -> at += Integer.compareUnsigned(value, operand) > 0 ? ifTrue : ifFalse;
        case 0x06 -> {
          return new SeccompAction.Action(operand);
        }
        default -> throw new AssertionError("unknown instruction at " + at);
      }
    }
  }
}
