package dev.plinth.bridge.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.WString;
import org.jspecify.annotations.Nullable;

/** The C-shaped calls. Direct mapping starts much sooner than an interface proxy. */
final class Kernel32 {
  static final long INVALID_HANDLE_VALUE = -1;
  static final long CURRENT_PROCESS = -1;
  static final int INFINITE = -1;
  static final int GENERIC_READ_WRITE = 0xC0000000;
  static final int FILE_SHARE_ALL = 7;
  static final int OPEN_EXISTING = 3;

  /** The longest path or command line, in UTF-16 units, with its terminator. */
  static final int MAX_TEXT = 32_767;

  static {
    Native.register("kernel32");
  }

  private Kernel32() {}

  static native boolean CloseHandle(long handle);

  static native long LocalFree(long memory);

  static native boolean DuplicateHandle(
      long fromProcess,
      long handle,
      long toProcess,
      long[] copy,
      int access,
      boolean inherit,
      int options);

  static native int WaitForSingleObject(long handle, int milliseconds);

  static native long CreateEventW(long security, boolean manualReset, boolean set, long name);

  static native long CreateFileW(
      WString name,
      int access,
      int share,
      long security,
      int disposition,
      int flags,
      long template);

  static native boolean ReadFile(
      long file, Pointer buffer, int size, int @Nullable [] count, @Nullable Pointer overlapped);

  static native boolean WriteFile(
      long file, Pointer buffer, int size, int @Nullable [] count, @Nullable Pointer overlapped);

  static native boolean GetOverlappedResult(
      long file, Pointer overlapped, int[] count, boolean wait);

  static native boolean CancelIoEx(long file, long overlapped);

  static native boolean CreatePipe(long[] read, long[] write, long security, int size);

  static native long CreateNamedPipeW(
      WString name,
      int openMode,
      int pipeMode,
      int instances,
      int outSize,
      int inSize,
      int timeout,
      Pointer security);

  static native boolean ConnectNamedPipe(long pipe, Pointer overlapped);

  static native boolean GetNamedPipeClientProcessId(long pipe, int[] id);

  static native boolean GetNamedPipeServerProcessId(long pipe, int[] id);

  static native long CreateJobObjectW(long security, long name);

  static native boolean SetInformationJobObject(long job, int kind, Pointer information, int size);

  static native boolean QueryInformationJobObject(
      long job, int kind, Pointer information, int size, long returned);

  static native boolean TerminateJobObject(long job, int exitCode);

  static native boolean IsProcessInJob(long process, long job, int[] result);

  static native boolean InitializeProcThreadAttributeList(
      @Nullable Pointer list, int count, int flags, long[] size);

  static native boolean UpdateProcThreadAttribute(
      Pointer list,
      int flags,
      long attribute,
      Pointer value,
      long size,
      long previous,
      long returned);

  static native void DeleteProcThreadAttributeList(Pointer list);

  static native boolean CreateProcessW(
      WString program,
      char[] commandLine,
      long processSecurity,
      long threadSecurity,
      boolean inherit,
      int flags,
      char[] environment,
      WString directory,
      Pointer startup,
      Pointer information);

  static native long OpenProcess(int access, boolean inherit, int id);

  static native boolean GetExitCodeProcess(long process, int[] code);

  static native Pointer GetCommandLineW();

  static native long GetStdHandle(int which);

  static native boolean GetConsoleMode(long console, int[] mode);

  static native boolean SetConsoleMode(long console, int mode);

  static native boolean GetConsoleScreenBufferInfo(long console, short[] information);

  static native boolean WriteConsoleW(
      long console, char[] text, int length, int[] count, long reserved);

  static native boolean ReadConsoleInputW(long console, short[] record, int length, int[] count);

  static native boolean FlushConsoleInputBuffer(long console);

  static native boolean AttachConsole(int processId);

  static native boolean FreeConsole();

  static native long GetConsoleWindow();

  static native boolean SetConsoleCtrlHandler(
      Console.@Nullable ControlHandler handler, boolean add);

  static native long FindFirstFileW(WString name, Pointer data);

  static native boolean FindClose(long search);

  static native boolean GetFileInformationByHandle(long file, int[] information);

  static native boolean DeviceIoControl(
      long file,
      int code,
      long in,
      int inSize,
      Pointer out,
      int outSize,
      int[] count,
      long overlapped);

  static native int QueryDosDeviceW(WString device, char[] target, int size);

  static native boolean GetVolumePathNamesForVolumeNameW(
      WString volume, char[] names, int size, int[] length);
}
