package dev.plinth.supervisor.sandbox.broker;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.DenialReason;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Opens of devices: the harmless ones, the session's own terminals, and granted ones. */
public final class DeviceOpens {
  /** Devices that every command may use. */
  public static final List<String> HARMLESS =
      List.of("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom");

  private static final Set<Long> HARMLESS_NUMBERS =
      Stream.of(3, 5, 7, 8, 9).map(minor -> Stat.device(1, minor)).collect(Collectors.toSet());
  private static final long CONTROLLING_TERMINAL = Stat.device(5, 0);
  private static final long TERMINAL_MAKER = Stat.device(5, 2);
  private static final long TIOCGPTPEER = 0x5441;

  private DeviceOpens() {}

  /** The other end of a new pseudo-terminal. */
  public static Descriptor peerOf(Descriptor master, int flags) throws ErrnoException {
    return Kernel.open(Syscall.IOCTL, master, TIOCGPTPEER, flags | O_NOCTTY | O_CLOEXEC);
  }

  /** Tells of a device that the host has and the session's own /dev lacks. */
  static void explainAbsence(String path) throws IOException {
    if (path.matches("/dev/(?!pts/|shm/|fd/|std)[\\w/-]+")) {
      Stat stat = Stat.at(Fcntl.AT_FDCWD, OsText.encode(path));
      if (stat != null && stat.type() == Stat.S_IFCHR) {
        throw new SyscallDenied(DenialReason.OUTSIDE.of(Denial.Kind.WRITE, path), Errno.ENOENT);
      }
    }
  }

  /** Shells open these at every turn, and {@link #open} would only let the call go on. */
  static boolean isLeftToKernel(String path, int flags) {
    return writes(flags) && (path.equals("/dev/null") || path.equals("/dev/tty"));
  }

  private static boolean writes(int flags) {
    return (flags & O_ACCMODE) == O_WRONLY || (flags & O_ACCMODE) == O_RDWR;
  }

  static boolean isHarmless(Stat stat) {
    return stat.type() == Stat.S_IFCHR && HARMLESS_NUMBERS.contains(stat.represents());
  }

  static boolean isOwnTerminal(TrappedCall caller, PinnedLocation device) throws IOException {
    Stat stat = device.existing();
    if (stat.type() != Stat.S_IFCHR) {
      return false;
    }
    return caller.sessionState.settings.sharesHost()
        ? caller.sessionState.terminals.contains(stat)
        : device.path().startsWith("/dev/pts/");
  }

  static Reply open(TrappedCall caller, PinnedLocation device, int flags) throws IOException {
    Stat stat = device.existing();
    long number = stat.type() == Stat.S_IFCHR ? stat.represents() : -1;
    // Landlock refuses a swapped path for writing. It may allow one for reading where the broker
    // does the hiding, and before ABI 3 for truncating.
    boolean mayResume =
        writes(flags) || (caller.commandState.reads() != ReadWatch.ALL && (flags & O_TRUNC) == 0);
    if (number == CONTROLLING_TERMINAL) {
      return mayResume ? Reply.RESUME : openControllingTerminal(caller, flags);
    }
    boolean terminal = number == TERMINAL_MAKER || isOwnTerminal(caller, device);
    if (!terminal && !isHarmless(stat)) {
      new WriteCheck(caller).requireContent(device);
    }
    // Landlock cannot tell the session's terminals from the person's, so it allows neither.
    if (mayResume && !(terminal && caller.sessionState.settings.sharesHost())) {
      return Reply.RESUME;
    }
    caller.requirePending();
    try (Descriptor opened = Proc.reopen(device.file(), flags)) {
      if (number == TERMINAL_MAKER) {
        adoptSlave(caller, opened);
      }
      return new Reply.Opened(new Descriptor(opened.release()), (flags & O_CLOEXEC) != 0);
    }
  }

  private static void adoptSlave(TrappedCall caller, Descriptor master) throws ErrnoException {
    try (Descriptor slave = peerOf(master, O_PATH)) {
      caller.sessionState.adoptTerminal(slave);
    }
  }

  private static Reply openControllingTerminal(TrappedCall caller, int flags)
      throws ErrnoException {
    int device = Proc.host().terminalOf(caller.thread());
    if (device == 0) {
      throw new ErrnoException("open", Errno.ENXIO);
    }
    int index = (device & 0xff) | ((device >>> 12) & 0xfff00);
    caller.requirePending();
    Descriptor terminal =
        FileCalls.open(
            caller.commandState.root().number(), OsText.encode("dev/pts/" + index), flags, 0);
    return new Reply.Opened(terminal, (flags & O_CLOEXEC) != 0);
  }
}
