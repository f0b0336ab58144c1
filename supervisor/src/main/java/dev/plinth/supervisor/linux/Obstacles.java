package dev.plinth.supervisor.linux;

import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.host.Distribution;
import java.io.IOException;

/** Names why a tier does not work, with the narrowest fix. */
final class Obstacles {
  private Obstacles() {}

  static String explain(Tier tier, IOException failure, Distribution distribution) {
    String cause = String.valueOf(failure.getMessage());
    return ("The "
            + tier.label()
            + " tier cannot "
            + cause
            + ". "
            + remedy(cause, failure, distribution))
        .strip();
  }

  private static String remedy(String cause, IOException failure, Distribution distribution) {
    if (cause.contains("user namespace")) {
      return userNamespaceRemedy(distribution);
    }
    if (cause.contains("private /proc")) {
      return "A container masks parts of /proc; Docker stops that with --security-opt systempaths=unconfined.";
    }
    if (cause.contains("seccomp listener")
        && failure instanceof ErrnoException error
        && error.errno() == Errno.EBUSY) {
      return "An outer process holds the only listener. On WSL2 that is mirrored networking: set networkingMode=NAT in .wslconfig.";
    }
    if (cause.contains("Landlock")) {
      return "It needs Linux 5.13 or later, with landlock in the kernel's lsm= list.";
    }
    if (cause.contains("its memory")) {
      return "Set kernel.yama.ptrace_scope to 1 or 0, and allow process_vm_readv in any outer sandbox.";
    }
    return "";
  }

  private static String userNamespaceRemedy(Distribution distribution) {
    if (setting("kernel/apparmor_restrict_unprivileged_userns").equals("1")) {
      return "AppArmor restricts user namespaces. To allow them for the keeper alone, save `abi <abi/4.0>, profile plinth-keeper \""
          + distribution.program("keeper")
          + "\" flags=(unconfined) { userns, }` as /etc/apparmor.d/plinth-keeper, load it with `sudo apparmor_parser -r`, and run `plinth stop`.";
    }
    if (setting("kernel/unprivileged_userns_clone").equals("0")) {
      return "User namespaces are off: `sudo sysctl kernel.unprivileged_userns_clone=1` allows them.";
    }
    if (setting("user/max_user_namespaces").equals("0")) {
      return "User namespaces are off: `sudo sysctl user.max_user_namespaces=4096` allows them.";
    }
    return "An outer sandbox refuses them, as Docker's default seccomp profile does. Allow clone, unshare and the mount calls there.";
  }

  private static String setting(String name) {
    try {
      return Proc.host().read("sys/" + name).strip();
    } catch (ErrnoException notOnThisKernel) {
      return "";
    }
  }
}
