package dev.plinth.supervisor.sandbox.linux;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.broker.DeviceOpens;
import dev.plinth.supervisor.sandbox.broker.SessionState;
import dev.plinth.supervisor.sandbox.broker.TempSpace;
import dev.plinth.supervisor.sandbox.broker.ipc.SessionIpc;
import dev.plinth.supervisor.sandbox.keeper.WaitingProcess;
import dev.plinth.supervisor.sandbox.linux.mounts.MissingRoots;
import dev.plinth.supervisor.sandbox.linux.mounts.MountedStart;
import dev.plinth.supervisor.sandbox.linux.setup.HostViews;
import dev.plinth.supervisor.sandbox.linux.setup.LinuxProcessTree;
import dev.plinth.supervisor.sandbox.linux.setup.Namespaces;
import dev.plinth.supervisor.sandbox.linux.setup.Scratch;
import dev.plinth.supervisor.sandbox.linux.setup.SessionCleanup;
import dev.plinth.supervisor.sandbox.linux.setup.SessionSetup;
import dev.plinth.supervisor.sandbox.linux.setup.SetupSteps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One session on Linux, in any tier. */
final class LinuxSandbox implements Sandbox {
  private static final long TIOCSPTLCK = 0x40045431;

  private final Tier tier;
  private final SessionSetup setup;
  private final SessionCleanup cleanup;
  private final MissingRoots missingRoots;
  private final SessionState sessionState;
  private final SessionIpc ipc;
  private final PreloadedLibraries libraries;
  private final String tempDirectory;
  private final @Nullable SharedTemp hostTemp;

  private LinuxSandbox(
      Tier tier, SessionSetup setup, SessionCleanup cleanup, PreloadedLibraries libraries)
      throws IOException {
    this.libraries = libraries;
    this.tier = tier;
    this.setup = setup;
    this.cleanup = cleanup;
    missingRoots = new MissingRoots(setup.scratchStore());
    Namespaces namespaces = setup.namespaces();
    TempSpace temp = namespaces == null ? null : PrivateTemp.below(setup.root(), namespaces);
    if (temp != null && !(tier.hasBroker() && setup.site().hostTemp())) {
      hostTemp = null;
      tempDirectory = "/tmp";
      temp = new WithVarTmp(temp, new SharedTemp(cleanup, null));
    } else {
      hostTemp = new SharedTemp(cleanup, temp);
      temp = hostTemp;
      tempDirectory = hostTemp.makeDirectory();
    }
    sessionState = new SessionState(setup.settings(), temp, setup.keeper().pid());
    ipc =
        new SessionIpc(
            setup.settings(),
            (socket, address, directory, umask) ->
                KeeperTasks.bind(setup.keeper(), socket, address, directory, umask),
            setup.keeper().pid());
  }

  /** A failure's message completes "cannot ...". */
  static LinuxSandbox open(
      Tier tier,
      KernelFeatures features,
      Distribution distribution,
      Keepers keepers,
      SandboxPaths site)
      throws IOException {
    Path store =
        Nest.createPrivate(Objects.requireNonNull(site.scratch().getParent())).toRealPath();
    SessionCleanup cleanup = new SessionCleanup(store);
    Namespaces namespaces =
        tier.hasNamespaces()
            ? new Namespaces(site, distribution, tier.hasBroker() && site.hostTemp())
            : null;
    List<String> own = List.of(OsText.of(store), OsText.of(distribution.root().toRealPath()));
    Keepers.Prepared prepared = keepers.obtain(namespaces);
    try {
      Scratch scratch = new Scratch(site.scratch(), cleanup);
      return new LinuxSandbox(
          tier,
          new SessionSetup(
              site,
              features.brokerSettings(tier),
              prepared.keeper(),
              namespaces,
              prepared.root(),
              scratch,
              store,
              own,
              new HostViews()),
          cleanup,
          PreloadedLibraries.find(distribution, features.brokerSettings(tier)));
    } catch (IOException | RuntimeException e) {
      prepared.close();
      throw e;
    }
  }

  @Override
  public Running start(Launch launch) {
    try {
      return startOrFail(launch);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void expect(FileRules files) {
    try {
      if (tier.hasBroker()) {
        BrokeredStart.prepare(setup, files);
      }
    } catch (IOException e) {
      // The command tries for itself, and tells why it failed.
    }
  }

  Running startOrFail(Launch launch) throws IOException {
    Namespaces namespaces = setup.namespaces();
    if (tier.hasBroker()) {
      // The keeper forks on another core while the command's rules are worked out here.
      try (WaitingProcess fork = setup.keeper().fork(launch.command().stdio())) {
        return new BrokeredStart(
                setup,
                sessionState,
                ipc,
                libraries.preload(LaunchAdjustments.apply(launch, tempDirectory)))
            .start(fork);
      }
    }
    if (namespaces == null) {
      return startUncontained(launch);
    }
    missingRoots.make(launch.files());
    return new MountedStart(setup, namespaces, LaunchAdjustments.apply(launch, tempDirectory))
        .start();
  }

  private Running startUncontained(Launch launch) throws IOException {
    SyscallBatch script = new SyscallBatch();
    SetupSteps.joinCgroup(script, launch.caps());
    SetupSteps.inheritFromCaller(script, launch);
    LinuxProcessTree.keepMinder(script);
    return setup
        .keeper()
        .start(
            launch.command(),
            launch.caps().fileSizeBytes(),
            script,
            (minder, sent) ->
                new LinuxProcessTree(
                    sent.takeDescriptor(), CompletableFuture.completedFuture(null), () -> {}));
  }

  @Override
  public Pty openTerminal() {
    String maker = tier.hasNamespaces() ? "dev/pts/ptmx" : "dev/ptmx";
    try (Descriptor master =
        FileCalls.open(setup.root().number(), OsText.encode(maker), O_RDWR, 0)) {
      Kernel.call(Syscall.IOCTL, master, TIOCSPTLCK, Kernel.struct(Integer.BYTES));
      try (Descriptor slave = DeviceOpens.peerOf(master, O_RDWR)) {
        sessionState.adoptTerminal(slave);
        return new Pty(master.release(), slave.release());
      }
    } catch (ErrnoException e) {
      throw failure(new ErrnoException("open a terminal", e.errno()));
    }
  }

  @Override
  public Optional<String> tempDirectory() {
    return tier == Tier.NONE ? Optional.empty() : Optional.of(tempDirectory);
  }

  @Override
  public boolean holdsHostTemp(String path) {
    return hostTemp != null && hostTemp.holdsOnHost(path);
  }

  @Override
  public void adoptHostTemp(String path) {
    if (hostTemp != null) {
      hostTemp.appeared(path);
    }
  }

  @Override
  public boolean sharesHostNetwork() {
    return !tier.hasNamespaces();
  }

  @Override
  public int newTcpSocket(boolean ipv6) {
    try {
      return KeeperTasks.newTcpSocket(setup.keeper(), ipv6);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public boolean isAlive() {
    return setup.keeper().isAlive();
  }

  @Override
  public void close() {
    setup.keeper().close();
    setup.views().close();
    sessionState.close();
    ipc.close();
    setup.root().close();
    cleanup.close();
    missingRoots.close();
    FileTrees.remove(setup.site().scratch());
  }

  static PlinthException failure(IOException cause) {
    return new PlinthException(
        "cannot " + cause.getMessage() + ". Nothing ran; `plinth doctor` checks this host.", cause);
  }
}
