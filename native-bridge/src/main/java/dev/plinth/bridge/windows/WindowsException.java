package dev.plinth.bridge.windows;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.platform.win32.Kernel32Util;

/** A failed Windows call, with its error code. */
public final class WindowsException extends RuntimeException {
  public static final int ERROR_FILE_NOT_FOUND = 2;
  public static final int ERROR_PATH_NOT_FOUND = 3;
  public static final int ERROR_ACCESS_DENIED = 5;
  static final int ERROR_HANDLE_EOF = 38;
  static final int ERROR_BROKEN_PIPE = 109;
  static final int ERROR_PIPE_BUSY = 231;
  static final int ERROR_MORE_DATA = 234;
  static final int ERROR_DIRECTORY = 267;
  static final int ERROR_PIPE_CONNECTED = 535;
  static final int ERROR_IO_PENDING = 997;

  private static final long serialVersionUID = 1;

  private final String call;
  private final int code;

  /** For the call that this thread made last. */
  WindowsException(String call) {
    this.call = call;
    this.code = Native.getLastError();
  }

  static void check(boolean succeeded, String call) {
    if (!succeeded) {
      throw new WindowsException(call);
    }
  }

  static boolean lastWas(int code) {
    return Native.getLastError() == code;
  }

  public String call() {
    return call;
  }

  public int code() {
    return code;
  }

  @Override
  public String getMessage() {
    String failure = call + " failed with error " + code;
    try {
      return failure + ": " + Kernel32Util.formatMessage(code);
    } catch (LastErrorException noTextForIt) {
      return failure;
    }
  }
}
