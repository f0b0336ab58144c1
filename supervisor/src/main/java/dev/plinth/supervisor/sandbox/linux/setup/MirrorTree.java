package dev.plinth.supervisor.sandbox.linux.setup;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.sandbox.broker.ProtectedReads;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tmpfs that mirrors one host folder, such as home, and the folders in it that lead to something
 * protected. A hidden entry is a closed stub, a filtered one is a copy, and every other is a mount
 * of the host's. So nothing that the host saves shows before it has been judged here.
 *
 * <p>The keeper makes the entries. The supervisor renames and removes them, which the kernel allows
 * for a mount point only from another mount namespace.
 */
final class MirrorTree {
  /** Each entry but a hidden one may be a mount, and every command's start copies them all. */
  private static final int MAX_ENTRIES = 2000;

  /** Hidden entries' stubs are no mounts, but must all fit in one script. */
  private static final int MAX_HIDDEN = 30_000;

  private static final String UNFINISHED = ".plinth-unfinished";
  private static final String MOVED = ".plinth-moved-";

  /** A folder that the host has moved away, as it was, and the path that it came from. */
  private record Moved(String origin, Stat.Identity identity) {}

  /**
   * What the trees of one view share.
   *
   * @param kept the trees that the view's commands work in
   */
  record Source(
      Keeper keeper,
      ProtectedReads reads,
      FileRules rules,
      Set<String> kept,
      boolean readOnly,
      Consumer<String> changed) {}

  final String top;
  final String location;
  private final Source source;
  private final Map<String, Runnable> watches = new HashMap<>();
  private final Map<String, byte[]> copies = new HashMap<>();
  private final Set<String> withheld = new HashSet<>();
  private final Set<String> entries = new HashSet<>();
  private final Set<String> stubs = new HashSet<>();
  private final Map<String, Moved> moved = new HashMap<>();
  private @Nullable Descriptor root;
  private volatile long device = -1;

  /** The location is a free path in the session's own namespace. */
  MirrorTree(String top, String location, Source source) {
    this.top = top;
    this.location = location;
    this.source = source;
  }

  void build() throws IOException {
    SyscallBatch script = newScript();
    Mounts mounts = new Mounts(script);
    mounts.directory(location, 0700);
    int mode = modeOf(Stat.cached(AT_FDCWD, bytes(top)));
    mounts.fresh("tmpfs", location, Mounts.MS_NOSUID_NODEV, "mode=" + Integer.toOctalString(mode));
    mounts.share(location);
    script.keep(
        "open a mirror of " + top, Syscall.OPENAT, AT_FDCWD, bytes(location), O_PATH | O_CLOEXEC);
    fill(mounts, top, location, false);
    try (Message reply = source.keeper().run(script)) {
      root = reply.takeDescriptor();
    }
    device = Stat.of(root().number()).device();
  }

  boolean holds(long otherDevice) {
    return device == otherDevice;
  }

  Set<String> folders() {
    return watches.keySet();
  }

  /** Brings one entry up to date, or all of a folder if the path ends in a slash. */
  void update(String changed) throws IOException {
    String folder = Subtrees.parentOf(changed);
    if (!watches.containsKey(folder) || moved.containsKey(changed)) {
      return;
    }
    if (changed.endsWith("/")) {
      updateAll(folder);
      return;
    }
    // Looked at once, so that what is shown is what was judged.
    Stat host = hostAt(changed);
    if (host == null) {
      withheld.remove(changed);
    } else if (withheld.contains(changed) || (isDraft(changed, host) && shownAt(changed) == null)) {
      withheld.add(changed);
      return;
    }
    updateEntry(changed, host);
  }

  boolean holdsMovedFolders() {
    return !moved.isEmpty();
  }

  boolean withholdsDrafts() {
    return !withheld.isEmpty();
  }

  /** For a command that starts now, and whose rules have seen the drafts that are still there. */
  void showDrafts() throws IOException {
    for (String path : List.copyOf(withheld)) {
      if (watches.containsKey(Subtrees.parentOf(path))) {
        updateEntry(path, hostAt(path));
      }
      withheld.remove(path);
    }
  }

  void close() {
    forget(top);
    if (root != null) {
      root.close();
    }
  }

  private boolean isDraft(String path, Stat stat) {
    ProtectedReads reads = source.reads();
    return !reads.isOnTheWay(path)
        && !reads.isFiltered(path)
        && !reads.isHidden(path)
        && (reads.isDraft(path) || reads.mayBeDraft(path, stat))
        && !Subtrees.anyContains(source.kept(), path);
  }

  private boolean holdsKept(String path) {
    return source.kept().stream().anyMatch(tree -> Subtrees.contains(path, tree));
  }

  /** Takes a folder's old mount back if the host has returned the folder to this path. */
  private boolean moveBack(String path, Stat host) throws IOException {
    Moved returned = new Moved(path, host.identity());
    for (String aside : moved.keySet()) {
      if (returned.equals(moved.get(aside))) {
        remove(path);
        rename(aside, path);
        moved.remove(aside);
        return true;
      }
    }
    return false;
  }

  private void rename(String from, String to) throws ErrnoException {
    Kernel.call(Syscall.RENAMEAT2, root(), inside(from), root(), inside(to), 0);
  }

  private void updateAll(String folder) throws IOException {
    Set<String> names = new HashSet<>(namesIn(throughProc(folder)));
    Stat stat = hostAt(folder);
    if (stat != null && stat.isDirectory()) {
      watch(folder);
      names.addAll(namesIn(folder));
    }
    for (String name : names) {
      update(folder + "/" + name);
    }
  }

  private void updateEntry(String path, @Nullable Stat host) throws IOException {
    Stat shown = shownAt(path);
    if (shown != null
        && watches.containsKey(path)
        && (host == null ? holdsKept(path) : host.isDirectory())) {
      updateAll(path);
      return;
    }
    if (host == null) {
      remove(path);
      return;
    }
    if (shown != null
        && (shown.identity().equals(host.identity())
            || isCopiedAsItIs(path)
            || (source.reads().isHidden(path) && isStubFor(host, shown)))) {
      return;
    }
    if (moveBack(path, host)) {
      return;
    }
    // Made under another name, so that a reader finds the old entry or the new one.
    String unfinished = Subtrees.parentOf(path) + "/" + UNFINISHED;
    remove(unfinished);
    if (shown != null && (shown.isDirectory() || host.isDirectory())) {
      remove(path);
    }
    SyscallBatch script = newScript();
    try {
      place(new Mounts(script), path, host, location + unfinished.substring(top.length()), true);
      source.keeper().run(script).close();
      rename(unfinished, path);
    } catch (IOException e) {
      forget(path);
      throw e;
    }
  }

  private void fill(Mounts mounts, String folder, String at, boolean late) throws IOException {
    watch(folder);
    for (String name : namesIn(folder)) {
      String path = folder + "/" + name;
      Stat stat = hostAt(path);
      if (late && stat != null && isDraft(path, stat)) {
        withheld.add(path);
      } else if (stat != null) {
        place(mounts, path, stat, at + "/" + name, late);
      }
    }
  }

  private void place(Mounts mounts, String path, Stat stat, String at, boolean late)
      throws IOException {
    ProtectedReads reads = source.reads();
    copies.remove(path);
    if (reads.isHidden(path)
        ? stubs.add(path) && stubs.size() > MAX_HIDDEN
        : entries.add(path) && entries.size() > MAX_ENTRIES) {
      throw new UnmirrorableException("mirror all the entries in " + top);
    }
    if (reads.isHidden(path)) {
      stub(mounts, at, stat);
    } else if (stat.isLink()) {
      mounts.link(at, OsText.decode(FileCalls.readLink(AT_FDCWD, bytes(path))));
    } else if (reads.isFiltered(path) && stat.type() == Stat.S_IFREG) {
      copy(mounts, path, stat, at);
    } else if (stat.isDirectory() && reads.isOnTheWay(path)) {
      if (canList(path)) {
        mounts.directory(at, modeOf(stat));
        fill(mounts, path, at, late);
      } else {
        stub(mounts, at, stat);
      }
    } else {
      stub(mounts, at, stat);
      // The lists name only what there was of a hidden folder that has an exception in it.
      if (!late || reads.isAroundKept(path) || source.rules().judgeRead(path) == null) {
        mounts.bindIfPresent(path, at, source.readOnly());
      }
    }
  }

  private void copy(Mounts mounts, String path, Stat stat, String at) {
    byte[] content = contentOf(path);
    if (content == null) {
      stub(mounts, at, stat);
    } else {
      mounts.fileWith(at, stat.mode() & 0777, content);
      copies.put(path, content);
    }
  }

  private boolean isStubFor(Stat host, Stat shown) {
    return holds(shown.device())
        && (shown.mode() & 0777) == 0
        && shown.isDirectory() == host.isDirectory();
  }

  private boolean isCopiedAsItIs(String path) {
    return copies.containsKey(path) && Arrays.equals(copies.get(path), contentOf(path));
  }

  /** Null if the file is no longer there, or commands could not read it. */
  private byte @Nullable [] contentOf(String path) {
    try (Descriptor file = FileCalls.pin(AT_FDCWD, bytes(path), 0, RESOLVE_NO_SYMLINKS)) {
      Stat stat = Stat.of(file.number());
      return stat.type() == Stat.S_IFREG && !isOthersOnly(stat)
          ? source.reads().contentOf(path, file)
          : null;
    } catch (IOException unreadable) {
      return null;
    }
  }

  /** False if the folder is closed altogether. One that can be entered only has no mirror. */
  private static boolean canList(String folder) throws IOException {
    Stat stat = hostAt(folder);
    if (stat == null || isOthersOnly(stat) || !Files.isExecutable(OsText.path(folder))) {
      return false;
    }
    if (!Files.isReadable(OsText.path(folder))) {
      throw new UnmirrorableException("list " + folder);
    }
    return true;
  }

  /** Root's supervisor could open it, and root's commands could not. */
  private static boolean isOthersOnly(Stat stat) {
    return stat.owner() != Processes.userId() && (stat.mode() & 077) == 0;
  }

  private static void stub(Mounts mounts, String at, Stat stat) {
    if (stat.isDirectory()) {
      mounts.directory(at, 0);
    } else {
      mounts.file(at, 0);
    }
  }

  /** Takes the mounts along, in every command's namespace too. */
  private void remove(String path) throws IOException {
    Stat shown = shownAt(path);
    forget(path);
    if (shown == null) {
      return;
    }
    if (shown.isDirectory() && !holds(shown.device()) && holdsKept(path) && shown.links() > 0) {
      // Unmounted, it would cut a command off from its directory, and give its files false names.
      String aside = Subtrees.parentOf(path) + "/" + MOVED + shown.inode();
      rename(path, aside);
      moved.put(aside, new Moved(path, shown.identity()));
      return;
    }
    if (shown.isDirectory() && holds(shown.device()) && (shown.mode() & 0700) != 0) {
      for (String name : namesIn(throughProc(path))) {
        remove(path + "/" + name);
      }
    }
    Kernel.call(Syscall.UNLINKAT, root(), inside(path), shown.isDirectory() ? AT_REMOVEDIR : 0);
  }

  private void watch(String folder) throws ErrnoException {
    Runnable old =
        watches.put(
            folder,
            FolderWatcher.shared()
                .watch(folder, name -> source.changed().accept(folder + "/" + name)));
    if (old != null) {
      old.run();
    }
  }

  private void forget(String tree) {
    entries.remove(tree);
    stubs.remove(tree);
    copies.keySet().removeIf(path -> Subtrees.contains(tree, path));
    for (String folder : List.copyOf(watches.keySet())) {
      if (Subtrees.contains(tree, folder)) {
        Objects.requireNonNull(watches.remove(folder)).run();
      }
    }
  }

  /** What cannot be looked at, such as a dead network mount, is left out. */
  private static @Nullable Stat hostAt(String path) {
    try {
      return Stat.cached(AT_FDCWD, bytes(path));
    } catch (ErrnoException unreachable) {
      return null;
    }
  }

  private @Nullable Stat shownAt(String path) throws ErrnoException {
    return Stat.cached(root().number(), inside(path));
  }

  private static List<String> namesIn(String folder) throws IOException {
    try (Stream<Path> listed = Files.list(OsText.path(folder))) {
      List<String> names = new ArrayList<>();
      listed.forEach(entry -> names.add(OsText.of(entry.getFileName())));
      return names;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private String throughProc(String path) {
    return "/proc/self/fd/" + root().number() + path.substring(top.length());
  }

  private byte[] inside(String path) {
    return bytes(path.substring(top.length() + 1));
  }

  private Descriptor root() {
    return Objects.requireNonNull(root);
  }

  private static int modeOf(@Nullable Stat folder) {
    return (folder == null ? 0 : folder.mode() & 01777) | 0700;
  }

  private static SyscallBatch newScript() {
    SyscallBatch script = new SyscallBatch();
    script.tryTo(Syscall.UMASK, 0);
    return script;
  }

  private static byte[] bytes(String text) {
    return OsText.encode(text);
  }
}
