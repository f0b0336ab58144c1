package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Landlock;
import dev.plinth.profiles.Guarantee;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What each tier gives, and what it does not, on a given kernel. */
final class TierLimits {
  private TierLimits() {}

  static Guarantees guarantees(Tier tier, KernelFeatures features, List<String> obstacles) {
    if (tier == Tier.NONE) {
      List<String> limits =
          List.of(
              "Commands run uncontained, with your own rights over files, secrets and the network.",
              "The floor holds only for writes that are visible in a command's text.",
              "There is no undo, git gate or proxy.");
      return new Guarantees(tier.label(), false, Set.of(), limits, List.copyOf(obstacles));
    }
    List<String> limits = new ArrayList<>();
    boolean landlockCoversSockets = features.landlockAbi() >= Landlock.ABI_RESOLVE_UNIX;
    Set<Guarantee> given = EnumSet.allOf(Guarantee.class);
    limits.add(
        "A secret first saved outside home, or in a writable root, may be hidden only from the next command on.");
    if (tier == Tier.LANDLOCK) {
      limits.add(
          "Commands can list the host's processes, the names in hidden directories, and the host's /tmp.");
      limits.add("The host's own processes can connect to a command's loopback servers.");
      limits.add(
          "A static program cannot send UDP, even within the session, and POSIX message queues are closed.");
      limits.add("Only git found on PATH goes through the git gate; /usr/bin/git can only read.");
    }
    if (tier == Tier.MOUNTS) {
      given.removeAll(Set.of(Guarantee.FLOOR, Guarantee.UNDO));
      limits.add(
          "The floor is weaker: only floor paths that exist are read-only. New ones can be made, and are moved to quarantine when the command ends.");
      limits.add(
          "Undo compares files after a command, so a deletion is reported and not asked about, and your own edits meanwhile count as the command's. Deny rules do not see programs that start later.");
      limits.add("A refused write or connection is an ordinary error, with no denial line.");
      limits.add(
          "A hidden file that the host replaces while a command runs becomes readable to it.");
      limits.add("A granted file that does not exist yet cannot be made.");
      if (features.landlockAbi() == 0) {
        limits.add("Without Landlock, a profile that limits reads, such as strict, is refused.");
      }
      limits.add(
          "The host's FIFOs can be written, and a session's commands can use each other's open ports.");
      if (!landlockCoversSockets) {
        limits.add(
            "Unix sockets are closed, a command's own too, because they cannot be told from the host's.");
      }
    } else if (!landlockCoversSockets) {
      limits.add(
          "Unix datagram sockets are closed, a command's own too, because this Landlock cannot tell them from the host's.");
    }
    if (features.wslInterop()) {
      given.clear();
      limits.add(
          "WSL interop is granted: a Windows program that a command starts is not contained at all.");
    }
    if (tier.hasBroker() && !features.waitsKillably()) {
      limits.add(
          "Before Linux 5.19, a signal can make a command repeat a file call that has already succeeded.");
    }
    return new Guarantees(tier.label(), true, given, List.copyOf(limits), List.copyOf(obstacles));
  }
}
