package dev.plinth.supervisor.sandbox.broker.ipc;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where pidfd_getfd is refused, the broker cannot reach a command's socket. So it makes each socket
 * itself, and holds a copy until that socket is connected, listens or has been closed.
 */
final class HeldSockets implements AutoCloseable {
  private static final int SWEEP_EVERY = 64;
  private static final int MAX_HELD = 4096;

  private final int keeper;
  private final Map<Long, Descriptor> held = new HashMap<>();

  /** Not yet in the command's table, as far as the broker knows, so a sweep must spare them. */
  private final Map<Integer, Long> newestOfThread = new HashMap<>();

  private int sweepAt = SWEEP_EVERY;
  private boolean closed;

  HeldSockets(int keeper) {
    this.keeper = keeper;
  }

  synchronized void hold(TrappedCall caller, Descriptor socket) throws ErrnoException {
    if (held.size() >= sweepAt) {
      sweep(caller);
    }
    if (closed || held.size() >= MAX_HELD) {
      throw new ErrnoException("socket", Errno.EAGAIN);
    }
    long inode = Stat.of(socket.number()).inode();
    held.put(inode, Descriptor.duplicate(socket.number()));
    newestOfThread.put(caller.thread(), inode);
  }

  /** A copy of the held socket, or null if it is no longer held. */
  synchronized @Nullable Descriptor find(long inode) throws ErrnoException {
    Descriptor socket = held.get(inode);
    return socket == null ? null : Descriptor.duplicate(socket.number());
  }

  /** Connects any socket, and then holds it only if the broker sends for it. May block. */
  Reply connect(Descriptor socket, byte[] address) throws ErrnoException {
    int errno = Kernel.attempt(Syscall.CONNECT, socket, address, address.length);
    if ((errno == 0 || errno == Errno.EINPROGRESS) && !Sockets.isUdp(socket)) {
      release(socket);
    }
    if (errno != 0) {
      throw new ErrnoException("connect", errno);
    }
    return Reply.ZERO;
  }

  synchronized void release(Descriptor socket) throws ErrnoException {
    Descriptor copy = held.isEmpty() ? null : held.remove(Stat.of(socket.number()).inode());
    if (copy != null) {
      copy.close();
    }
  }

  /** Lets go of sockets that no command has any more, and so of the ports they are bound to. */
  synchronized void sweep(TrappedCall caller) {
    if (held.isEmpty()) {
      return;
    }
    newestOfThread.remove(caller.thread());
    newestOfThread.keySet().removeIf(thread -> !isInSocketCall(thread));
    Set<Long> abandoned = new HashSet<>(held.keySet());
    abandoned.removeAll(new HashSet<>(newestOfThread.values()));
    for (int process : Proc.descendantsOf(keeper)) {
      for (String descriptor : FileTrees.entriesOf("/proc/" + process + "/fd")) {
        abandoned.remove(socketInode(descriptor));
      }
    }
    abandoned.forEach(inode -> Objects.requireNonNull(held.remove(inode)).close());
    sweepAt = held.size() + SWEEP_EVERY;
  }

  @Override
  public synchronized void close() {
    closed = true;
    held.values().forEach(Descriptor::close);
    held.clear();
  }

  private static boolean isInSocketCall(int thread) {
    try {
      String state = Proc.host().read(thread + "/syscall");
      return state.startsWith(Syscall.SOCKET.number() + " ") || state.startsWith("running");
    } catch (ErrnoException ended) {
      return false;
    }
  }

  private static long socketInode(String descriptor) {
    try {
      String target = OsText.decode(FileCalls.readLink(Fcntl.AT_FDCWD, OsText.encode(descriptor)));
      return target.startsWith("socket:[")
          ? Long.parseLong(target, "socket:[".length(), target.length() - 1, 10)
          : -1;
    } catch (ErrnoException closedMeanwhile) {
      return -1;
    }
  }
}
