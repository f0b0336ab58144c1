package dev.plinth.supervisor.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.Zone;
import dev.plinth.supervisor.host.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Opens for reading, where the kernel's own rules cannot do the hiding. See {@link ReadWatch}. */
final class ReadCheck {
  /** What any user may read about another's process. The broker itself could read far more. */
  private static final Pattern PUBLIC_PROCESS_FILE =
      Pattern.compile(
          "/proc/\\d+(/task(/\\d+)?)?(/(stat|statm|status|cmdline|comm|cgroup|children))?");

  private ReadCheck() {}

  /** Whether a read of this path, as the caller spelt it, is worth resolving. */
  static boolean concerns(Ward ward, String path) {
    if (ward.reads() != ReadWatch.SUBSTITUTES) {
      return ward.reads() == ReadWatch.ALL;
    }
    String name = "/" + path.substring(path.lastIndexOf('/') + 1);
    return ward.substitutes().keySet().stream().anyMatch(hidden -> hidden.endsWith(name));
  }

  static Reply open(Caller caller, Location file, int flags) throws IOException {
    Ward ward = caller.ward;
    boolean closeOnExec = (flags & Fcntl.O_CLOEXEC) != 0;
    Path substitute = ward.substitutes().get(file.path());
    if (substitute != null) {
      return new Reply.Opened(
          FileCalls.open(Fcntl.AT_FDCWD, OsText.encode(OsText.of(substitute)), flags, 0),
          closeOnExec);
    }
    if (ward.reads() != ReadWatch.ALL) {
      return Reply.RESUME;
    }
    require(caller, file);
    caller.requirePending();
    return new Reply.Opened(Proc.reopen(file.file(), flags), closeOnExec);
  }

  static void require(Caller caller, Location file) throws IOException {
    String path = file.path();
    Stat stat = file.existing();
    if (path.startsWith("/proc/")) {
      if (!PUBLIC_PROCESS_FILE.matcher(path).matches() && !Walk.isAboutOwnTree(caller, path)) {
        throw new ErrnoException("open", Errno.EACCES);
      }
      return;
    }
    boolean ownStream =
        file.isThroughDescriptor()
            && (path.startsWith("/memfd:")
                || caller.ward.streams().getOrDefault(stat.identity(), Fcntl.O_WRONLY)
                    != Fcntl.O_WRONLY);
    if (ownStream
        || caller.ward.alwaysReadable().stream().anyMatch(root -> Trees.contains(root, path))
        || new Judge(caller).zoneOf(file) == Zone.TEMP) {
      return;
    }
    // A hidden file that the host has replaced can still be pinned under its old name.
    Denial denial = caller.ward.files().judgeRead(path.replaceFirst(" \\(deleted\\)$", ""));
    if (denial != null) {
      FileCalls.requireAccess(file.file(), Fcntl.R_OK);
      throw new Refusal(denial);
    }
  }
}
