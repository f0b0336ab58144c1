package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.StepException;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.broker.dispatch.Broker;
import dev.plinth.supervisor.sandbox.linux.TierDiagnosis.Obstacle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Tries a tier for real: a contained shell must manage one write and be refused another. */
final class TierProbe {
  private static final String SCRIPT = "echo > allowed/file; echo > refused";
  private static final int MAX_SECONDS = 30;

  private TierProbe() {}

  /**
   * What the kernel refuses the tier; empty if the tier works.
   *
   * @throws IOException for any other failure. Its message completes "cannot ...".
   */
  static Optional<Obstacle> run(Tier tier, KernelFeatures features, Distribution distribution)
      throws IOException {
    if (tier.hasBroker() && features.landlockAbi() == 0) {
      return Optional.of(
          new Obstacle("use Landlock: the kernel does not offer it", TierDiagnosis.NO_LANDLOCK));
    }
    // The broker would have to make each socket itself, and its own are in the host's network.
    if (tier == Tier.FULL && !features.takesDescriptors()) {
      return Optional.of(
          new Obstacle(
              "use pidfd_getfd, which an outer sandbox refuses, as it may a user namespace",
              "Allow pidfd_getfd, clone, unshare and the mount calls there."));
    }
    if (Files.notExists(Path.of("/proc/thread-self/children"))) {
      return Optional.of(
          new Obstacle(
              "list a process's children",
              "It needs /proc, and a kernel with CONFIG_PROC_CHILDREN."));
    }
    try {
      return tryShell(tier, features, distribution);
    } catch (StepException e) {
      return Optional.of(TierDiagnosis.behind(e, tier, distribution).orElseThrow(() -> e));
    }
  }

  private static Optional<Obstacle> tryShell(
      Tier tier, KernelFeatures features, Distribution distribution) throws IOException {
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
      SandboxPaths site =
          new SandboxPaths(place, place, List.of(), place.resolve("scratch/session"));
      Keepers keepers = new Keepers(tier, features, distribution);
      try (LinuxSandbox sandbox = LinuxSandbox.open(tier, features, distribution, keepers, site);
          Descriptor nothing =
              FileCalls.open(Fcntl.AT_FDCWD, OsText.encode("/dev/null"), Fcntl.O_RDWR, 0)) {
        Stdio stdio =
            new Stdio(nothing.number(), nothing.number(), nothing.number(), Stdio.NO_TERMINAL);
        Command command =
            new Command(List.of("/bin/sh", "-c", SCRIPT), Map.of(), place, 0077, stdio);
        sandbox
            .startOrFail(Launch.probe(command, FileRules.forProbe(place, allowed)))
            .termination()
            .get(MAX_SECONDS, TimeUnit.SECONDS);
      } catch (ExecutionException | TimeoutException e) {
        throw new IOException("see a contained shell to its end", e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException("wait for a contained shell", e);
      }
      if (!Files.notExists(place.resolve("refused"))) {
        throw new IOException("keep a command from writing outside its folder");
      }
      if (Files.exists(allowed.resolve("file"))) {
        return Optional.empty();
      }
      // A full /tmp looks the same as a refusal, and fails this too.
      Files.createFile(allowed.resolve("file"));
      if (tier.hasBroker() && isMemoryClosed()) {
        return Optional.of(
            new Obstacle(
                "write on a command's behalf: reading its memory is forbidden",
                "Set kernel.yama.ptrace_scope to 1 or 0, and allow process_vm_readv in any outer sandbox."));
      }
      throw new IOException("have a contained shell write a file");
    } finally {
      FileTrees.remove(place);
    }
  }

  private static boolean isMemoryClosed() throws IOException {
    Process child;
    Broker.forkLock().lock();
    try {
      child = new ProcessBuilder("/bin/sh").start();
    } finally {
      Broker.forkLock().unlock();
    }
    try {
      // The kernel checks the right before the address, so EFAULT means that it is given.
      Kernel.readMemory((int) child.pid(), 0, 1);
      return false;
    } catch (ErrnoException e) {
      return TierDiagnosis.isRefusal(e.errno());
    } finally {
      child.destroyForcibly();
    }
  }
}
