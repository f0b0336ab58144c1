package dev.plinth.bridge.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Process facts from one mount of procfs. Ids are those of that mount's pid namespace. */
public record Proc(Descriptor directory) {
  private static final int USUAL_BYTES = 2048;
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_ANCESTORS = 4096;

  // Fields of /proc/PID/stat, counted from the one after the program's name.
  private static final int PARENT = 1;
  private static final int GROUP = 2;
  private static final int TERMINAL = 4;

  /** The supervisor's own view. */
  public static Proc host() {
    return Host.PROC;
  }

  /** A path through which a pinned file can be opened or changed. */
  public static byte[] pathTo(Descriptor pinned) {
    return ("/proc/self/fd/" + pinned.number()).getBytes(ISO_8859_1);
  }

  /** Where the kernel says an open file is, from the root of the mount tree that holds it. */
  public static byte[] nameOf(Descriptor file) throws ErrnoException {
    return FileCalls.readLink(
        Host.OWN_DESCRIPTORS.number(), Integer.toString(file.number()).getBytes(ISO_8859_1));
  }

  public static Descriptor reopen(Descriptor pinned, int flags) throws ErrnoException {
    byte[] number = Integer.toString(pinned.number()).getBytes(ISO_8859_1);
    return FileCalls.open(Host.OWN_DESCRIPTORS.number(), number, flags, 0);
  }

  /** The host's id of the process behind a pidfd, or -1 if it has ended. */
  public static int idOf(Descriptor pidfd) throws ErrnoException {
    return Integer.parseInt(field(host().read("self/fdinfo/" + pidfd.number()), "Pid"));
  }

  /** The value on the line {@code name:} of a status or fdinfo text. */
  public static String field(String text, String name) throws ErrnoException {
    int start = text.indexOf("\n" + name + ":");
    int end = text.indexOf('\n', start + 1);
    if (start < 0 || end < 0) {
      throw new ErrnoException("read " + name + " from /proc", Errno.ESRCH);
    }
    return text.substring(start + name.length() + 2, end).strip();
  }

  public String read(String path) throws ErrnoException {
    byte[] name = path.getBytes(ISO_8859_1);
    String text = FileCalls.readText(directory.number(), name, USUAL_BYTES);
    // A status lists every group of the user.
    return text.length() < USUAL_BYTES
        ? text
        : FileCalls.readText(directory.number(), name, MAX_BYTES);
  }

  public Descriptor pin(String path, int flags) throws ErrnoException {
    return FileCalls.pin(directory.number(), path.getBytes(ISO_8859_1), flags);
  }

  public int groupOf(int pid) throws ErrnoException {
    return statField(pid, GROUP);
  }

  /** The device number of the controlling terminal, or zero. */
  public int terminalOf(int pid) throws ErrnoException {
    return statField(pid, TERMINAL);
  }

  /** How many generations a process or thread is below another: -1 if it is no descendant. */
  public int generationsBelow(int pid, int ancestor) throws ErrnoException {
    int current = pid;
    for (int generations = 0; current > 0 && generations < MAX_ANCESTORS; generations++) {
      if (current == ancestor) {
        return generations;
      }
      current = statField(current, PARENT);
    }
    return -1;
  }

  /** The host's ids of all descendants that are alive while this looks. */
  public static List<Integer> descendantsOf(int pid) {
    List<Integer> found = new ArrayList<>(childrenOf(pid));
    for (int next = 0; next < found.size(); next++) {
      found.addAll(childrenOf(found.get(next)));
    }
    return found;
  }

  private static List<Integer> childrenOf(int pid) {
    List<Integer> children = new ArrayList<>();
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc/" + pid + "/task"))) {
      for (Path thread : threads) {
        children.addAll(childrenOfThread(thread));
      }
    } catch (IOException | DirectoryIteratorException ended) {
      return children;
    }
    return children;
  }

  private static List<Integer> childrenOfThread(Path thread) {
    try {
      String ids = Files.readString(thread.resolve("children")).strip();
      return ids.isEmpty()
          ? List.of()
          : Stream.of(ids.split(" ", -1)).map(Integer::valueOf).toList();
    } catch (IOException ended) {
      return List.of();
    }
  }

  private int statField(int pid, int index) throws ErrnoException {
    String stat = read(pid + "/stat");
    // The name may hold spaces and brackets, so count from the last bracket.
    return Integer.parseInt(stat.substring(stat.lastIndexOf(')') + 2).split(" ", index + 2)[index]);
  }

  private static final class Host {
    static final Proc PROC = new Proc(pinDirectory("/proc"));
    static final Descriptor OWN_DESCRIPTORS = pinDirectory("/proc/self/fd");

    private static Descriptor pinDirectory(String path) {
      try {
        return FileCalls.pin(Fcntl.AT_FDCWD, path.getBytes(ISO_8859_1), Fcntl.O_DIRECTORY);
      } catch (ErrnoException e) {
        throw new UncheckedIOException(path + " must be mounted", e);
      }
    }
  }
}
