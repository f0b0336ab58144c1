package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.FloorLists;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.sandbox.broker.TempSpace;
import dev.plinth.supervisor.sandbox.linux.setup.SessionCleanup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Temp in the host's /tmp and /dev/shm: a session may make new names there, and change those. */
final class SharedTemp implements TempSpace {
  /** Every JVM of the user shares this directory, and runs as well without it. */
  static final String JVM_COUNTERS = "/tmp/hsperfdata_";

  /** These would make the host's temp a repository for whoever works below it. */
  private static final Pattern REPOSITORY_MARK =
      Pattern.compile("(?i).*/(HEAD|\\" + String.join("|\\", FloorLists.VCS_NAMES) + ")");

  private static final String VAR_TMP = "/var/tmp/";

  private final SessionCleanup leftovers;

  private final @Nullable TempSpace sharedMemory;

  /** {@code sharedMemory} judges /dev/shm where that is the session's own. */
  SharedTemp(SessionCleanup leftovers, @Nullable TempSpace sharedMemory) {
    this.leftovers = leftovers;
    this.sharedMemory = sharedMemory;
  }

  /** A directory for TMPDIR, where names that are taken in /tmp itself are still free. */
  String makeDirectory() throws IOException {
    String directory =
        "/tmp/plinth-" + Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), 36);
    Kernel.call(Syscall.MKDIRAT, Fcntl.AT_FDCWD, OsText.encode(directory), 0700);
    leftovers.add(directory);
    return directory;
  }

  @Override
  public boolean holds(String path, long device, Zone zone) {
    if (sharedMemory != null && !isOnHost(path)) {
      return sharedMemory.holds(path, device, zone);
    }
    String top = topOf(path);
    return zone == Zone.OUTSIDE && (leftovers.owns(top) || (top.equals(path) && isFree(top)));
  }

  /** For a path whose folders may be missing too. */
  boolean holdsOnHost(String path) {
    return isOnHost(path) && (leftovers.owns(topOf(path)) || isFree(topOf(path)));
  }

  private boolean isOnHost(String path) {
    return path.startsWith(VAR_TMP)
        || path.startsWith("/tmp/")
        || (sharedMemory == null && path.startsWith("/dev/shm/"));
  }

  private static boolean isFree(String top) {
    return !top.startsWith(JVM_COUNTERS)
        && !REPOSITORY_MARK.matcher(top).matches()
        && Files.notExists(OsText.path(top), LinkOption.NOFOLLOW_LINKS);
  }

  @Override
  public void appeared(String path) {
    if (isOnHost(path) && topOf(path).equals(path)) {
      leftovers.add(path);
    }
  }

  private static String topOf(String path) {
    int end =
        path.indexOf(
            '/',
            (path.startsWith("/tmp/") ? "/tmp/" : path.startsWith(VAR_TMP) ? VAR_TMP : "/dev/shm/")
                .length());
    return end < 0 ? path : path.substring(0, end);
  }
}
