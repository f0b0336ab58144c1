package dev.plinth.supervisor.sandbox.linux;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.broker.Broker;
import dev.plinth.supervisor.sandbox.broker.DeviceOpens;
import dev.plinth.supervisor.sandbox.broker.SessionState;
import dev.plinth.supervisor.sandbox.broker.TempSpace;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import dev.plinth.supervisor.sandbox.keeper.WaitingProcess;
import dev.plinth.supervisor.sandbox.linux.mounts.MountedStart;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One session on Linux, in any tier. */
final class LinuxSandbox implements Sandbox {
  private static final long TIOCSPTLCK = 0x40045431;

  private final Tier tier;
  private final SessionSetup setup;
  private final SessionCleanup leftovers;
  private final SessionState sessionState;
  private final String tempDirectory;

  private LinuxSandbox(Tier tier, SessionSetup setup, SessionCleanup leftovers) throws IOException {
    this.tier = tier;
    this.setup = setup;
    this.leftovers = leftovers;
    TempSpace temp;
    if (setup.namespaces() != null) {
      temp = PrivateTemp.below(setup.root(), setup.namespaces());
      tempDirectory = "/tmp";
    } else {
      SharedTemp shared = new SharedTemp(leftovers);
      temp = shared;
      tempDirectory = shared.makeDirectory();
    }
    sessionState =
        new SessionState(
            setup.features().brokerSettings(tier), temp, this::bind, setup.keeper().pid());
  }

  /** A failure's message completes "cannot ...". */
  static LinuxSandbox open(
      Tier tier, KernelFeatures features, Distribution distribution, SandboxPaths site)
      throws IOException {
    Path store =
        Nest.createPrivate(Objects.requireNonNull(site.scratch().getParent())).toRealPath();
    SessionCleanup leftovers = new SessionCleanup(store);
    Namespaces namespaces = tier.hasNamespaces() ? new Namespaces(site, distribution) : null;
    List<String> own = List.of(OsText.of(store), OsText.of(distribution.root().toRealPath()));
    Keeper keeper = spawnKeeper(distribution);
    Descriptor root = null;
    try {
      root = prepare(tier, features, keeper, namespaces);
      Scratch scratch = new Scratch(site.scratch(), leftovers);
      return new LinuxSandbox(
          tier,
          new SessionSetup(
              site, features, keeper, namespaces, root, scratch, store, own, new HostViews()),
          leftovers);
    } catch (IOException | RuntimeException e) {
      keeper.close();
      if (root != null) {
        root.close();
      }
      throw e;
    }
  }

  private static Keeper spawnKeeper(Distribution distribution) throws IOException {
    Broker.forkLock().lock();
    try {
      Keeper keeper = Keeper.spawn(distribution.program("keeper"));
      try {
        // Its first answer shows that it has closed what it inherited.
        keeper.run(new SyscallBatch()).close();
      } catch (IOException e) {
        keeper.close();
        throw e;
      }
      return keeper;
    } finally {
      Broker.forkLock().unlock();
    }
  }

  /** Returns the session's root directory. */
  private static Descriptor prepare(
      Tier tier, KernelFeatures features, Keeper keeper, @Nullable Namespaces namespaces)
      throws IOException {
    SyscallBatch script = new SyscallBatch();
    if (namespaces != null) {
      namespaces.enter(keeper, script);
    }
    if (tier != Tier.NONE) {
      SessionSetup.emptyBoundingSet(script);
    }
    SessionSetup.forbidNewPrivileges(script);
    // One layer for the whole session, since sibling layers could not signal each other.
    // It would fail every move between directories with EXDEV, unless the broker makes them.
    boolean scoped = tier.hasBroker() && features.landlockAbi() >= Landlock.ABI_SCOPES;
    try (Landlock scopes = scoped ? Landlock.scopes() : null) {
      if (scopes != null) {
        scopes.enforce(script);
      }
      script.keep(
          "open the root directory",
          Syscall.OPENAT,
          AT_FDCWD,
          OsText.encode("/"),
          O_PATH | O_CLOEXEC);
      try (Message reply = keeper.run(script)) {
        return reply.takeDescriptor();
      }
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

  Running startOrFail(Launch launch) throws IOException {
    Namespaces namespaces = setup.namespaces();
    if (tier.hasBroker()) {
      // The keeper forks on another core while the command's rules are worked out here.
      try (WaitingProcess fork = setup.keeper().fork(launch.command().stdio())) {
        return new BrokeredStart(setup, adapted(launch))
            .start(fork, setup.features().brokerSettings(tier), sessionState);
      }
    }
    return namespaces != null
        ? new MountedStart(setup, namespaces, adapted(launch)).start()
        : startUncontained(launch);
  }

  private Running startUncontained(Launch launch) throws IOException {
    SyscallBatch script = new SyscallBatch();
    SessionSetup.joinCgroup(script, launch.caps());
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
  public boolean sharesHostNetwork() {
    return !tier.hasNamespaces();
  }

  @Override
  public int newTcpSocket(boolean ipv6) {
    SyscallBatch script = new SyscallBatch();
    script.keep(
        "make a socket",
        Syscall.SOCKET,
        ipv6 ? Sockets.AF_INET6 : Sockets.AF_INET,
        Sockets.SOCK_STREAM | Sockets.SOCK_CLOEXEC,
        0);
    try (Message reply = setup.keeper().run(script)) {
      return reply.takeDescriptor().release();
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
    setup.root().close();
    leftovers.close();
    FileTrees.remove(setup.site().scratch());
  }

  static PlinthException failure(IOException cause) {
    return new PlinthException(
        "cannot " + cause.getMessage() + ". Nothing ran; `plinth doctor` checks this host.", cause);
  }

  private Launch adapted(Launch launch) {
    Command command = launch.command();
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    environment.put("TMPDIR", tempDirectory);
    List.of("TMP", "TEMP").forEach(name -> environment.replace(name, tempDirectory));
    if (Processes.userId() == 0) {
      // As root, tar restores owners and fails when it cannot, and no command has that capability.
      environment.merge(
          "TAR_OPTIONS",
          "--no-same-owner",
          (given, own) -> given.contains(own) ? given : own + " " + given);
    }
    LaunchCallbacks callbacks = launch.callbacks();
    Consumer<Denial> denials =
        denial -> {
          if (!denial.resource().startsWith(SharedTemp.JVM_COUNTERS)) {
            callbacks.denials().accept(denial);
          }
        };
    return launch
        .withCommand(
            new Command(
                command.argv(), environment, command.directory(), command.umask(), command.stdio()))
        .withCallbacks(
            new LaunchCallbacks(
                denials, callbacks.changes(), callbacks.programs(), callbacks.gate()));
  }

  private void bind(Descriptor socket, byte[] address, Descriptor directory, int umask)
      throws IOException {
    SyscallBatch script = new SyscallBatch();
    script.add("enter the socket's directory", Syscall.FCHDIR, directory);
    script.tryTo(Syscall.UMASK, umask);
    script.add("bind", Syscall.BIND, socket, address, address.length);
    script.tryTo(Syscall.CHDIR, OsText.encode("/"));
    setup.keeper().run(script).close();
  }
}
