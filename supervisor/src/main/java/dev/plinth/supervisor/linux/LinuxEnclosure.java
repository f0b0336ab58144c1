package dev.plinth.supervisor.linux;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Script;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.broker.Broker;
import dev.plinth.supervisor.broker.Commons;
import dev.plinth.supervisor.broker.DeviceOpens;
import dev.plinth.supervisor.broker.TempSpace;
import dev.plinth.supervisor.containment.Command;
import dev.plinth.supervisor.containment.Enclosure;
import dev.plinth.supervisor.containment.Launch;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.containment.Running;
import dev.plinth.supervisor.containment.Site;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.host.Trees;
import dev.plinth.supervisor.keeper.Fork;
import dev.plinth.supervisor.keeper.Keeper;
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
final class LinuxEnclosure implements Enclosure {
  private static final long TIOCSPTLCK = 0x40045431;

  private final Tier tier;
  private final Ground ground;
  private final Leftovers leftovers;
  private final Commons commons;
  private final String tempDirectory;

  private LinuxEnclosure(Tier tier, Ground ground, Leftovers leftovers) throws IOException {
    this.tier = tier;
    this.ground = ground;
    this.leftovers = leftovers;
    TempSpace temp;
    if (ground.namespaces() != null) {
      temp = PrivateTemp.below(ground.root(), ground.namespaces());
      tempDirectory = "/tmp";
    } else {
      SharedTemp shared = new SharedTemp(leftovers);
      temp = shared;
      tempDirectory = shared.makeDirectory();
    }
    commons =
        new Commons(
            ground.features().brokerSettings(tier), temp, this::bind, ground.keeper().pid());
  }

  /** A failure's message completes "cannot ...". */
  static LinuxEnclosure open(
      Tier tier, KernelFeatures features, Distribution distribution, Site site) throws IOException {
    Path store =
        Nest.createPrivate(Objects.requireNonNull(site.scratch().getParent())).toRealPath();
    Leftovers leftovers = new Leftovers(store);
    Namespaces namespaces = tier.hasNamespaces() ? new Namespaces(site, distribution) : null;
    List<String> own = List.of(OsText.of(store), OsText.of(distribution.root().toRealPath()));
    Keeper keeper = spawnKeeper(distribution);
    Descriptor root = null;
    try {
      root = prepare(tier, features, keeper, namespaces);
      Scratch scratch = new Scratch(site.scratch(), leftovers);
      return new LinuxEnclosure(
          tier,
          new Ground(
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
        keeper.run(new Script()).close();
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
    Script script = new Script();
    if (namespaces != null) {
      namespaces.enter(keeper, script);
    }
    if (tier != Tier.NONE) {
      Ground.emptyBoundingSet(script);
    }
    Ground.forbidNewPrivileges(script);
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
    Namespaces namespaces = ground.namespaces();
    if (tier.hasBroker()) {
      // The keeper forks on another core while the command's rules are worked out here.
      try (Fork fork = ground.keeper().fork(launch.command().stdio())) {
        return new BrokeredStart(ground, adapted(launch))
            .start(fork, ground.features().brokerSettings(tier), commons);
      }
    }
    return namespaces != null
        ? new MountedStart(ground, namespaces, adapted(launch)).start()
        : startUncontained(launch);
  }

  private Running startUncontained(Launch launch) throws IOException {
    Script script = new Script();
    Ground.joinCgroup(script, launch.caps());
    MindedTree.keepMinder(script);
    return ground
        .keeper()
        .start(
            launch.command(),
            launch.caps().fileSizeBytes(),
            script,
            (minder, sent) ->
                new MindedTree(
                    sent.takeDescriptor(), CompletableFuture.completedFuture(null), () -> {}));
  }

  @Override
  public Pty openTerminal() {
    String maker = tier.hasNamespaces() ? "dev/pts/ptmx" : "dev/ptmx";
    try (Descriptor master =
        FileCalls.open(ground.root().number(), OsText.encode(maker), O_RDWR, 0)) {
      Kernel.call(Syscall.IOCTL, master, TIOCSPTLCK, Kernel.struct(Integer.BYTES));
      try (Descriptor slave = DeviceOpens.peerOf(master, O_RDWR)) {
        commons.adoptTerminal(slave);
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
    Script script = new Script();
    script.keep(
        "make a socket",
        Syscall.SOCKET,
        ipv6 ? Sockets.AF_INET6 : Sockets.AF_INET,
        Sockets.SOCK_STREAM | Sockets.SOCK_CLOEXEC,
        0);
    try (Message reply = ground.keeper().run(script)) {
      return reply.takeDescriptor().release();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public boolean isAlive() {
    return ground.keeper().isAlive();
  }

  @Override
  public void close() {
    ground.keeper().close();
    ground.views().close();
    commons.close();
    ground.root().close();
    leftovers.close();
    Trees.remove(ground.site().scratch());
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
    Oversight oversight = launch.oversight();
    Consumer<Denial> denials =
        denial -> {
          if (!denial.resource().startsWith(SharedTemp.JVM_COUNTERS)) {
            oversight.denials().accept(denial);
          }
        };
    return new Launch(
        new Command(
            command.argv(), environment, command.directory(), command.umask(), command.stdio()),
        launch.files(),
        launch.network(),
        launch.caps(),
        new Oversight(denials, oversight.changes(), oversight.programs(), oversight.gate()),
        launch.expectsOnlyReads());
  }

  private void bind(Descriptor socket, byte[] address, Descriptor directory, int umask)
      throws IOException {
    Script script = new Script();
    script.add("enter the socket's directory", Syscall.FCHDIR, directory);
    script.tryTo(Syscall.UMASK, umask);
    script.add("bind", Syscall.BIND, socket, address, address.length);
    script.tryTo(Syscall.CHDIR, OsText.encode("/"));
    ground.keeper().run(script).close();
  }
}
