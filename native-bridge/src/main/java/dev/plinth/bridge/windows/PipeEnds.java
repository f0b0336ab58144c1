package dev.plinth.bridge.windows;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.ptr.IntByReference;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Reads and writes the ends of an anonymous pipe piece by piece. */
public final class PipeEnds {
  private static final Duration GLANCE = Duration.ofMillis(10);

  private PipeEnds() {}

  /** Whether a read would return at once. Such a pipe cannot be waited on, so this polls. */
  public static boolean awaitReadable(Handle reader, int millis) {
    WinNT.HANDLE pipe = new WinNT.HANDLE(new Pointer(reader.value()));
    IntByReference waiting = new IntByReference();
    for (long left = millis; ; left -= GLANCE.toMillis()) {
      boolean open =
          com.sun.jna.platform.win32.Kernel32.INSTANCE.PeekNamedPipe(
              pipe, null, 0, null, waiting, null);
      boolean ready = !open || waiting.getValue() > 0;
      if (ready || left <= 0) {
        return ready;
      }
      LockSupport.parkNanos(GLANCE.toNanos());
    }
  }

  /** Reads what is there. Negative once every writer is closed. */
  public static int read(Handle reader, byte[] into) {
    int[] count = new int[1];
    try (Memory buffer = new Memory(into.length)) {
      if (!Kernel32.ReadFile(reader.value(), buffer, into.length, count, null)) {
        return -1;
      }
      buffer.read(0, into, 0, count[0]);
      return count[0];
    }
  }

  /** Writes everything, which must not be nothing. */
  public static void write(Handle writer, byte[] bytes) throws IOException {
    try (Memory buffer = new Memory(bytes.length)) {
      buffer.write(0, bytes, 0, bytes.length);
      if (!Kernel32.WriteFile(writer.value(), buffer, bytes.length, new int[1], null)) {
        throw new IOException("the pipe has no reader");
      }
    }
  }
}
