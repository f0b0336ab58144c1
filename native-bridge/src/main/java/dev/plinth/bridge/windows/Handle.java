package dev.plinth.bridge.windows;

import static dev.plinth.bridge.windows.Kernel32.CURRENT_PROCESS;

import com.sun.jna.Memory;
import com.sun.jna.WString;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** An owned kernel handle. */
public final class Handle implements AutoCloseable {
  private static final int DUPLICATE_SAME_ACCESS = 2;
  private static final int FILE_APPEND_DATA_SYNCHRONIZE = 0x100004;
  private static final int OPEN_ALWAYS = 4;
  private static final int STD_INPUT_HANDLE = -10;

  private final AtomicLong value;

  private Handle(long value) {
    this.value = new AtomicLong(value);
  }

  /** Takes the result of a call that returns either kind of invalid handle when it fails. */
  static Handle from(long value, String call) {
    WindowsException.check(value != 0 && value != Kernel32.INVALID_HANDLE_VALUE, call);
    return new Handle(value);
  }

  static Handle open(String name, int access, int flags) {
    return from(
        Kernel32.CreateFileW(
            new WString(name),
            access,
            Kernel32.FILE_SHARE_ALL,
            0,
            Kernel32.OPEN_EXISTING,
            flags,
            0),
        "CreateFile");
  }

  /** Opens a file, making it if need be, so that every write goes to its end. */
  public static Handle appendingTo(Path file) {
    return from(
        Kernel32.CreateFileW(
            new WString(file.toString()),
            FILE_APPEND_DATA_SYNCHRONIZE,
            Kernel32.FILE_SHARE_ALL,
            0,
            OPEN_ALWAYS,
            0,
            0),
        "CreateFile");
  }

  public static Handle nullDevice() {
    return open("NUL", Kernel32.GENERIC_READ_WRITE, 0);
  }

  /** This process's standard stream 0, 1 or 2, which the caller does not own. Zero if absent. */
  public static long standard(int stream) {
    long handle = Kernel32.GetStdHandle(STD_INPUT_HANDLE - stream);
    return handle == Kernel32.INVALID_HANDLE_VALUE ? 0 : handle;
  }

  /** A copy, in this process, of a handle that the given process holds. */
  static Handle copy(long process, long handle, boolean inheritable) {
    long[] copy = new long[1];
    WindowsException.check(
        Kernel32.DuplicateHandle(
            process, handle, CURRENT_PROCESS, copy, 0, inheritable, DUPLICATE_SAME_ACCESS),
        "DuplicateHandle");
    return new Handle(copy[0]);
  }

  /** Zero once closed, so that a late call fails and cannot reach a reused handle. */
  public long value() {
    return value.get();
  }

  /** Whether the object became signalled in time. */
  boolean await(int milliseconds) {
    int result = Kernel32.WaitForSingleObject(value(), milliseconds);
    WindowsException.check(result != -1, "WaitForSingleObject");
    return result == 0;
  }

  @Override
  public void close() {
    long open = value.getAndSet(0);
    if (open != 0) {
      Kernel32.CloseHandle(open);
    }
  }

  /** An anonymous pipe. */
  public record Pipe(Handle reader, Handle writer) implements AutoCloseable {
    public static Pipe create() {
      long[] reader = new long[1];
      long[] writer = new long[1];
      WindowsException.check(Kernel32.CreatePipe(reader, writer, 0, 0), "CreatePipe");
      return new Pipe(new Handle(reader[0]), new Handle(writer[0]));
    }

    /** Closes this process's writing end, and reads until every other one is closed. */
    public byte[] drain() {
      writer.close();
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      int[] count = new int[1];
      try (Memory buffer = new Memory(4096)) {
        while (Kernel32.ReadFile(reader.value(), buffer, (int) buffer.size(), count, null)) {
          all.writeBytes(buffer.getByteArray(0, count[0]));
        }
        WindowsException.check(
            WindowsException.lastWas(WindowsException.ERROR_BROKEN_PIPE), "ReadFile");
      }
      return all.toByteArray();
    }

    @Override
    public void close() {
      reader.close();
      writer.close();
    }
  }
}
