package dev.plinth.supervisor.linux;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.supervisor.containment.ClosedNetwork;
import dev.plinth.supervisor.containment.Command;
import dev.plinth.supervisor.containment.Launch;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.containment.ProbeRules;
import dev.plinth.supervisor.containment.ResourceCaps;
import dev.plinth.supervisor.containment.Site;
import dev.plinth.supervisor.containment.Stdio;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Tries a tier for real: a contained shell must manage one write and be refused another. */
final class Probe {
  private static final String SCRIPT = "echo > allowed/file; echo > refused";

  private Probe() {}

  /** A failure's message completes "cannot ...". */
  static void run(Tier tier, KernelFeatures features, Distribution distribution)
      throws IOException {
    if (tier.hasBroker() && features.landlockAbi() == 0) {
      throw new IOException("use Landlock: the kernel does not offer it");
    }
    // The broker would have to make each socket itself, and its own are in the host's network.
    if (tier == Tier.FULL && !features.takesDescriptors()) {
      throw new IOException(
          "use pidfd_getfd, which an outer sandbox refuses, as it may a user namespace");
    }
    if (!Files.exists(Path.of("/proc/thread-self/children"))) {
      throw new IOException(
          "list a process's children: /proc is missing, or the kernel lacks CONFIG_PROC_CHILDREN");
    }
    // A JVM's own temp names come from SecureRandom, which is slow to start.
    Path place =
        Path.of("/tmp")
            .toRealPath()
            .resolve("plinth-probe-" + ProcessHandle.current().pid() + "-" + System.nanoTime());
    try {
      Kernel.call(Syscall.MKDIRAT, Fcntl.AT_FDCWD, OsText.encode(place.toString()), 0700);
    } catch (ErrnoException e) {
      throw new ErrnoException("make a directory in /tmp", e.errno());
    }
    try {
      Path allowed = Files.createDirectory(place.resolve("allowed"));
      Site site = new Site(place, place, List.of(), place.resolve("scratch/session"));
      try (LinuxEnclosure enclosure = LinuxEnclosure.open(tier, features, distribution, site);
          Descriptor nothing =
              FileCalls.open(Fcntl.AT_FDCWD, OsText.encode("/dev/null"), Fcntl.O_RDWR, 0)) {
        Stdio stdio =
            new Stdio(nothing.number(), nothing.number(), nothing.number(), Stdio.NO_TERMINAL);
        Command command =
            new Command(List.of("/bin/sh", "-c", SCRIPT), Map.of(), place, 0077, stdio);
        Oversight oversight = new Oversight(denial -> {}, List.of(), null, null);
        enclosure
            .startOrFail(
                new Launch(
                    command,
                    rulesFor(allowed.toString()),
                    new ClosedNetwork(),
                    ResourceCaps.NONE,
                    oversight))
            .termination()
            .join();
      }
      if (Files.exists(place.resolve("refused"))) {
        throw new IOException("keep a command from writing outside its folder");
      }
      if (!Files.exists(allowed.resolve("file"))) {
        throw new IOException("write on a command's behalf: reading its memory may be forbidden");
      }
    } finally {
      Trees.remove(place);
    }
  }

  private static ProbeRules rulesFor(String folder) {
    FileLayout layout =
        new FileLayout(
            List.of(folder),
            List.of(),
            Map.of(),
            List.of(),
            List.of("/"),
            List.of(),
            List.of(),
            Map.of());
    return new ProbeRules(layout, (path, act) -> Trees.contains(folder, path));
  }
}
