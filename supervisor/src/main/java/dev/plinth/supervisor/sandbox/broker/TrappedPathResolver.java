package dev.plinth.supervisor.sandbox.broker;

import static dev.plinth.bridge.linux.Fcntl.O_DIRECTORY;
import static dev.plinth.bridge.linux.Fcntl.O_NOFOLLOW;
import static dev.plinth.bridge.linux.Fcntl.RESOLVE_BENEATH;
import static dev.plinth.bridge.linux.Fcntl.RESOLVE_IN_ROOT;
import static dev.plinth.bridge.linux.Fcntl.RESOLVE_NO_SYMLINKS;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves one path as the caller would. The kernel is never left to follow a link, since it would
 * do so from the supervisor's root and take /proc/self for the supervisor.
 */
public final class TrappedPathResolver {
  private static final int MAX_LINKS = 40;
  private static final int RESOLVE_NO_XDEV = 0x1;
  private static final int RESOLVE_NO_MAGICLINKS = 0x2;
  private static final int SCOPED = RESOLVE_BENEATH | RESOLVE_IN_ROOT;
  private static final Pattern PROCESS_FILE = Pattern.compile("/proc/(\\d+)/.*", Pattern.DOTALL);

  private final TrappedCall caller;
  private final int directory;
  private final long resolve;
  private int links;
  private boolean creating;
  private boolean throughProc;

  /** Starts at one of the caller's descriptors, under openat2's RESOLVE flags. */
  public TrappedPathResolver(TrappedCall caller, int directory, long resolve) {
    this.caller = caller;
    this.directory = directory;
    this.resolve = resolve;
  }

  /** A walk for a call that changes something. */
  public static TrappedPathResolver changing(TrappedCall caller, int directory) {
    return new TrappedPathResolver(caller, directory, linkRule(caller));
  }

  static int linkRule(TrappedCall caller) {
    return caller.commandState.files().writesThroughLinks() ? 0 : RESOLVE_NO_SYMLINKS;
  }

  /** Whether a path in /proc is about a process of the caller's own tree, or about none. */
  static boolean isAboutOwnTree(TrappedCall caller, String path) throws ErrnoException {
    Matcher process = PROCESS_FILE.matcher(path);
    if (!process.matches()) {
      return true;
    }
    try (Descriptor proc =
        FileCalls.pin(caller.commandState.root().number(), OsText.encode("proc"), O_DIRECTORY)) {
      return new Proc(proc)
              .generationsBelow(Integer.parseInt(process.group(1)), caller.commandState.minder())
          > 0;
    }
  }

  /** The last name and its directory, for calls that work on the entry itself. */
  PinnedLocation toEntry(String path) throws IOException {
    if (path.isEmpty()) {
      throw new ErrnoException("lookup", Errno.ENOENT);
    }
    return entry(path.startsWith("/") ? root() : caller.pin(directory, O_DIRECTORY), path);
  }

  /** As {@link #toEntry(String)}, from a working directory that is already pinned. */
  public PinnedLocation toEntry(String path, Descriptor cwd) throws IOException {
    return entry(path.startsWith("/") ? root() : Descriptor.duplicate(cwd.number()), path);
  }

  /** Whether the way depended on who asked, so that another process would end up elsewhere. */
  public boolean wentThroughProc() {
    return throughProc;
  }

  public boolean followedLinks() {
    return links > 0;
  }

  /** What the path names, pinned if it exists. */
  public PinnedLocation toFile(String path, boolean followLast) throws IOException {
    return settle(toEntry(path), followLast);
  }

  /** As {@link #toFile}, for an open that may create, and so cannot end in a slash. */
  PinnedLocation toFileOrVacancy(String path, boolean followLast) throws IOException {
    creating = true;
    return settle(requireCreatable(toEntry(path)), followLast);
  }

  /** As {@link #toFile}, under the AT flags that such calls take. */
  public PinnedLocation toFile(String path, int flags) throws IOException {
    if (path.isEmpty() && (flags & Fcntl.AT_EMPTY_PATH) != 0) {
      return PinnedLocation.of(caller.longPaths, caller.pin(directory, 0));
    }
    return toFile(path, (flags & Fcntl.AT_SYMLINK_NOFOLLOW) == 0);
  }

  /** Takes ownership of {@code from}. */
  private PinnedLocation entry(Descriptor from, String path) throws IOException {
    int start = 0;
    int end = path.length();
    while (start < end && path.charAt(start) == '/') {
      start++;
    }
    while (end > start && path.charAt(end - 1) == '/') {
      end--;
    }
    int cut = Math.max(start, path.lastIndexOf('/', end - 1) + 1);
    String name = start == end ? "." : path.substring(cut, end);
    Descriptor parent = cut == start ? from : descend(from, path.substring(start, cut));
    return new PinnedLocation(
        caller.longPaths, behindMirror(parent), name, end < path.length(), null);
  }

  /** A change is made to the host's folder, never to its mirror. Takes ownership of the folder. */
  private Descriptor behindMirror(Descriptor folder) throws IOException {
    Mirrors mirrors = caller.commandState.mirrors();
    if (mirrors == null) {
      return folder;
    }
    try (folder) {
      Descriptor original = mirrors.originalOf(folder);
      caller.passedMirror |= original != null;
      return original != null ? original : new Descriptor(folder.release());
    }
  }

  /** Takes ownership of {@code from}. */
  private Descriptor descend(Descriptor from, String directories) throws IOException {
    try (from) {
      Descriptor end = pinWithoutLinks(from, directories);
      if (end != null) {
        return end;
      }
      List<String> names = new ArrayList<>(List.of(directories.split("/", -1)));
      names.removeIf(String::isEmpty);
      return descendInHalves(new Descriptor(from.release()), names);
    }
  }

  /** Finds the links among the names in fewer calls than a walk. Takes ownership of the start. */
  private Descriptor descendInHalves(Descriptor from, List<String> names) throws IOException {
    if (names.size() == 1) {
      try (PinnedLocation next =
          settle(new PinnedLocation(caller.longPaths, from, names.get(0), true, null), true)) {
        if (!next.existing().isDirectory()) {
          throw new ErrnoException("lookup", Errno.ENOTDIR);
        }
        return new Descriptor(next.file().release());
      }
    }
    int half = names.size() / 2;
    Descriptor middle = descend(from, String.join("/", names.subList(0, half)));
    return descend(middle, String.join("/", names.subList(half, names.size())));
  }

  /** Null if the way must be followed here: it has a link, or the caller's flags limit it. */
  private @Nullable Descriptor pinWithoutLinks(Descriptor from, String directories)
      throws ErrnoException {
    try {
      return resolve != 0
          ? null
          : FileCalls.pin(
              from.number(), OsText.encode(directories), O_DIRECTORY, RESOLVE_NO_SYMLINKS);
    } catch (ErrnoException e) {
      if (e.errno() == Errno.ELOOP) {
        return null;
      }
      throw e;
    }
  }

  /** Pins what is at the entry, following it if it is a link. Takes ownership of the entry. */
  private PinnedLocation settle(PinnedLocation entry, boolean followLast) throws IOException {
    PinnedLocation found = entry;
    boolean settled = false;
    try {
      found = entry.holding(pinEntry(entry));
      Stat stat = found.stat();
      if (stat != null
          && (resolve & RESOLVE_NO_XDEV) != 0
          && stat.device() != Stat.of(entry.parent().number()).device()) {
        throw new ErrnoException("lookup", Errno.EXDEV);
      }
      settled = stat == null || !stat.isLink() || !(followLast || entry.hasTrailingSlash());
      return settled ? found : follow(found);
    } finally {
      if (!settled) {
        found.close();
      }
    }
  }

  private @Nullable Descriptor pinEntry(PinnedLocation entry) throws ErrnoException {
    String name = entry.name();
    if (name.equals("..") && (resolve & SCOPED) != 0 && isStart(entry.parent())) {
      return root();
    }
    try {
      return FileCalls.pin(entry.parent().number(), OsText.encode(name), O_NOFOLLOW);
    } catch (ErrnoException e) {
      if (e.errno() == Errno.ENOENT) {
        return null;
      }
      throw e;
    }
  }

  private PinnedLocation follow(PinnedLocation link) throws IOException {
    if (++links > MAX_LINKS || (resolve & RESOLVE_NO_SYMLINKS) != 0) {
      throw new ErrnoException("lookup", Errno.ELOOP);
    }
    String where = link.path();
    throughProc |= where.startsWith("/proc/");
    if (PROCESS_FILE.matcher(where).matches()) {
      return jump(link, where);
    }
    String target =
        switch (where) {
          case "/proc/self" -> caller.ownId("NStgid");
          case "/proc/thread-self" -> caller.ownId("NStgid") + "/task/" + caller.ownId("NSpid");
          default -> OsText.decode(FileCalls.readLink(link.file().number(), new byte[0]));
        };
    Descriptor from = target.startsWith("/") ? root() : new Descriptor(link.parent().release());
    if (link.hasTrailingSlash()) {
      return settle(entry(from, target + "/"), true);
    }
    return settle(requireCreatable(entry(from, target)), true);
  }

  private PinnedLocation requireCreatable(PinnedLocation entry) throws ErrnoException {
    if (creating && entry.hasTrailingSlash() && !entry.isDots()) {
      try (entry) {
        FileCalls.requireAccess(entry.parent(), Fcntl.X_OK);
        throw new ErrnoException("open", Errno.EISDIR);
      }
    }
    return entry;
  }

  /** Follows a link such as /proc/PID/fd/1, which leads to a file and not to a name. */
  private PinnedLocation jump(PinnedLocation link, String where) throws ErrnoException {
    if ((resolve & (RESOLVE_NO_MAGICLINKS | RESOLVE_NO_XDEV | SCOPED)) != 0) {
      throw new ErrnoException(
          "lookup", (resolve & RESOLVE_NO_MAGICLINKS) != 0 ? Errno.ELOOP : Errno.EXDEV);
    }
    // Another process may have other mounts, where a judged path would mean another file.
    if (!isAboutOwnTree(caller, where)) {
      throw new ErrnoException("lookup", Errno.EACCES);
    }
    int flags = link.hasTrailingSlash() ? O_DIRECTORY : 0;
    return PinnedLocation.of(
        caller.longPaths, FileCalls.pin(link.parent().number(), OsText.encode(link.name()), flags));
  }

  private Descriptor root() throws ErrnoException {
    if ((resolve & RESOLVE_BENEATH) != 0) {
      throw new ErrnoException("lookup", Errno.EXDEV);
    }
    if ((resolve & RESOLVE_IN_ROOT) != 0) {
      return caller.pin(directory, O_DIRECTORY);
    }
    return Kernel.open(Syscall.FCNTL, caller.commandState.root(), Fcntl.F_DUPFD_CLOEXEC, 0);
  }

  private boolean isStart(Descriptor candidate) throws ErrnoException {
    try (Descriptor start = caller.pin(directory, O_DIRECTORY)) {
      return Stat.of(start.number()).identity().equals(Stat.of(candidate.number()).identity());
    }
  }
}
