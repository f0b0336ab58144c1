package dev.plinth.platform.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinDef.DWORD;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import com.sun.jna.platform.win32.Wincon;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.win32.StdCallLibrary;

/**
 * Runs a command line on this process's hidden console, types keys once a text is on the screen,
 * and prints the screen at the end. Arguments: the text and the keys. The line is in PERSON_RUNS.
 */
final class ScriptedConsole {
  private static final Kernel32 KERNEL = Kernel32.INSTANCE;
  private static final ConsoleCalls CONSOLE = Native.load("kernel32", ConsoleCalls.class);

  private ScriptedConsole() {}

  public static void main(String[] arguments) {
    WinBase.STARTUPINFO startup = new WinBase.STARTUPINFO();
    startup.dwFlags = WinBase.STARTF_USESTDHANDLES;
    startup.hStdInput = open("CONIN$");
    startup.hStdOutput = open("CONOUT$");
    startup.hStdError = startup.hStdOutput;
    WinBase.PROCESS_INFORMATION started = new WinBase.PROCESS_INFORMATION();
    if (!KERNEL.CreateProcess(
        null,
        System.getenv("PERSON_RUNS"),
        null,
        null,
        true,
        new DWORD(0),
        null,
        null,
        startup,
        started)) {
      throw new IllegalStateException("CreateProcess: " + Native.getLastError());
    }
    // Set after the start, so that the client does not inherit it.
    CONSOLE.SetConsoleCtrlHandler(null, true);
    boolean typed = false;
    while (KERNEL.WaitForSingleObject(started.hProcess, 200) != WinBase.WAIT_OBJECT_0) {
      if (!typed && screen(startup.hStdOutput).contains(arguments[0])) {
        // A prompt ignores keys that come too soon to be an answer to it.
        KERNEL.WaitForSingleObject(started.hProcess, 1000);
        if (arguments[1].equals("\3")) {
          KERNEL.GenerateConsoleCtrlEvent(Wincon.CTRL_C_EVENT, 0);
        }
        arguments[1]
            .replace("\3", "")
            .chars()
            .forEach(
                key ->
                    CONSOLE.WriteConsoleInputW(
                        startup.hStdInput,
                        new short[] {1, 0, 1, 0, 1, 0, 0, (short) key, 0, 0},
                        1,
                        new int[1]));
        typed = true;
      }
    }
    System.out.print(screen(startup.hStdOutput).replaceAll(" {2,}", "  "));
    IntByReference status = new IntByReference();
    KERNEL.GetExitCodeProcess(started.hProcess, status);
    System.exit(status.getValue());
  }

  private static HANDLE open(String name) {
    WinBase.SECURITY_ATTRIBUTES inherited = new WinBase.SECURITY_ATTRIBUTES();
    inherited.bInheritHandle = true;
    return KERNEL.CreateFile(
        name,
        WinNT.GENERIC_READ | WinNT.GENERIC_WRITE,
        WinNT.FILE_SHARE_READ | WinNT.FILE_SHARE_WRITE,
        inherited,
        WinNT.OPEN_EXISTING,
        0,
        null);
  }

  private static String screen(HANDLE screen) {
    char[] cells = new char[8000];
    int[] count = new int[1];
    CONSOLE.ReadConsoleOutputCharacterW(screen, cells, cells.length, 0, count);
    return new String(cells, 0, count[0]);
  }

  interface ConsoleCalls extends StdCallLibrary {
    boolean SetConsoleCtrlHandler(Pointer handler, boolean add);

    boolean WriteConsoleInputW(HANDLE console, short[] record, int length, int[] count);

    boolean ReadConsoleOutputCharacterW(
        HANDLE console, char[] cells, int length, int from, int[] count);
  }
}
