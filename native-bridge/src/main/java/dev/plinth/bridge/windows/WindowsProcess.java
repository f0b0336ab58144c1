package dev.plinth.bridge.windows;

import java.time.Duration;

/** An open process. While it is open, its id is not reused. */
public final class WindowsProcess implements AutoCloseable {
  private static final int PROCESS_DUP_HANDLE = 0x40;
  private static final int PROCESS_QUERY_INFORMATION = 0x400;
  private static final int SYNCHRONIZE = 0x100000;

  private final Handle handle;
  private final long id;

  WindowsProcess(Handle handle, long id) {
    this.handle = handle;
    this.id = id;
  }

  /** Opens a process to wait for it. */
  static WindowsProcess watch(long id) {
    return open(id, SYNCHRONIZE);
  }

  /** Opens the other end of a pipe, to see who it is and to take its streams. */
  static WindowsProcess peer(long id) {
    return open(id, SYNCHRONIZE | PROCESS_QUERY_INFORMATION | PROCESS_DUP_HANDLE);
  }

  private static WindowsProcess open(long id, int access) {
    return new WindowsProcess(
        Handle.from(Kernel32.OpenProcess(access, false, (int) id), "OpenProcess"), id);
  }

  /** This process's own command line. The JVM's arguments went through the ANSI code page. */
  public static String ownCommandLine() {
    return Kernel32.GetCommandLineW().getWideString(0);
  }

  long handle() {
    return handle.value();
  }

  public long id() {
    return id;
  }

  /** A copy of one of the process's handles. */
  public Handle take(long itsHandle) {
    return Handle.copy(handle(), itsHandle, false);
  }

  public boolean endsWithin(Duration patience) {
    return handle.await((int) patience.toMillis());
  }

  /** Waits for the end, and returns all 32 bits of the exit code. */
  public int waitFor() {
    handle.await(Kernel32.INFINITE);
    int[] code = new int[1];
    WindowsException.check(Kernel32.GetExitCodeProcess(handle(), code), "GetExitCodeProcess");
    return code[0];
  }

  @Override
  public void close() {
    handle.close();
  }
}
