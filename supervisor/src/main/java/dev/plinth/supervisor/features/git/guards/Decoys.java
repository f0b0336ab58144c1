package dev.plinth.supervisor.features.git.guards;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.git.context.GitCall;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Two cases in which a refused change to the floor appears to succeed, so that an ordinary tool can
 * finish. The floor is never opened to the command, and a difference is reported when it ends.
 *
 * <p>A hook manager that finds itself installed writes the same files again. And {@code rm -r}
 * takes a repository apart file by file, while one that Plinth made may only be removed whole. The
 * settings that such a repository tracks go with it.
 */
public final class Decoys {
  private static final int MAX_REWRITTEN = 64;

  private final GitCall call;
  private final PinnedDirectories pins;
  private final Set<Path> hookDirectories = ConcurrentHashMap.newKeySet();

  /** What each hook file would hold now. Empty if it would be gone. */
  private final Map<Path, Optional<Descriptor>> rewritten = new HashMap<>();

  /** The git directories that are being removed, each with whether its HEAD is gone yet. */
  private final Map<Path, Boolean> dismantled = new HashMap<>();

  /** The working trees whose git directory this call has removed. */
  private final Set<Path> removedTrees = new HashSet<>();

  public Decoys(GitCall call, PinnedDirectories pins, Additions additions) {
    this.call = call;
    this.pins = pins;

    additions.onEnded.add(this::reportDifferences);
    additions.onTreeGone.add(this::reportDifferences);
  }

  public void expectReinstall(Path hookDirectory) {
    hookDirectories.add(hookDirectory);
  }

  public synchronized LaunchCallbacks.@Nullable Decoy at(Path path) {
    if (hookDirectories.stream().anyMatch(path::startsWith)
        && Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
        && rewritten.size() < MAX_REWRITTEN) {
      return new Rewrite(path);
    }
    Path data = path;
    while (data != null && !data.endsWith(".git")) {
      data = data.getParent();
    }
    if (data == null) {
      return isTrackedSetting(path) ? new SettingRemoval(path) : null;
    }
    return dismantled.containsKey(data) || isRemovable(data) ? new Removal(data, path) : null;
  }

  /** The innermost working tree around the path that may be removed whole and holds no agent. */
  public synchronized @Nullable Path removableTreeOf(Path path) {
    for (Path tree = path.getParent();
        tree != null && TrackedSettings.holdsNoAgent(call.admitted(), tree);
        tree = tree.getParent()) {
      if (removedTrees.contains(tree)
          || (isRemovable(tree.resolve(".git")) && TrackedSettings.isOwn(call.admitted(), tree))) {
        return tree;
      }
    }
    return null;
  }

  synchronized boolean wasRemoved(Path tree) {
    return removedTrees.contains(tree);
  }

  /** Something else has been moved to this path. */
  synchronized void forgetTreesIn(Path path) {
    removedTrees.removeIf(tree -> tree.startsWith(path));
  }

  /** Whether it is a setting in such a tree, and nobody's work. */
  private boolean isTrackedSetting(Path path) {
    Path tree = removableTreeOf(path);
    if (tree == null || !call.admitted().files().isNestedSetting(OsText.of(path), tree)) {
      return false;
    }
    return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
        ? TrackedSettings.isEmpty(path)
        : call.lossCheck().workIn(path).isEmpty();
  }

  private boolean isRemovable(Path data) {
    Path root = data.resolveSibling("");
    Repository repository = Files.exists(data) ? Repository.enclosing(root) : null;
    if (call.admitted().readOnly()
        || repository == null
        || !repository.root().equals(root)
        || call.admitted().workspace().startsWith(root)
        || !call.paths().isWritable(root.resolve("file"))) {
      return false;
    }
    try {
      return OwnershipRecord.in(repository).wholeRepository()
          && repository.gitDirectory().equals(repository.commonDirectory());
    } catch (PlinthException e) {
      return false;
    }
  }

  private synchronized void reportDifferences() {
    rewritten.forEach(
        (path, content) -> {
          if (content.isEmpty() || !holdsSame(content.get(), path)) {
            deny(
                path,
                "git's hooks are on the floor, so this one was left as it was",
                "The person can run the install in their own terminal.");
          }
        });
    dismantled
        .keySet()
        .forEach(
            data ->
                deny(
                    data,
                    "a repository that Plinth made can only be removed whole, so it was left as it was",
                    "Use git to change it, or remove all of it with rm -rf."));
    rewritten.clear();
    dismantled.clear();
  }

  private void deny(Path path, String reason, String remedy) {
    call.channel()
        .deny(new Denial(Denial.Kind.WRITE, OsText.of(path), "floor.vcs", reason, remedy));
  }

  private static boolean holdsSame(Descriptor content, Path file) {
    try (content) {

      return Arrays.equals(
          content.input().readNBytes((int) Files.size(file) + 1), Files.readAllBytes(file));
    } catch (IOException e) {
      return false;
    }
  }

  private final class Rewrite implements LaunchCallbacks.Decoy {
    private final Path path;

    Rewrite(Path path) {
      this.path = path;
    }

    @Override
    public void opened(int descriptor) {
      become(Optional.of(new Descriptor(descriptor)));
    }

    @Override
    public void removed() {
      become(Optional.empty());
    }

    private void become(Optional<Descriptor> content) {
      synchronized (Decoys.this) {
        rewritten.getOrDefault(path, Optional.empty()).ifPresent(Descriptor::close);
        rewritten.put(path, content);
      }
    }
  }

  private final class SettingRemoval implements LaunchCallbacks.Decoy {
    private final Path path;

    SettingRemoval(Path path) {
      this.path = path;
    }

    @Override
    public boolean opens() {
      return false;
    }

    @Override
    public void opened(int descriptor) {
      new Descriptor(descriptor).close();
    }

    @Override
    public void removed() {
      // Once no folder above it can be swapped, it must still be what was judged.
      Runnable release = pins.hold(path.resolveSibling(""));
      try {
        if (isTrackedSetting(path)) {
          Files.deleteIfExists(path);
        }
      } catch (IOException e) {
        call.channel().hint("could not remove " + OsText.of(path) + ".");
      } finally {
        release.run();
      }
    }
  }

  private final class Removal implements LaunchCallbacks.Decoy {
    private final Path data;
    private final Path path;

    Removal(Path data, Path path) {
      this.data = data;
      this.path = path;
    }

    @Override
    public boolean opens() {
      return false;
    }

    @Override
    public void opened(int descriptor) {
      new Descriptor(descriptor).close();
    }

    @Override
    public void removed() {
      synchronized (Decoys.this) {
        boolean headless =
            dismantled.merge(data, path.equals(data.resolve("HEAD")), Boolean::logicalOr);
        if (path.equals(data) && (headless || Files.isRegularFile(data))) {
          removeWhole();
        }
      }
    }

    private void removeWhole() {
      Path tree = data.resolveSibling("");
      Runnable release = pins.hold(tree);
      try {
        // Another repository may have been moved here since the first file was judged.
        if (!isRemovable(data)) {
          return;
        }
        dismantled.remove(data);
        if (TrackedSettings.isOwn(call.admitted(), tree)) {
          removedTrees.add(tree);
        }
        if (!FileTrees.remove(data)) {
          call.channel().hint("could not remove all of " + OsText.of(data) + ".");
        }
      } finally {
        release.run();
      }
    }
  }
}
