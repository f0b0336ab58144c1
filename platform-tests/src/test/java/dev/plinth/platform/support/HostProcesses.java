package dev.plinth.platform.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Finds the processes that a test brought about. */
public final class HostProcesses {
  private HostProcesses() {}

  /** The supervisors of a home, whose JVMs have it among their arguments. */
  public static List<ProcessHandle> supervisors(Path home) {
    return withText("-Djava.io.tmpdir=" + home + "/.plinth/run ");
  }

  /** The live processes with this text in their command line. */
  public static List<ProcessHandle> withText(String text) {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains(text))
        .toList();
  }

  /**
   * A number from Linux's status of a process, such as {@code Threads}, or {@code VmRSS} in KiB.
   */
  public static long status(ProcessHandle process, String field) {
    try {
      return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
          .filter(line -> line.startsWith(field + ":"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .findFirst()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Shell text that leaves a command running in a session of its own. macOS has no setsid. */
  public static String daemon(String command) {
    return "perl -MPOSIX -e 'setsid; exec @ARGV' " + command + " >/dev/null 2>&1 &";
  }

  /** A number of seconds to sleep that no other process has among its arguments. */
  public static String uniqueSeconds() {
    return "600." + new Random().nextInt(100_000_000, 1_000_000_000);
  }
}
