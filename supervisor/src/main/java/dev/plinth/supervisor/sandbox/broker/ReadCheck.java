package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.Subtrees;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Opens for reading, where the kernel's own rules cannot do the hiding. See {@link ReadWatch}. */
final class ReadCheck {
  /** What any user may read about another's process. The broker itself could read far more. */
  private static final Pattern PUBLIC_PROCESS_FILE =
      Pattern.compile(
          "/proc/\\d+(/task(/\\d+)?)?(/(stat|statm|status|cmdline|comm|cgroup|children))?");

  /** The broker could open more in these than a command may. */
  private static final List<String> KERNEL_TREES = List.of("/proc", "/dev", "/sys");

  /** Where most opens go. Landlock has one rule for each, unless something in it is protected. */
  private static final List<String> SYSTEM_TREES =
      List.of("/usr", "/lib", "/lib64", "/etc", "/proc", "/dev", "/sys", "/tmp", "/opt");

  private ReadCheck() {}

  /** Whether a read of this path, as the caller spelt it, is worth resolving. */
  static boolean concerns(TrappedCall caller, int directory, String path) throws ErrnoException {
    CommandState commandState = caller.commandState;
    if (commandState.reads() != ReadWatch.GAPS) {
      return commandState.reads() == ReadWatch.ALL;
    }
    if (path.contains("../")
        || commandState.protectedReads().endsInFilteredName(path)
        || HostArguments.mayBeNamedBy(caller, path)) {
      return true;
    }
    String absolute = path.startsWith("/") ? path : caller.nameOf(directory) + "/" + path;
    return !Subtrees.anyContains(commandState.covered(), absolute)
        && SYSTEM_TREES.stream()
            .noneMatch(
                tree ->
                    Subtrees.contains(tree, absolute)
                        && !commandState.protectedReads().isOnTheWay(tree));
  }

  /** Opens a regular file or a directory. */
  static Reply open(TrappedCall caller, PinnedLocation file, int flags) throws IOException {
    CommandState commandState = caller.commandState;
    if (commandState.reads() == ReadWatch.NONE) {
      return Reply.RESUME;
    }
    boolean closeOnExec = (flags & Fcntl.O_CLOEXEC) != 0;
    String path = file.path();
    if (HostArguments.areAt(caller, path)) {
      // As for a kernel thread, so ps shows the program's name.
      return new Reply.Opened(openEmpty(), closeOnExec);
    }
    ProtectedReads reads = commandState.protectedReads();
    // A copy even if it has no secret, since the host could add one while the file is open.
    if (file.existing().type() == Stat.S_IFREG
        && (reads.isFiltered(path) || reads.hasGainedSecret(path, file.file()))) {
      return new Reply.Opened(openCopy(reads, file, flags), closeOnExec);
    }
    if (commandState.reads() == ReadWatch.ALL) {
      try {
        require(caller, file);
      } catch (SyscallDenied refusal) {
        return new Reply.Opened(HiddenDotenv.openEmpty(caller, file, refusal), closeOnExec);
      }
    } else if (file.isThroughDescriptor()
        || file.existing().isDirectory()
        || isLeftToLandlock(commandState, path, file.existing())) {
      return Reply.RESUME;
    }
    caller.requirePending();
    return new Reply.Opened(Proc.reopen(file.file(), flags), closeOnExec);
  }

  static Descriptor openEmpty() throws IOException {
    try (Descriptor empty =
        Kernel.open(Syscall.MEMFD_CREATE, OsText.encode("empty"), OpenCall.MFD_CLOEXEC)) {
      return Proc.reopen(empty, Fcntl.O_RDONLY);
    }
  }

  private static boolean isLeftToLandlock(CommandState commandState, String path, Stat stat) {
    return Subtrees.anyContains(KERNEL_TREES, path)
        || Subtrees.anyContains(commandState.covered(), path)
        || commandState.protectedReads().isDraft(path)
        || (commandState.protectedReads().mayBeDraft(path, stat)
            && !commandState.readableAtStart().test(path)
            && !Subtrees.anyContains(commandState.files().layout().writable(), path)
            && !Subtrees.anyContains(commandState.files().layout().caches(), path))
        || commandState.files().judgeRead(path) != null;
  }

  private static Descriptor openCopy(ProtectedReads reads, PinnedLocation file, int flags)
      throws IOException {
    byte[] content = reads.contentOf(file.path(), file.file());
    // See copies.c.
    String name =
        "plinth-filtered "
            + Long.toUnsignedString(file.existing().device())
            + " "
            + Long.toUnsignedString(file.existing().inode());
    try (Descriptor copy =
        Kernel.open(Syscall.MEMFD_CREATE, OsText.encode(name), OpenCall.MFD_CLOEXEC)) {
      copy.write(content);
      Kernel.call(Syscall.FCHMOD, copy, (file.existing().mode() & 0777) | 0400);
      return Proc.reopen(copy, flags);
    }
  }

  static void require(TrappedCall caller, PinnedLocation file) throws IOException {
    String path = file.path();
    Stat stat = file.existing();
    if (path.startsWith("/proc/")) {
      if (!PUBLIC_PROCESS_FILE.matcher(path).matches()
          && !TrappedPathResolver.isAboutOwnTree(caller, path)) {
        throw new ErrnoException("open", Errno.EACCES);
      }
      return;
    }
    caller.scope.requireForRead(path);
    boolean ownStream =
        file.isThroughDescriptor()
            && (path.startsWith("/memfd:")
                || caller.commandState.streams().getOrDefault(stat.identity(), Fcntl.O_WRONLY)
                    != Fcntl.O_WRONLY);
    if (ownStream
        || caller.commandState.alwaysReadable().stream()
            .anyMatch(root -> Subtrees.contains(root, path))
        || new WriteCheck(caller).zoneOf(file) == Zone.TEMP) {
      return;
    }
    // A hidden file that the host has replaced can still be pinned under its old name.
    Denial denial = caller.commandState.files().judgeRead(path.replaceFirst(" \\(deleted\\)$", ""));
    if (denial != null) {
      FileCalls.requireAccess(file.file(), Fcntl.R_OK);
      throw new SyscallDenied(denial);
    }
  }
}
