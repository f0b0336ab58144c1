package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.StepException;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.base.Distribution;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells the kernel's refusal of a feature from any other failure, and names the narrowest fix. */
final class TierDiagnosis {
  static final String NO_LANDLOCK =
      "It needs Linux 5.13 or later, with landlock in the kernel's lsm= list.";

  private static final int ENOSPC = 28;

  /** How a kernel, a security module or an outer filter says that a call is not on offer. */
  private static final Set<Integer> REFUSALS =
      Set.of(Errno.EPERM, Errno.EACCES, Errno.ENOSYS, Errno.EINVAL, Errno.EOPNOTSUPP);

  /** What keeps a tier from working on this host. The cause completes "cannot ...". */
  record Obstacle(String cause, String remedy) {
    String explain(Tier tier) {
      return ("The " + tier.label() + " tier cannot " + cause + ". " + remedy).strip();
    }
  }

  private TierDiagnosis() {}

  static boolean isRefusal(int errno) {
    return REFUSALS.contains(errno);
  }

  /** Empty if the failure may pass, or says nothing about what the kernel offers. */
  static Optional<Obstacle> behind(StepException failure, Tier tier, Distribution distribution) {
    int errno = failure.errno();
    boolean refused = isRefusal(errno);
    Optional<String> remedy =
        switch (failure.call()) {
          case CLONE, UNSHARE ->
              // ENOSPC also means that the namespaces are used up for now.
              tier.hasNamespaces() && (refused || (errno == ENOSPC && zeroQuota().isPresent()))
                  ? Optional.of(namespaceRemedy(distribution))
                  : Optional.empty();
          case MOUNT, OPEN_TREE, MOVE_MOUNT, MOUNT_SETATTR ->
              refused ? Optional.of(mountRemedy(errno, distribution)) : Optional.empty();
          case SECCOMP ->
              errno == Errno.EBUSY
                  ? Optional.of(
                      "An outer process holds the only listener. On WSL2 that is mirrored networking, or Consomme: set networkingMode=NAT in .wslconfig.")
                  : refused ? Optional.of("Allow seccomp in any outer sandbox.") : Optional.empty();
          case LANDLOCK_RESTRICT_SELF ->
              refused || errno == Errno.E2BIG
                  ? Optional.of("An outer sandbox refuses Landlock, or has used up its layers.")
                  : Optional.empty();
          // The id maps and the loopback interface need a capability in the new namespace.
          case OPENAT, WRITE, IOCTL ->
              tier.hasNamespaces() && (errno == Errno.EPERM || errno == Errno.EACCES)
                  ? Optional.of(namespaceRemedy(distribution))
                  : Optional.empty();
          default -> Optional.empty();
        };
    return remedy.map(text -> new Obstacle(String.valueOf(failure.getMessage()), text));
  }

  private static String mountRemedy(int errno, Distribution distribution) {
    if (errno == Errno.ENOSYS) {
      return "It needs Linux 5.12 or later, and the mount calls in any outer sandbox.";
    }
    return appArmorRestricts()
        ? namespaceRemedy(distribution)
        : "An outer sandbox refuses the mount calls, or masks parts of /proc; Docker stops masking with --security-opt systempaths=unconfined.";
  }

  private static String namespaceRemedy(Distribution distribution) {
    if (appArmorRestricts()) {
      return "AppArmor restricts user namespaces. To allow them for the keeper alone, save `abi <abi/4.0>, profile plinth-keeper \""
          + distribution.program("keeper")
          + "\" flags=(unconfined) { userns, }` as /etc/apparmor.d/plinth-keeper, load it with `sudo apparmor_parser -r`, and run `plinth stop`.";
    }
    if (setting("kernel/unprivileged_userns_clone").equals("0")) {
      return "User namespaces are off: `sudo sysctl kernel.unprivileged_userns_clone=1` allows them.";
    }
    return zeroQuota()
        .map(name -> "Namespaces are off: `sudo sysctl user." + name + "=4096` allows them.")
        .orElse(
            "An outer sandbox refuses them, as Docker's default seccomp profile does. Allow clone, unshare and the mount calls there.");
  }

  private static boolean appArmorRestricts() {
    return setting("kernel/apparmor_restrict_unprivileged_userns").equals("1");
  }

  private static Optional<String> zeroQuota() {
    return Stream.of("user", "mnt", "pid", "ipc", "net")
        .map(kind -> "max_" + kind + "_namespaces")
        .filter(name -> setting("user/" + name).equals("0"))
        .findFirst();
  }

  private static String setting(String name) {
    try {
      return Proc.host().read("sys/" + name).strip();
    } catch (ErrnoException notOnThisKernel) {
      return "";
    }
  }
}
