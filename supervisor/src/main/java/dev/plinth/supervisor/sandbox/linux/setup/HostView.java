package dev.plinth.supervisor.sandbox.linux.setup;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.broker.Mirrors;
import dev.plinth.supervisor.sandbox.broker.ProtectedReads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The mirrors of every folder where something protected is or may come to be. A session builds them
 * once and keeps them up to date, and each command moves its copy over the host's folders. No read
 * is then checked or trapped.
 */
public final class HostView implements Mirrors {
  private static final AtomicInteger NAMES = new AtomicInteger();

  final ProtectedReads reads;
  private final SessionSetup setup;
  private final List<MirrorTree> trees = new CopyOnWriteArrayList<>();
  private final Set<String> changed = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final Set<Object> users =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
  private final Set<String> kept = new HashSet<>();
  private volatile boolean mirrorsRepository;
  private boolean closed;
  private boolean outdated;

  HostView(SessionSetup setup, ProtectedReads reads) {
    this.setup = setup;
    this.reads = reads;
  }

  /** After a failure, the view must be removed. */
  synchronized void build(Namespaces namespaces, FileRules rules, boolean readOnly)
      throws IOException {
    MirrorTree.Source source =
        new MirrorTree.Source(setup.keeper(), reads, rules, kept, readOnly, this::noteChange);
    for (String top : outermostFolders(namespaces)) {
      MirrorTree tree =
          new MirrorTree(
              top, Namespaces.HOST_MOUNTS + "/mirror-" + NAMES.incrementAndGet(), source);
      trees.add(tree);
      tree.build();
    }
    mirrorsRepository =
        trees.stream()
            .flatMap(tree -> tree.folders().stream())
            .anyMatch(folder -> Files.exists(OsText.path(folder + "/.git")));
    for (Path up = setup.site().workspace(); up != null; up = up.getParent()) {
      String folder = OsText.of(up);
      if (Files.exists(up.resolve(".git"), LinkOption.NOFOLLOW_LINKS)) {
        // Not every tool can be told to look for it beyond a change of filesystem.
        if (trees.stream().anyMatch(tree -> tree.folders().contains(folder))) {
          throw new UnmirrorableException(
              "mirror " + folder + ", which holds the workspace's repository");
        }
        break;
      }
    }
  }

  /** Whether the view keeps the path from commands, so that no mount must cover it. */
  public boolean protects(String path) {
    for (MirrorTree tree : trees) {
      if (Subtrees.contains(tree.top, path)) {
        return reads.isHidden(path) || reads.isFiltered(path);
      }
    }
    return false;
  }

  /** Counts a user in, unless it needs a newer view. */
  synchronized boolean acquire(Object user, FileRules rules) {
    kept.addAll(setup.kept(rules.layout()));
    refresh();
    if (trees.stream().anyMatch(MirrorTree::holdsMovedFolders)) {
      return false;
    }
    // The new command may see what those that are running must not.
    if (!isIdle() && trees.stream().anyMatch(MirrorTree::withholdsDrafts)) {
      return false;
    }
    try {
      for (MirrorTree tree : trees) {
        tree.showDrafts();
      }
    } catch (IOException e) {
      outdated = true;
    }
    if (!outdated) {
      users.add(user);
    }
    return !outdated;
  }

  public void release(Object user) {
    users.remove(user);
  }

  boolean isIdle() {
    return users.isEmpty();
  }

  /** Each entry of a mirror is a filesystem of its own, where git would stop its search. */
  public Command adjust(Command command) {
    if (!mirrorsRepository) {
      return command;
    }
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    environment.put("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1");
    return new Command(
        command.argv(), environment, command.directory(), command.umask(), command.stdio());
  }

  /** Adds the steps for a command that has its own mount namespace. */
  public void show(Mounts mounts) {
    trees.forEach(tree -> mounts.moveAsFollower(tree.location, tree.top));
  }

  @Override
  public @Nullable Descriptor originalOf(Descriptor folder) throws IOException {
    long device = Stat.of(folder.number()).device();
    for (MirrorTree tree : trees) {
      if (tree.holds(device)) {
        // A stub stands for a hidden folder, which is as closed to the broker.
        FileCalls.requireAccess(folder, X_OK);
        return pinOnHost(folder);
      }
    }
    return null;
  }

  @Override
  public Descriptor onHostMount(Descriptor file) throws IOException {
    try (Descriptor same = pinOnHost(file)) {
      if (Stat.of(same.number()).identity().equals(Stat.of(file.number()).identity())) {
        return new Descriptor(same.release());
      }
    } catch (ErrnoException nameless) {
      // Then it stays on the mount where it is.
    }
    throw new ErrnoException("lookup", Errno.EXDEV);
  }

  @Override
  public synchronized void refresh() {
    if (closed) {
      return;
    }
    try {
      FolderWatcher.shared().deliver();
    } catch (ErrnoException e) {
      fail(e);
    }
    for (String path : changed.isEmpty() ? List.<String>of() : List.copyOf(changed)) {
      changed.remove(path);
      for (MirrorTree tree : trees) {
        // The folder itself is gone, and whatever takes its place is not watched.
        outdated |= path.equals(tree.top + "/");
        try {
          tree.update(path);
        } catch (IOException e) {
          fail(e);
        }
      }
    }
  }

  /** Takes an idle view out of a session that goes on. */
  void remove() throws IOException {
    close();
    SyscallBatch script = new SyscallBatch();
    trees.forEach(tree -> new Mounts(script).unmountIfPresent(tree.location));
    setup.keeper().run(script).close();
  }

  synchronized void close() {
    closed = true;
    trees.forEach(MirrorTree::close);
  }

  /** The commands that are running go on without the change, and the next gets a new view. */
  private void fail(IOException cause) {
    if (!outdated) {
      LoggerFactory.getLogger(HostView.class).info("a change to the host is not shown", cause);
    }
    outdated = true;
  }

  private void noteChange(String path) {
    changed.add(path);
    if (!scheduled.getAndSet(true)) {
      Background.run(
          () -> {
            scheduled.set(false);
            refresh();
          });
    }
  }

  private Descriptor pinOnHost(Descriptor file) throws ErrnoException {
    return FileCalls.pin(
        setup.root().number(),
        Proc.nameOf(file),
        O_NOFOLLOW,
        RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
  }

  /** Of the nearest folder that exists above each path, those that are not inside another. */
  private List<String> outermostFolders(Namespaces namespaces) {
    Map<String, Boolean> exists = new HashMap<>();
    List<String> tops = new ArrayList<>();
    for (String parent : reads.parents()) {
      String folder = parent;
      while (!Subtrees.anyContains(tops, folder)
          && !ProtectedReads.SYSTEM_FOLDERS.contains(folder)
          && namespaces.isVisible(folder)) {
        if (exists.computeIfAbsent(folder, each -> Files.isDirectory(OsText.path(each)))) {
          String found = folder;
          tops.removeIf(top -> Subtrees.contains(found, top));
          tops.add(found);
        } else {
          folder = Subtrees.parentOf(folder);
        }
      }
    }
    return tops;
  }
}
