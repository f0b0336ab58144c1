package dev.plinth.supervisor.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.files.Act;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.Zone;
import dev.plinth.supervisor.containment.ChangeWatcher;
import dev.plinth.supervisor.containment.ChangeWatcher.Review;
import dev.plinth.supervisor.containment.FileChange;
import dev.plinth.supervisor.containment.Oversight;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a command's file rules and watchers to a pinned location. */
final class Judge {
  private static final String DELETED = " (deleted)";

  /**
   * Two names made at once in one directory could each pass a rule about the other, such as HEAD
   * and refs. The kernel serialises them anyway.
   */
  private static final Object[] DIRECTORY_LOCKS = Stream.generate(Object::new).limit(64).toArray();

  private final Caller caller;
  private final FileRules rules;

  Judge(Caller caller) {
    this.caller = caller;
    this.rules = caller.ward.files();
  }

  Zone zoneOf(Location location) throws IOException {
    if (location.zone == null) {
      location.zone = findZone(location);
    }
    return location.zone;
  }

  private Zone findZone(Location location) throws IOException {
    String path = location.path();
    Zone zone = rules.zoneOf(path);
    for (String root : TempSpace.ROOTS) {
      if (path.startsWith(root) && path.startsWith("/", root.length())) {
        return caller.commons.temp.holds(path, location.device(), zone) ? Zone.TEMP : zone;
      }
    }
    return zone;
  }

  /** Why the act is refused, or null. */
  @Nullable Denial objection(Location location, Act act) throws IOException {
    String path = location.path();
    Stat stat = location.stat();
    if (stat != null && isNameless(location, stat)) {
      return null;
    }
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
  void requireEntry(Location entry, Act act) throws IOException {
    Denial denial = objection(entry, act);
    if (denial != null) {
      FileCalls.requireAccess(entry.parent(), Fcntl.W_OK | Fcntl.X_OK);
      throw new Refusal(denial);
    }
  }

  /** Refuses a rename or a link for what it brings along. See {@link FileRules#judgeArrival}. */
  void requireArrival(String source, Location entry, boolean link) throws IOException {
    Denial denial =
        zoneOf(entry) == Zone.TEMP ? null : rules.judgeArrival(source, entry.path(), link);
    if (denial != null) {
      throw new Refusal(denial);
    }
  }

  /** Likewise, for a change of content. */
  void requireContent(Location file) throws IOException {
    Denial denial = objection(file, Act.MODIFY);
    if (denial != null) {
      FileCalls.requireAccess(file.file(), Fcntl.W_OK);
      throw new Refusal(denial);
    }
  }

  /** Likewise, for a change that only the file's owner may make. */
  void requireMetadata(Location file) throws IOException {
    Denial denial = objection(file, Act.MODIFY);
    if (denial != null) {
      throw file.existing().owner() == Processes.userId()
          ? new Refusal(denial)
          : new ErrnoException("owner", Errno.EPERM);
    }
  }

  /** Nothing passes into or out of a place that the floor spares, except by a judged copy. */
  void requireSameKindOfPlace(Location from, Location to) throws IOException {
    Zone one = zoneOf(from);
    Zone other = zoneOf(to);
    // Names are hidden in the workspace only, so a folder must not carry one out.
    if (one != other
        && !(isWatched(one) && isWatched(other) && rules.layout().hiddenNames().isEmpty())) {
      throw new ErrnoException("rename", Errno.EXDEV);
    }
  }

  /** Judges and makes a new entry, under the caller's umask. */
  <T> T create(Location entry, Act act, BrokerThreads.Creation<T> creation) throws IOException {
    int umask = caller.umask();
    String path = entry.path();
    int directory = path.substring(0, path.lastIndexOf('/')).hashCode();
    synchronized (DIRECTORY_LOCKS[Math.floorMod(directory, DIRECTORY_LOCKS.length)]) {
      requireEntry(entry, act);
      FileChange change =
          new FileChange(FileChange.Kind.CREATE, path, null, act == Act.MAKE_DIRECTORY);
      return perform(entry, change, () -> BrokerThreads.withUmask(umask, creation));
    }
  }

  /** Makes an allowed change to an existing file. */
  <T> T perform(Location file, FileChange.Kind kind, BrokerThreads.Creation<T> action)
      throws IOException {
    return perform(
        file, new FileChange(kind, file.path(), null, file.existing().isDirectory()), action);
  }

  /** Makes an allowed change, with the watchers looking on. */
  <T> T perform(Location target, FileChange change, BrokerThreads.Creation<T> action)
      throws IOException {
    caller.requirePending();
    Zone zone = zoneOf(target);
    Stat stat = target.stat();
    boolean watched = isWatched(zone) && (stat == null || !isNameless(target, stat));
    List<ChangeWatcher> watchers = watched ? caller.ward.oversight().changes() : List.of();
    for (ChangeWatcher watcher : watchers) {
      Review review = watcher.review(change);
      if (review instanceof Review.Refuse refuse) {
        throw new Refusal(refuse.denial());
      }
      if (review instanceof Review.Wait wait) {
        throw new Postponement(wait.until());
      }
    }
    watchers.forEach(watcher -> watcher.before(change));
    T result = action.run();
    watchers.forEach(watcher -> watcher.after(change));
    if (zone == Zone.TEMP) {
      caller.commons.temp.appeared(change.path());
    }
    return result;
  }

  /** The git gate's stand-in for a refused change, if it wants one. */
  Oversight.@Nullable Decoy decoy(Location location) throws IOException {
    Oversight.GateDoor gate = caller.ward.oversight().gate();
    return gate == null ? null : gate.decoy(location.path());
  }

  /** A pipe, a socket or a file with no name left, which is nobody's but its holder's. */
  private static boolean isNameless(Location location, Stat stat) throws IOException {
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
