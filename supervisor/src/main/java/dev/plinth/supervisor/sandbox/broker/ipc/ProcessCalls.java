package dev.plinth.supervisor.sandbox.broker.ipc;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.broker.Mirrors;
import dev.plinth.supervisor.sandbox.broker.PinnedLocation;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.SyscallDenied;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import dev.plinth.supervisor.sandbox.broker.TrappedPathResolver;
import java.io.IOException;
import java.util.List;

/** Calls that name another process, and exec. Ids are in registers, so the kernel can go on. */
public final class ProcessCalls {
  private static final int MAX_ATTEMPTS = 4;

  /** Below the keeper are the minders, and below them the commands. */
  private static final int COMMAND_GENERATION = 2;

  private final int keeper;

  ProcessCalls(int keeper) {
    this.keeper = keeper;
  }

  /** As kill reads its first argument: a process, the caller's group, all, or a negated group. */
  public Reply signal(TrappedCall caller, int target, int signal) throws IOException {
    if (isInside(caller, target)) {
      return Reply.RESUME;
    }
    // Signal 0 only asks whether the process exists.
    if (signal == 0) {
      throw new ErrnoException("kill", Errno.EPERM);
    }
    String whom =
        target == -1
            ? "every process"
            : target < 0 ? "process group " + -target : "process " + target;
    throw new SyscallDenied(
        new Denial(
            Denial.Kind.SIGNAL,
            whom,
            "process.outside",
            "only this session's processes can be signalled",
            "Ask the person to stop it, or start it in the same session."),
        Errno.EPERM);
  }

  /** For calls that change a process's limits, priority or signal owner. */
  public Reply adjust(TrappedCall caller, int target) throws IOException {
    return signal(caller, target, 0);
  }

  /** A mistake catcher and no boundary: another thread can swap the arguments afterwards. */
  public static Reply exec(TrappedCall caller, int directory, int pathIndex) throws IOException {
    LaunchCallbacks.ProgramRules rules = caller.commandState.callbacks().programs();
    Mirrors mirrors = caller.commandState.mirrors();
    if (mirrors != null) {
      mirrors.refresh();
    }
    if (rules == null) {
      return Reply.RESUME;
    }
    String path = caller.path(pathIndex);
    List<String> argv = ExecArguments.read(caller, caller.word(pathIndex + 1));
    Denial denial = rules.judge(argv.isEmpty() ? List.of(path) : argv);
    if (denial == null) {
      return Reply.RESUME;
    }
    // A search along PATH tries many names, and only the one that exists is worth a denial.
    try (PinnedLocation program =
        new TrappedPathResolver(caller, directory, 0).toFile(path, Fcntl.AT_EMPTY_PATH)) {
      if (program.stat() == null) {
        throw new ErrnoException("exec", Errno.ENOENT);
      }
    }
    throw new SyscallDenied(denial);
  }

  private boolean isInside(TrappedCall caller, int target) throws ErrnoException {
    if (target == 0 || target == caller.thread()) {
      return true;
    }
    if (target == -1) {
      return false;
    }
    if (Kernel.attempt(Syscall.KILL, target, 0) == Errno.ESRCH) {
      throw new ErrnoException("kill", Errno.ESRCH);
    }
    if (target > 0) {
      return isCommand(target);
    }
    // A group lies within one kernel session, and each command starts its own.
    return Proc.descendantsOf(keeper).stream().anyMatch(process -> isInGroup(process, -target));
  }

  private boolean isInGroup(int process, int group) {
    try {
      return Proc.host().groupOf(process) == group && isCommand(process);
    } catch (ErrnoException ended) {
      return false;
    }
  }

  private boolean isCommand(int process) throws ErrnoException {
    // An ancestor may end during the walk, which moves the process up. Then look again.
    for (int attempt = 1; ; attempt++) {
      try {
        return Proc.host().generationsBelow(process, keeper) >= COMMAND_GENERATION;
      } catch (ErrnoException e) {
        if (attempt == MAX_ATTEMPTS) {
          boolean ended = Kernel.attempt(Syscall.KILL, process, 0) == Errno.ESRCH;
          throw new ErrnoException("kill", ended ? Errno.ESRCH : Errno.EPERM);
        }
      }
    }
  }
}
