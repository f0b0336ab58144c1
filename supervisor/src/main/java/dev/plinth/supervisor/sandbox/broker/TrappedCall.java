package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Listener.Notification;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** One trapped call, and the thread that waits in it. Pointer arguments are copied once. */
public final class TrappedCall {
  private static final int PAGE = 4096;
  private static final int FIRST_READ = 256;

  final SessionState sessionState;
  public final CommandState commandState;
  public final LongPaths longPaths;
  public final Umasks umasks;

  /** Set once the call has led into a mirror, which may then have a change to show. */
  public boolean passedMirror;

  public final LockScope scope;

  private final Handover handover;
  private final Listener listener;
  private final Notification call;

  public TrappedCall(
      Listener listener,
      Notification call,
      SessionState sessionState,
      CommandState commandState,
      LongPaths longPaths,
      Umasks umasks,
      Handover handover,
      LockScope scope) {
    this.handover = handover;
    this.scope = scope;
    this.listener = listener;
    this.call = call;
    this.sessionState = sessionState;
    this.commandState = commandState;
    this.longPaths = longPaths;
    this.umasks = umasks;
  }

  public int thread() {
    return call.thread();
  }

  public long word(int index) {
    return call.argument(index);
  }

  /** An argument that the kernel declares as int, whatever the register's upper half holds. */
  public int integer(int index) {
    return (int) call.argument(index);
  }

  public String path(int index) throws ErrnoException {
    return OsText.decode(string(word(index), Fcntl.PATH_MAX, Errno.ENAMETOOLONG));
  }

  /** A C string that takes at most {@code limit} bytes with its NUL. */
  public byte[] string(long address, int limit, int errnoIfLonger) throws ErrnoException {
    byte[] text = new byte[0];
    while (text.length < limit) {
      long at = address + text.length;
      // The next page may be unmapped, so no read crosses into it.
      int size = Math.min(PAGE - Math.floorMod(at, PAGE), text.length == 0 ? FIRST_READ : PAGE);
      byte[] chunk = memory(at, Math.min(size, limit - text.length));
      int end = 0;
      while (end < chunk.length && chunk[end] != 0) {
        end++;
      }
      text = Arrays.copyOf(text, text.length + end);
      System.arraycopy(chunk, 0, text, text.length - end, end);
      if (end < chunk.length) {
        return text;
      }
    }
    throw new ErrnoException("string", errnoIfLonger);
  }

  public byte[] memory(long address, int size) throws ErrnoException {
    return size == 0 ? new byte[0] : Kernel.readMemory(thread(), address, size);
  }

  public ByteBuffer struct(long address, int size) throws ErrnoException {
    return ByteBuffer.wrap(memory(address, size)).order(ByteOrder.nativeOrder());
  }

  /** The path of one of the caller's descriptors, or of AT_FDCWD. */
  String nameOf(int descriptor) throws ErrnoException {
    try {
      return OsText.decode(
          FileCalls.readLink(Proc.host().directory().number(), OsText.encode(linkTo(descriptor))));
    } catch (ErrnoException e) {
      throw aboutDescriptor(e);
    }
  }

  /** A descriptor that is not open has no link in /proc. */
  private static ErrnoException aboutDescriptor(ErrnoException e) {
    return e.errno() == Errno.ENOENT ? new ErrnoException("descriptor", Errno.EBADF) : e;
  }

  private String linkTo(int descriptor) {
    return thread() + (descriptor == Fcntl.AT_FDCWD ? "/cwd" : "/fd/" + descriptor);
  }

  /** Pins what one of the caller's descriptors, or AT_FDCWD, refers to. */
  public Descriptor pin(int descriptor, int flags) throws ErrnoException {
    try {
      return Proc.host().pin(linkTo(descriptor), flags);
    } catch (ErrnoException e) {
      throw aboutDescriptor(e);
    }
  }

  /** Fails as the kernel does when a call needs an open file and gets none, or a mere O_PATH. */
  void requireOpenFile(int descriptor) throws ErrnoException {
    // The link's owner bits mirror the access mode.
    Stat link =
        Stat.at(Proc.host().directory().number(), OsText.encode(thread() + "/fd/" + descriptor));
    if (link == null || (link.mode() & 0600) == 0) {
      throw new ErrnoException("descriptor", Errno.EBADF);
    }
  }

  /** The caller's own open file, where a pin will not do. Needs pidfd_getfd. */
  public Descriptor duplicate(int descriptor) throws ErrnoException {
    try (Descriptor process = process()) {
      requirePending();
      return Kernel.open(Syscall.PIDFD_GETFD, process, descriptor, 0);
    }
  }

  private Descriptor process() throws ErrnoException {
    try {
      return Kernel.open(Syscall.PIDFD_OPEN, thread(), 0);
    } catch (ErrnoException notFirstThread) {
      return Kernel.open(Syscall.PIDFD_OPEN, Integer.parseInt(status("Tgid")), 0);
    }
  }

  /** Gives the caller a copy, and returns its number there. */
  int give(Descriptor file, boolean closeOnExec) throws ErrnoException {
    return handover.give(call, file, closeOnExec);
  }

  public void replaceDescriptor(int number, Descriptor with) throws ErrnoException {
    listener.giveDescriptor(call, with, number, true);
  }

  public int umask() throws ErrnoException {
    return umasks.of(thread());
  }

  String status(String field) throws ErrnoException {
    return Proc.field(Proc.host().read(thread() + "/status"), field);
  }

  /** The innermost of the ids in a status field such as NStgid: the one that the caller sees. */
  String ownId(String field) throws ErrnoException {
    String ids = status(field);
    return ids.substring(ids.lastIndexOf('\t') + 1);
  }

  /** Proves that all that was read by thread id came from the caller, and not from a successor. */
  public void requirePending() throws ErrnoException {
    if (!listener.isPending(call)) {
      throw new ErrnoException("caller", Errno.ESRCH);
    }
  }
}
