package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Changes to the entries of directories. Unlike with the JDK's watch service, a reader can be sure
 * to have every event of a call that has already returned.
 */
public final class Inotify {
  /** The watch of the event that says that others were lost. */
  public static final int OVERFLOW = -1;

  /** CLOSE_WRITE, both MOVED, CREATE, DELETE, DELETE_SELF and MOVE_SELF. */
  private static final int CHANGES = 0xFC8;

  private static final int ONLYDIR_DONT_FOLLOW = 0x3000000;
  private static final int HEADER_BYTES = 16;

  /** An empty name stands for the directory itself. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Event(int watch, byte[] name) {}

  private final Descriptor queue;
  private final ByteBuffer buffer = Kernel.struct(4096);

  public Inotify() throws ErrnoException {
    queue = Kernel.open(Syscall.INOTIFY_INIT1, Fcntl.O_CLOEXEC | Fcntl.O_NONBLOCK);
  }

  /** One directory always gets the same number. */
  public int add(byte[] directory) throws ErrnoException {
    return (int)
        Kernel.call(Syscall.INOTIFY_ADD_WATCH, queue, directory, CHANGES | ONLYDIR_DONT_FOLLOW);
  }

  public void remove(int watch) {
    Kernel.attempt(Syscall.INOTIFY_RM_WATCH, queue, watch);
  }

  public void awaitEvents() throws ErrnoException {
    Descriptor.poll(Descriptor.POLLIN, -1, queue.number());
  }

  /** The next few events, without waiting. Empty if there are none. */
  public synchronized List<Event> read() throws ErrnoException {
    long size;
    try {
      size = Kernel.call(Syscall.READ, queue, buffer, buffer.capacity());
    } catch (ErrnoException e) {
      if (e.errno() == Errno.EAGAIN) {
        return List.of();
      }
      throw e;
    }
    List<Event> events = new ArrayList<>();
    for (int at = 0; at < size; ) {
      int start = at + HEADER_BYTES;
      int next = start + buffer.getInt(at + 12);
      int end = start;
      while (end < next && buffer.get(end) != 0) {
        end++;
      }
      byte[] name = new byte[end - start];
      buffer.get(start, name);
      events.add(new Event(buffer.getInt(at), name));
      at = next;
    }
    return events;
  }
}
