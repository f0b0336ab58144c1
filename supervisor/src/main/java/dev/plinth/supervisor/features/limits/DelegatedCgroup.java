package dev.plinth.supervisor.features.limits;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Finds where this user may make cgroups without changing any that exists. */
final class DelegatedCgroup {
  static final Optional<Path> HERE =
      find(
          Path.of("/sys/fs/cgroup"),
          KernelFiles.text(Path.of("/proc/self/cgroup")),
          System.getProperty("user.name"));

  private DelegatedCgroup() {}

  /**
   * The parent of the supervisor's cgroup, if it belongs to the user and hands controllers down. A
   * cgroup that holds processes cannot have limited children, so calls become its siblings.
   *
   * @param membership the text of /proc/self/cgroup
   */
  static Optional<Path> find(Path hierarchy, String membership, String user) {
    return membership
        .lines()
        .filter(line -> line.startsWith("0::/") && line.length() > "0::/".length())
        .map(line -> hierarchy.resolve(line.substring("0::/".length())))
        // A sibling would slip out from under a limit that someone put on the supervisor.
        .filter(own -> KernelFiles.text(own.resolve("memory.max")).strip().equals("max"))
        .map(Path::getParent)
        .filter(parent -> handsDown(parent) && isDelegated(parent, user))
        .findFirst();
  }

  private static boolean handsDown(Path parent) {
    String controllers = KernelFiles.text(parent.resolve("cgroup.subtree_control")).strip();
    return List.of(controllers.split(" ", -1)).containsAll(List.of("memory", "pids"));
  }

  /** Root owns every cgroup, so ownership says nothing about what it was given. */
  private static boolean isDelegated(Path parent, String user) {
    try {
      return !user.equals("root")
          && Files.getOwner(parent.resolve("cgroup.procs")).getName().equals(user);
    } catch (IOException e) {
      return false;
    }
  }
}
