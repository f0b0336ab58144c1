package dev.plinth.bridge.windows;

import com.sun.jna.Callback;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** This process's console, whatever its standard streams are. */
public final class Console implements AutoCloseable {
  private static final int ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4;
  private static final int KEY_EVENT = 1;
  private static final int CTRL_C_EVENT = 0;
  private static final int CTRL_BREAK_EVENT = 1;
  private static final int INTERRUPTED = 130;

  /** Native code holds these, so they must never be collected. */
  private static final List<ControlHandler> HANDLERS = new CopyOnWriteArrayList<>();

  private static final ControlHandler IGNORE = event -> true;

  private final Handle keyboard;
  private final Handle screen;
  private final int screenMode;

  private Console(Handle keyboard, Handle screen) {
    this.keyboard = keyboard;
    this.screen = screen;
    int[] mode = new int[1];
    Kernel32.GetConsoleMode(screen.value(), mode);
    screenMode = mode[0];
    Kernel32.SetConsoleMode(screen.value(), screenMode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }

  public static Console open() {
    return new Console(
        Handle.open("CONIN$", Kernel32.GENERIC_READ_WRITE, 0),
        Handle.open("CONOUT$", Kernel32.GENERIC_READ_WRITE, 0));
  }

  /** The handle of the console's window, which a pseudo-console has too. */
  public static long id() {
    return Kernel32.GetConsoleWindow();
  }

  public static boolean isConsole(long handle) {
    return Kernel32.GetConsoleMode(handle, new int[1]);
  }

  /** Runs the action on Ctrl-C, in place of ending the process. Ctrl-Break still ends it. */
  public static void onInterrupt(Runnable action) {
    ControlHandler handler =
        event -> {
          if (event == CTRL_BREAK_EVENT) {
            Runtime.getRuntime().halt(INTERRUPTED);
          } else if (event != CTRL_C_EVENT) {
            return false;
          }
          action.run();
          return true;
        };
    HANDLERS.add(handler);
    WindowsException.check(Kernel32.SetConsoleCtrlHandler(handler, true), "SetConsoleCtrlHandler");
  }

  /** Joins another process's console for one action. A child can only inherit its parent's. */
  static synchronized <T> T borrow(long processId, Supplier<T> action) {
    WindowsException.check(Kernel32.AttachConsole((int) processId), "AttachConsole");
    // Attaching resets the handlers, and a Ctrl-C now is not meant for this process.
    Kernel32.SetConsoleCtrlHandler(IGNORE, true);
    try {
      return action.get();
    } finally {
      Kernel32.FreeConsole();
      Kernel32.SetConsoleCtrlHandler(IGNORE, false);
    }
  }

  public int columns() {
    return extent(5);
  }

  public int rows() {
    return extent(6);
  }

  /** Shows any text, whatever the code page. */
  public void write(String text) {
    int[] count = new int[1];
    for (int at = 0; at < text.length(); at += count[0]) {
      char[] piece = text.substring(at, Math.min(text.length(), at + 8192)).toCharArray();
      WindowsException.check(
          Kernel32.WriteConsoleW(screen.value(), piece, piece.length, count, 0), "WriteConsole");
    }
  }

  public void discardTypedKeys() {
    Kernel32.FlushConsoleInputBuffer(keyboard.value());
  }

  /** The next character typed, without echo, or -1 if none comes in time. */
  public int readKey(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    // An INPUT_RECORD: the kind at 0, whether the key went down at 2, its character at 7.
    short[] event = new short[10];
    while (keyboard.await((int) Math.max(0, (deadline - System.nanoTime()) / 1_000_000))) {
      WindowsException.check(
          Kernel32.ReadConsoleInputW(keyboard.value(), event, 1, new int[1]), "ReadConsoleInput");
      if (event[0] == KEY_EVENT && event[2] != 0 && event[7] != 0) {
        return Short.toUnsignedInt(event[7]);
      }
    }
    return -1;
  }

  @Override
  public void close() {
    Kernel32.SetConsoleMode(screen.value(), screenMode);
    screen.close();
    keyboard.close();
  }

  /** A side of the window, whose left, top, right and bottom are fields 5 to 8. */
  private int extent(int from) {
    short[] information = new short[11];
    WindowsException.check(
        Kernel32.GetConsoleScreenBufferInfo(screen.value(), information),
        "GetConsoleScreenBufferInfo");
    return information[from + 2] - information[from] + 1;
  }

  /** A HandlerRoutine. */
  public interface ControlHandler extends Callback {
    boolean handle(int event);
  }
}
