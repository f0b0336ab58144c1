package dev.plinth.supervisor.sandbox.macos;

import static dev.plinth.supervisor.sandbox.macos.Sbpl.literal;
import static dev.plinth.supervisor.sandbox.macos.Sbpl.quote;
import static dev.plinth.supervisor.sandbox.macos.Sbpl.subpath;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.GitDataWrites;
import dev.plinth.profiles.floor.TrustedProgram;
import dev.plinth.supervisor.sandbox.NetworkRules.Openings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the policy that {@code sandbox-exec} applies to one command. */
public final class SeatbeltPolicy {
  private static final String SYSTEM =
      """

      ; Processes
      (allow process-exec process-fork)
      (allow signal (target same-sandbox))
      ; The default does not cover this, and it alone gives away other processes' variables.
      (deny process-info*)
      (allow process-info* (target self) (target same-sandbox))
      (allow ipc-posix-sem)
      (allow ipc-posix-shm (ipc-posix-name-prefix "/psm_"))

      ; Facts about the machine, but not the arguments and variables of other processes
      (allow sysctl-read
        (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "vm.")
        (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max")
        (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
        (sysctl-name-prefix "net.routetable.") (sysctl-name-prefix "sysctl.")
        (sysctl-name-prefix "kern.sysv.")
        (sysctl-name "kern.argmax") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname")
        (sysctl-name "kern.ngroups") (sysctl-name "kern.secure_kernel") (sysctl-name "kern.version")
        (sysctl-name "kern.usrstack64") (sysctl-name "kern.ipc.somaxconn")
        (sysctl-name "kern.tcsm_available") (sysctl-name "kern.tcsm_enable"))
      ; The JVM and Node ask their questions through these two.
      (allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))

      ; Services. None of these starts a program or opens the keychain.
      (allow mach-lookup
        (global-name "com.apple.system.opendirectoryd.libinfo")
        (global-name "com.apple.system.opendirectoryd.membership")
        (global-name "com.apple.system.notification_center")
        (global-name "com.apple.bsd.dirhelper")
        (global-name "com.apple.FSEvents")
        (global-name "com.apple.SystemConfiguration.configd")
        (global-name "com.apple.SystemConfiguration.DNSConfiguration"))

      ; These change a file through a read-only descriptor, and the default does not cover them.
      (deny system-fcntl (fcntl-command 80 110))

      ; A folder is cloned whole, with no question about the hidden files in it.
      (deny file-clone (vnode-type DIRECTORY))
      """;

  private static final String KEYCHAIN =
      """

      ; The keychain, for the person's own credential helper or signer
      (allow mach-lookup
        (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc")
        (global-name "com.apple.security.agent") (global-name "com.apple.trustd"))
      (allow ipc-posix-shm (ipc-posix-name "com.apple.AppleDatabaseChanged"))
      """;

  private static final String DEVICES =
      """

      ; Devices. Of the terminals, only the command's own and those that it makes.
      (deny file-read-data (regex "^/dev/(tty|pty)[^/]"))
      (allow pseudo-tty)
      (allow file-read-data file-write-data file-ioctl
        (literal "/dev/null") (literal "/dev/zero") (literal "/dev/random") (literal "/dev/urandom")
        (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd")
        (require-all (regex "^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
      """;

  private SeatbeltPolicy() {}

  /**
   * The policy for a profile, without what only a running call has: its temp, proxy port, terminal
   * and git gate.
   */
  public static String export(Profile profile, FileRules scope, Path home) throws IOException {
    PolicyInputs extras =
        new PolicyInputs(
            ForeignPaths.posix(OsText.of(scope.workspace())),
            ForeignPaths.posix(PolicyInputs.openInNest(home)),
            null,
            null,
            null,
            null,
            FloorSurvey.NONE,
            List.of(),
            "plinth");
    return write(
        scope,
        new Openings(Set.of(), Set.copyOf(profile.listen()), ForeignPaths.posix(scope.sockets())),
        extras);
  }

  /** Whether the launch has rights that no code of a command's may get. */
  static boolean isPrivileged(FileRules files) {
    return files.exception() instanceof GitDataWrites
        || files.exception() instanceof TrustedProgram;
  }

  static String write(FileRules files, Openings network, PolicyInputs extras) {
    Sbpl policy = new Sbpl(extras.tag());
    policy.append(SYSTEM);
    if (files.exception() instanceof TrustedProgram) {
      policy.append(KEYCHAIN);
    }
    extras.marks().forEach(mark -> policy.allow("mach-lookup", service(mark)));
    new FilePolicy(policy, files, extras).write();
    policy.append(DEVICES);
    String terminal = extras.terminal();
    if (terminal != null) {
      policy.allow("file-read-data file-write-data file-ioctl", literal(terminal));
    }
    policy.append("\n; Network\n(allow system-socket (socket-domain AF_UNIX))\n");
    writeFreePorts(policy, network, extras.hostPorts());
    writePorts(policy, network);
    writeSockets(policy, network, extras);
    return policy.text();
  }

  /** A policy knows one port or all, so all are opened, and those that are in use closed again. */
  private static void writeFreePorts(Sbpl policy, Openings network, @Nullable Set<Integer> inUse) {
    if (inUse == null) {
      return;
    }
    policy.allow("network-bind network-inbound", "(local ip \"localhost:*\")");
    // Not UDP, which would reach a local resolver.
    policy.allow("network-outbound", "(remote tcp \"localhost:*\")");
    for (int port : new TreeSet<>(inUse)) {
      if (!network.listen().contains(port)) {
        policy.deny("network-bind network-inbound", loopback("local", port));
        if (!network.connect().contains(port)) {
          policy.deny("network-outbound", "(remote tcp \"localhost:" + port + "\")");
        }
      }
    }
  }

  private static void writePorts(Sbpl policy, Openings network) {
    Set<Integer> reached = new TreeSet<>(network.connect());
    reached.addAll(network.listen());
    reached.forEach(port -> policy.allow("network-outbound", loopback("remote", port)));
    for (int port : new TreeSet<>(network.listen())) {
      policy.allow("network-bind network-inbound", loopback("local", port));
    }
    if (!network.connect().isEmpty()) {
      // Go and Apple's own tools verify certificates through it.
      policy.allow("mach-lookup", service("com.apple.trustd.agent"));
    }
  }

  private static void writeSockets(Sbpl policy, Openings network, PolicyInputs extras) {
    String temp = extras.temp();
    if (temp != null) {
      policy.allow("network-bind network-inbound", "(local unix-socket " + subpath(temp) + ")");
    }
    Stream.concat(network.sockets().stream(), Stream.of(temp, extras.gate()))
        .filter(Objects::nonNull)
        .forEach(
            path -> policy.allow("network-outbound", "(remote unix-socket " + subpath(path) + ")"));
  }

  private static String loopback(String end, int port) {
    return "(" + end + " ip \"localhost:" + port + "\")";
  }

  private static String service(String name) {
    return "(global-name " + quote(name) + ")";
  }
}
