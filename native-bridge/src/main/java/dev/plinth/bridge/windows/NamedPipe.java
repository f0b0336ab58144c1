package dev.plinth.bridge.windows;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.WString;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A local connection between two processes of one {@link Identity}. Its I/O is overlapped, since a
 * synchronous handle would hold every write back while a read waits.
 */
public final class NamedPipe implements AutoCloseable {
  private static final String NAMESPACE = "\\\\.\\pipe\\";
  private static final int BUFFER = 64 * 1024;
  private static final int OVERLAPPED_SIZE = 32;
  private static final int OVERLAPPED_EVENT = 24;
  private static final int PIPE_ACCESS_DUPLEX = 3;
  private static final int PIPE_REJECT_REMOTE_CLIENTS = 8;
  private static final int PIPE_UNLIMITED_INSTANCES = 255;
  private static final int FILE_FLAG_FIRST_PIPE_INSTANCE = 0x80000;
  private static final int FILE_FLAG_OVERLAPPED = 0x40000000;

  /** Whoever serves the name may learn who we are, but cannot act as us. */
  private static final int SQOS_IDENTIFICATION = 0x110000;

  private final Handle handle;
  private final boolean serving;

  private NamedPipe(Handle handle, boolean serving) {
    this.handle = handle;
    this.serving = serving;
  }

  /** Connects, waiting while every instance is busy. Null if nobody serves the name. */
  public static @Nullable NamedPipe connect(String name) {
    for (int attempt = 0; ; attempt++) {
      try {
        return new NamedPipe(
            Handle.open(
                NAMESPACE + name,
                Kernel32.GENERIC_READ_WRITE,
                FILE_FLAG_OVERLAPPED | SQOS_IDENTIFICATION),
            false);
      } catch (WindowsException e) {
        if (e.code() == WindowsException.ERROR_FILE_NOT_FOUND) {
          return null;
        }
        if (e.code() != WindowsException.ERROR_PIPE_BUSY || attempt == 6_000) {
          throw e;
        }
        LockSupport.parkNanos(10_000_000);
      }
    }
  }

  /** The process at the other end, or null if it has another user or integrity level. */
  public @Nullable WindowsProcess trustedPeer() {
    int[] id = new int[1];
    WindowsException.check(
        serving
            ? Kernel32.GetNamedPipeClientProcessId(handle.value(), id)
            : Kernel32.GetNamedPipeServerProcessId(handle.value(), id),
        "GetNamedPipeProcessId");
    WindowsProcess peer = WindowsProcess.peer(Integer.toUnsignedLong(id[0]));
    if (Identity.ofHandle(peer.handle()).equals(Identity.current())) {
      return peer;
    }
    peer.close();
    return null;
  }

  /** Unbuffered. A broken connection reads as the end. */
  public InputStream input() {
    return new InputStream() {
      @Override
      public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) {
        if (length == 0) {
          return 0;
        }
        try (Memory buffer = new Memory(length)) {
          int count =
              complete(
                  handle,
                  overlapped ->
                      Kernel32.ReadFile(handle.value(), buffer, length, null, overlapped));
          buffer.read(0, bytes, offset, Math.max(count, 0));
          return count;
        }
      }
    };
  }

  /** Unbuffered. */
  public OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
          return;
        }
        try (Memory buffer = new Memory(length)) {
          buffer.write(0, bytes, offset, length);
          if (complete(
                  handle,
                  overlapped ->
                      Kernel32.WriteFile(handle.value(), buffer, length, null, overlapped))
              != length) {
            throw new IOException("the pipe is closed");
          }
        }
      }
    };
  }

  /** Also ends a read that waits. What was written stays readable at the other end. */
  @Override
  public void close() {
    Kernel32.CancelIoEx(handle.value(), 0);
    handle.close();
  }

  /** Begins an overlapped call and waits for its count of bytes, which is -1 if it failed. */
  private static int complete(Handle file, Predicate<Pointer> call) {
    try (Handle event = Handle.from(Kernel32.CreateEventW(0, true, false, 0), "CreateEvent");
        Memory overlapped = new Memory(OVERLAPPED_SIZE)) {
      overlapped.clear();
      overlapped.setLong(OVERLAPPED_EVENT, event.value());
      if (!call.test(overlapped) && !WindowsException.lastWas(WindowsException.ERROR_IO_PENDING)) {
        return WindowsException.lastWas(WindowsException.ERROR_PIPE_CONNECTED) ? 0 : -1;
      }
      int[] count = new int[1];
      return Kernel32.GetOverlappedResult(file.value(), overlapped, count, true) ? count[0] : -1;
    }
  }

  /** The serving end of a name, open to the current user on this machine only. */
  public static final class Listener implements AutoCloseable {
    private final WString name;
    private final Memory security = Identity.current().ownerOnly();
    private @Nullable Handle waiting;

    private Listener(String name) {
      this.name = new WString(NAMESPACE + name);
      waiting = newInstance(FILE_FLAG_FIRST_PIPE_INSTANCE);
    }

    /** Takes the name, or returns null if another process holds it. */
    public static @Nullable Listener claim(String name) {
      try {
        return new Listener(name);
      } catch (WindowsException e) {
        if (e.code() == WindowsException.ERROR_ACCESS_DENIED) {
          return null;
        }
        throw e;
      }
    }

    /** The next client, or null once closed. One that left at once reads as an empty stream. */
    public @Nullable NamedPipe accept() {
      Handle instance;
      synchronized (this) {
        instance = waiting;
      }
      if (instance == null) {
        return null;
      }
      complete(instance, overlapped -> Kernel32.ConnectNamedPipe(instance.value(), overlapped));
      synchronized (this) {
        if (waiting == null) {
          return null;
        }
        // Made before the other is handed out, so that the name is never free to be taken.
        waiting = newInstance(0);
      }
      return new NamedPipe(instance, true);
    }

    @Override
    public synchronized void close() {
      if (waiting != null) {
        new NamedPipe(waiting, true).close();
        waiting = null;
      }
    }

    private Handle newInstance(int flags) {
      return Handle.from(
          Kernel32.CreateNamedPipeW(
              name,
              PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
              PIPE_REJECT_REMOTE_CLIENTS,
              PIPE_UNLIMITED_INSTANCES,
              BUFFER,
              BUFFER,
              0,
              security),
          "CreateNamedPipe");
    }
  }
}
