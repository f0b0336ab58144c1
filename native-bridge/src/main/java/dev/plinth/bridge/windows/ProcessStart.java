package dev.plinth.bridge.windows;

import com.sun.jna.Memory;
import com.sun.jna.WString;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * A process to create. It inherits its three streams and no other handle, and is a member of its
 * jobs before its first instruction.
 *
 * @param program an absolute path, so that Windows searches nowhere
 * @param streams the handles of input, output and error
 * @param jobs the outermost first
 */
public record ProcessStart(
    String program,
    String commandLine,
    Map<String, String> environment,
    String directory,
    List<Long> streams,
    List<Job> jobs) {
  private static final int DETACHED_PROCESS = 0x8;
  private static final int CREATE_UNICODE_ENVIRONMENT = 0x400;
  private static final int EXTENDED_STARTUPINFO_PRESENT = 0x80000;
  private static final int CREATE_BREAKAWAY_FROM_JOB = 0x1000000;
  private static final int CREATE_NO_WINDOW = 0x8000000;
  private static final int STARTF_USESTDHANDLES = 0x100;
  private static final long PROC_THREAD_ATTRIBUTE_HANDLE_LIST = 0x20002;
  private static final long PROC_THREAD_ATTRIBUTE_JOB_LIST = 0x2000D;

  // STARTUPINFOEXW.
  private static final int STARTUP_SIZE = 112;
  private static final int STARTUP_FLAGS = 60;
  private static final int STARTUP_STREAMS = 80;
  private static final int STARTUP_ATTRIBUTES = 104;

  /** Starts it on this process's console. */
  public WindowsProcess onOwnConsole() {
    return create(0);
  }

  /** Starts it on the console of another process. Only for a caller that has no console. */
  public WindowsProcess onConsoleOf(long processId) {
    return Console.borrow(processId, this::onOwnConsole);
  }

  /** Starts it on a new console that nobody sees. */
  public WindowsProcess onHiddenConsole() {
    return create(CREATE_NO_WINDOW);
  }

  /** Starts it with no console, and outside the caller's job where that job permits. */
  public WindowsProcess detached() {
    try {
      return create(DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB);
    } catch (WindowsException e) {
      if (e.code() != WindowsException.ERROR_ACCESS_DENIED) {
        throw e;
      }
      return create(DETACHED_PROCESS);
    }
  }

  private WindowsProcess create(int flags) {
    try (Handle in = inheritable(0);
        Handle out = inheritable(1);
        Handle err = inheritable(2);
        Attributes attributes = new Attributes();
        Memory startup = new Memory(STARTUP_SIZE);
        Memory created = new Memory(24)) {
      long[] inherited = {in.value(), out.value(), err.value()};
      attributes.add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited);
      if (!jobs.isEmpty()) {
        attributes.add(
            PROC_THREAD_ATTRIBUTE_JOB_LIST, jobs.stream().mapToLong(Job::handle).toArray());
      }
      startup.clear();
      startup.setInt(0, STARTUP_SIZE);
      startup.setInt(STARTUP_FLAGS, STARTF_USESTDHANDLES);
      startup.write(STARTUP_STREAMS, inherited, 0, inherited.length);
      startup.setPointer(STARTUP_ATTRIBUTES, attributes.list);
      WindowsException.check(
          Kernel32.CreateProcessW(
              new WString(program),
              (commandLine + '\0').toCharArray(),
              0,
              0,
              true,
              flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
              environmentBlock(),
              new WString(directory),
              startup,
              created),
          "CreateProcess");
      Kernel32.CloseHandle(created.getLong(8));
      return new WindowsProcess(
          Handle.from(created.getLong(0), "CreateProcess"),
          Integer.toUnsignedLong(created.getInt(16)));
    }
  }

  private Handle inheritable(int stream) {
    if (streams.get(stream) != 0) {
      return Handle.copy(Kernel32.CURRENT_PROCESS, streams.get(stream), true);
    }
    try (Handle nothing = Handle.nullDevice()) {
      return Handle.copy(Kernel32.CURRENT_PROCESS, nothing.value(), true);
    }
  }

  /** Windows wants the block sorted by upper-case name. */
  private char[] environmentBlock() {
    Map<String, String> sorted = new TreeMap<>();
    environment.forEach(
        (name, value) -> sorted.put(name.toUpperCase(Locale.ROOT), name + '=' + value));
    return (String.join("\0", sorted.values()) + "\0\0").toCharArray();
  }

  /** A PROC_THREAD_ATTRIBUTE_LIST, with the values that it only points to. */
  private static final class Attributes implements AutoCloseable {
    private static final int ROOM = 2;

    private final List<Memory> values = new ArrayList<>();
    private final Memory list;

    Attributes() {
      long[] size = new long[1];
      // This first call always fails, and only reports the size.
      Kernel32.InitializeProcThreadAttributeList(null, ROOM, 0, size);
      list = new Memory(size[0]);
      WindowsException.check(
          Kernel32.InitializeProcThreadAttributeList(list, ROOM, 0, size),
          "InitializeProcThreadAttributeList");
    }

    void add(long attribute, long[] handles) {
      Memory value = new Memory(8L * handles.length);
      values.add(value);
      value.write(0, handles, 0, handles.length);
      WindowsException.check(
          Kernel32.UpdateProcThreadAttribute(list, 0, attribute, value, value.size(), 0, 0),
          "UpdateProcThreadAttribute");
    }

    @Override
    public void close() {
      Kernel32.DeleteProcThreadAttributeList(list);
      list.close();
      values.forEach(Memory::close);
    }
  }
}
