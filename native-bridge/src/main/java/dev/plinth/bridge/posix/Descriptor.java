package dev.plinth.bridge.posix;

import static dev.plinth.bridge.posix.ErrnoException.check;
import static dev.plinth.bridge.posix.ErrnoException.retrying;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/**
 * An owned file descriptor. Closing twice is harmless. Closing does not wake a thread that is
 * blocked on it: shut a socket down first, and close once that thread is done.
 */
public final class Descriptor implements AutoCloseable {
  public static final int POLLIN = 0x1;
  public static final int POLLOUT = 0x4;

  private static final int CHUNK = 65536;
  private static final int F_SETFD = 2;
  private static final int FD_CLOEXEC = 1;

  private final AtomicInteger number;

  /** Takes ownership of an open descriptor. */
  public Descriptor(int number) {
    this.number = new AtomicInteger(number);
  }

  /** A copy of a descriptor that someone else owns. */
  public static Descriptor duplicate(int number) throws ErrnoException {
    return closingOnExec(check("dup", Libc.dup(number)));
  }

  /** The reading end, then the writing end. */
  public static List<Descriptor> pipe() throws ErrnoException {
    int[] ends = new int[2];
    check("pipe", Libc.pipe(ends));
    return List.of(closingOnExec(ends[0]), closingOnExec(ends[1]));
  }

  /**
   * Waits until one of the descriptors is ready.
   *
   * @param timeoutMillis -1 to wait for ever
   * @return the events that each has, all zero after a timeout
   */
  public static int[] poll(int events, int timeoutMillis, int... numbers) throws ErrnoException {
    // struct pollfd is an int and two shorts, little-endian on every supported system.
    int[] entries = new int[numbers.length * 2];
    for (int i = 0; i < numbers.length; i++) {
      entries[2 * i] = numbers[i];
      entries[2 * i + 1] = events;
    }
    retrying("poll", () -> Libc.poll(entries, numbers.length, timeoutMillis));
    int[] ready = new int[numbers.length];
    Arrays.setAll(ready, i -> entries[2 * i + 1] >>> 16);
    return ready;
  }

  static Descriptor closingOnExec(long number) {
    Libc.variadic("fcntl", 2, (int) number, F_SETFD, FD_CLOEXEC);
    return new Descriptor((int) number);
  }

  /** The number, or -1 once closed. */
  public int number() {
    return number.get();
  }

  /** Gives up ownership and returns the number. */
  public int release() {
    return number.getAndSet(-1);
  }

  /** Reads what is there, waiting even if the descriptor is non-blocking. Zero at the end. */
  public int read(byte[] buffer) throws ErrnoException {
    return (int) whenReady("read", POLLIN, () -> Libc.read(number(), buffer, buffer.length));
  }

  /** Likewise, with no copy if the buffer is direct. */
  public int read(ByteBuffer buffer) throws ErrnoException {
    int count =
        (int) whenReady("read", POLLIN, () -> Libc.read(number(), buffer, buffer.remaining()));
    buffer.position(buffer.position() + count);
    return count;
  }

  /** Writes everything, waiting even if the descriptor is non-blocking. */
  public void write(byte[] bytes) throws ErrnoException {
    for (int at = 0; at < bytes.length; ) {
      byte[] chunk = Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + CHUNK));
      at += (int) whenReady("write", POLLOUT, () -> Libc.write(number(), chunk, chunk.length));
    }
  }

  public void write(ByteBuffer bytes) throws ErrnoException {
    while (bytes.hasRemaining()) {
      long count =
          whenReady("write", POLLOUT, () -> Libc.write(number(), bytes, bytes.remaining()));
      bytes.position(bytes.position() + (int) count);
    }
  }

  public void truncate() throws ErrnoException {
    check("truncate", Libc.variadic("ftruncate", 0, number(), 0L));
  }

  public void setMode(int mode) throws ErrnoException {
    check("chmod", Libc.variadic("fchmod", 0, number(), mode));
  }

  /** Sets the times of access and of modification, in nanoseconds. */
  public void setTimes(long time) throws ErrnoException {
    long seconds = Math.floorDiv(time, 1_000_000_000L);
    long rest = Math.floorMod(time, 1_000_000_000L);
    long[] times = {seconds, rest, seconds, rest};
    check("set times", Libc.variadic("futimens", 0, number(), times));
  }

  /** An unbuffered view. Closing it closes the descriptor. */
  public InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        byte[] chunk = new byte[Math.min(length, CHUNK)];
        int count = Descriptor.this.read(chunk);
        System.arraycopy(chunk, 0, into, offset, count);
        return count == 0 && length > 0 ? -1 : count;
      }

      @Override
      public void close() {
        Descriptor.this.close();
      }
    };
  }

  /** An unbuffered view. Closing it closes the descriptor. */
  public OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        Descriptor.this.write(new byte[] {(byte) value});
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        Descriptor.this.write(Arrays.copyOfRange(bytes, offset, offset + length));
      }

      @Override
      public void close() {
        Descriptor.this.close();
      }
    };
  }

  @Override
  public void close() {
    int open = release();
    if (open >= 0) {
      Libc.close(open);
    }
  }

  private long whenReady(String call, int event, LongSupplier transfer) throws ErrnoException {
    while (true) {
      try {
        return retrying(call, transfer);
      } catch (ErrnoException e) {
        if (e.errno() != Errno.EAGAIN) {
          throw e;
        }
        poll(event, -1, number());
      }
    }
  }
}
