package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.ChangeWatcher.Review;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies a command's file rules and watchers to a pinned location. */
public final class WriteCheck {
  private static final String DELETED = " (deleted)";

  /**
   * Two names made at once in one directory could each pass a rule about the other, such as HEAD
   * and refs. The kernel serialises them anyway.
   */
  private static final TreeLocks DIRECTORIES = new TreeLocks();

  private final TrappedCall caller;
  private final FileRules rules;

  public WriteCheck(TrappedCall caller) {
    this.caller = caller;
    this.rules = caller.commandState.files();
  }

  Zone zoneOf(PinnedLocation location) throws IOException {
    if (location.zone == null) {
      location.zone = findZone(location);
    }
    return location.zone;
  }

  private Zone findZone(PinnedLocation location) throws IOException {
    String path = location.path();
    Zone zone = rules.zoneOf(path);
    if (zone == Zone.OUTSIDE && path.startsWith(TempSpace.VAR_TMP)) {
      return caller.sessionState.temp.holds(path, location.device(), zone) ? Zone.TEMP : zone;
    }
    for (String root : TempFolders.ROOTS) {
      if (path.startsWith(root) && path.startsWith("/", root.length())) {
        return caller.sessionState.temp.holds(path, location.device(), zone) ? Zone.TEMP : zone;
      }
    }
    return zone;
  }

  /** Why the act is refused, or null. */
  @Nullable Denial objection(PinnedLocation location, Act act) throws IOException {
    String path = location.path();
    Stat stat = location.stat();
    if (stat != null && isNameless(location, stat)) {
      return null;
    }
    caller.scope.requireForChange(path);
    Denial denial =
        zoneOf(location) == Zone.TEMP
            ? rules.judgeTempWrite(path, act)
            : rules.judgeWrite(path, act);
    boolean hasOtherName =
        stat != null && !stat.isDirectory() && (stat.links() > 1 || path.endsWith(DELETED));
    if (denial == null && stat != null && hasOtherName) {
      return rules.judgeHardLinked(path, stat.device(), stat.inode());
    }
    return denial;
  }

  /** Refuses an act on a directory entry. What the file modes forbid anyway is no denial. */
  void requireEntry(PinnedLocation entry, Act act) throws IOException {
    Denial denial = objection(entry, act);
    if (denial != null) {
      FileCalls.requireAccess(entry.parent(), Fcntl.W_OK | Fcntl.X_OK);
      throw new SyscallDenied(denial);
    }
  }

  /** Refuses a rename or a link for what it brings along. See {@link FileRules#judgeArrival}. */
  void requireArrival(String source, PinnedLocation entry, boolean link) throws IOException {
    Denial denial = rules.judgeArrival(source, entry.path(), link);
    if (link && isWatched(zoneOf(entry))) {
      for (ChangeWatcher watcher : caller.commandState.callbacks().changes()) {
        denial = denial != null ? denial : watcher.refuseLink(entry.path(), source);
      }
    }
    if (denial != null) {
      throw new SyscallDenied(denial);
    }
  }

  /** Likewise, for a change of content. */
  void requireContent(PinnedLocation file) throws IOException {
    Denial denial = objection(file, Act.MODIFY);
    if (denial != null) {
      FileCalls.requireAccess(file.file(), Fcntl.W_OK);
      throw new SyscallDenied(denial);
    }
  }

  /** Likewise, for a change that only the file's owner may make. */
  void requireMetadata(PinnedLocation file) throws IOException {
    Denial denial = objection(file, Act.MODIFY);
    if (denial != null) {
      throw file.existing().owner() == Processes.userId()
          ? new SyscallDenied(denial)
          : new ErrnoException("owner", Errno.EPERM);
    }
  }

  /** Nothing passes into or out of a place that the floor spares, except by a judged copy. */
  void requireSameKindOfPlace(PinnedLocation from, PinnedLocation to) throws IOException {
    caller.scope.requireForChange(from.path());
    Zone one = zoneOf(from);
    Zone other = zoneOf(to);
    // Names are hidden in the workspace only, so a folder must not carry one out.
    if (one != other
        && !(isWatched(one) && isWatched(other) && rules.layout().hiddenNames().isEmpty())) {
      throw new ErrnoException("rename", Errno.EXDEV);
    }
  }

  /** Judges and makes a new entry, under the caller's umask. */
  public <T> T create(PinnedLocation entry, Act act, BrokerThreads.Creation<T> creation)
      throws IOException {
    int umask = caller.umask();
    String path = entry.path();
    // No path lies below this name, so it locks the one directory.
    String directory = Subtrees.parentOf(path) + "/.";
    try (TreeLocks.Claim unused = DIRECTORIES.lock(List.of(directory), true)) {
      requireEntry(entry, act);
      FileChange change =
          new FileChange(FileChange.Kind.CREATE, path, null, act == Act.MAKE_DIRECTORY);
      return perform(entry, change, () -> BrokerThreads.withUmask(umask, creation));
    }
  }

  /** Makes an allowed change to an existing file. */
  <T> T perform(PinnedLocation file, FileChange.Kind kind, BrokerThreads.Creation<T> action)
      throws IOException {
    return perform(
        file, new FileChange(kind, file.path(), null, file.existing().isDirectory()), action);
  }

  /** Makes an allowed change, with the watchers looking on. */
  <T> T perform(PinnedLocation target, FileChange change, BrokerThreads.Creation<T> action)
      throws IOException {
    caller.requirePending();
    Zone zone = zoneOf(target);
    Stat stat = target.stat();
    boolean watched = isWatched(zone) && (stat == null || !isNameless(target, stat));
    List<ChangeWatcher> watchers = watched ? caller.commandState.callbacks().changes() : List.of();
    for (ChangeWatcher watcher : watchers) {
      Review review = watcher.review(change);
      if (review instanceof Review.Refuse refuse) {
        throw new SyscallDenied(refuse.denial());
      }
      if (review instanceof Review.Wait wait) {
        throw new AwaitingAnswer(wait.until());
      }
    }
    watchers.forEach(watcher -> watcher.before(change));
    T result = action.run();
    watchers.forEach(watcher -> watcher.after(change));
    if (zone == Zone.TEMP) {
      caller.sessionState.temp.appeared(change.path());
    }
    return result;
  }

  /** The git gate's stand-in for a refused change, if it wants one. */
  LaunchCallbacks.@Nullable Decoy decoy(PinnedLocation location) throws IOException {
    LaunchCallbacks.GateEndpoint gate = caller.commandState.callbacks().gate();
    return gate == null ? null : gate.decoy(location.path());
  }

  /** A pipe, a socket or a file with no name left, which is nobody's but its holder's. */
  private static boolean isNameless(PinnedLocation location, Stat stat) throws IOException {
    String path = location.path();
    return location.isThroughDescriptor()
        && ((stat.links() == 0 && path.endsWith(DELETED))
            || path.startsWith("pipe:")
            || path.startsWith("socket:"));
  }

  private static boolean isWatched(Zone zone) {
    return zone == Zone.WORKSPACE || zone == Zone.GRANTED;
  }
}
