package dev.plinth.supervisor.sandbox.broker.ipc;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import java.util.HashSet;
import java.util.Set;

/** System V IPC in the host's namespace: a session uses only the objects that it made. */
public final class IpcCalls {
  private static final int IPC_PRIVATE = 0;
  private static final int IPC_CREAT = 01000;
  private static final int IPC_EXCL = 02000;
  private static final int IPC_RMID = 0;
  private static final int MAX_OBJECTS = 4096;

  /** Each kind numbers its objects separately. */
  public enum Kind {
    MEMORY(Syscall.SHMGET, Syscall.SHMCTL, 2),
    SEMAPHORES(Syscall.SEMGET, Syscall.SEMCTL, 2),
    MESSAGES(Syscall.MSGGET, Syscall.MSGCTL, 1);

    final Syscall get;
    final Syscall control;
    final int flagsIndex;

    Kind(Syscall get, Syscall control, int flagsIndex) {
      this.get = get;
      this.control = control;
      this.flagsIndex = flagsIndex;
    }
  }

  private record Made(Kind kind, int id) {}

  private final Set<Made> made = new HashSet<>();

  public synchronized Reply get(TrappedCall caller, Kind kind) throws ErrnoException {
    Object[] arguments = {caller.word(0), caller.word(1), caller.word(2)};
    int flags = caller.integer(kind.flagsIndex);
    if (caller.integer(0) == IPC_PRIVATE || (flags & IPC_CREAT) != 0) {
      if (made.size() >= MAX_OBJECTS) {
        throw new ErrnoException("ipc", Errno.EAGAIN);
      }
      arguments[kind.flagsIndex] = flags | IPC_EXCL;
      try {
        int id = (int) Kernel.call(kind.get, arguments);
        made.add(new Made(kind, id));
        return new Reply.Value(id);
      } catch (ErrnoException e) {
        if (e.errno() != Errno.EEXIST || (flags & IPC_EXCL) != 0) {
          throw e;
        }
      }
    }
    arguments[kind.flagsIndex] = flags & ~IPC_CREAT;
    return new Reply.Value(requireOwn(kind, (int) Kernel.call(kind.get, arguments)));
  }

  public synchronized Reply use(TrappedCall caller, Kind kind) throws ErrnoException {
    requireOwn(kind, caller.integer(0));
    return Reply.RESUME;
  }

  public synchronized Reply control(TrappedCall caller, Kind kind) throws ErrnoException {
    int id = requireOwn(kind, caller.integer(0));
    // A removed segment can still be attached by id while someone has it.
    if (kind != Kind.MEMORY && caller.integer(kind == Kind.SEMAPHORES ? 2 : 1) == IPC_RMID) {
      made.remove(new Made(kind, id));
    }
    return Reply.RESUME;
  }

  synchronized void removeAll() {
    made.forEach(object -> Kernel.attempt(object.kind().control, object.id(), IPC_RMID, IPC_RMID));
    made.clear();
  }

  private int requireOwn(Kind kind, int id) throws ErrnoException {
    if (!made.contains(new Made(kind, id))) {
      throw new ErrnoException("ipc", Errno.EACCES);
    }
    return id;
  }
}
