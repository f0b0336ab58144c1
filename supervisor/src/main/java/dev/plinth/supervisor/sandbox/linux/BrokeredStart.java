package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.CommandState;
import dev.plinth.supervisor.sandbox.broker.DeviceOpens;
import dev.plinth.supervisor.sandbox.broker.ProtectedReads;
import dev.plinth.supervisor.sandbox.broker.ReadWatch;
import dev.plinth.supervisor.sandbox.broker.SessionState;
import dev.plinth.supervisor.sandbox.broker.dispatch.Broker;
import dev.plinth.supervisor.sandbox.broker.dispatch.SyscallTable;
import dev.plinth.supervisor.sandbox.broker.ipc.SessionIpc;
import dev.plinth.supervisor.sandbox.keeper.WaitingProcess;
import dev.plinth.supervisor.sandbox.linux.setup.HostView;
import dev.plinth.supervisor.sandbox.linux.setup.LandlockRules;
import dev.plinth.supervisor.sandbox.linux.setup.LinuxProcessTree;
import dev.plinth.supervisor.sandbox.linux.setup.Mounts;
import dev.plinth.supervisor.sandbox.linux.setup.Namespaces;
import dev.plinth.supervisor.sandbox.linux.setup.SecretMounts;
import dev.plinth.supervisor.sandbox.linux.setup.SessionSetup;
import dev.plinth.supervisor.sandbox.linux.setup.SetupSteps;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts one command in a tier that has the broker. */
final class BrokeredStart {
  private record TableKey(
      BrokerSettings settings, ReadWatch reads, boolean watchesExec, boolean refusesTruncation) {
    SyscallTable build() {
      return new SyscallTable(settings, reads, watchesExec, refusesTruncation);
    }
  }

  private static final Map<TableKey, SyscallTable> TABLES = new ConcurrentHashMap<>();

  private final SessionSetup setup;
  private final SessionState sessionState;
  private final SessionIpc ipc;
  private final Launch launch;
  private final FileLayout layout;
  private final List<String> kept;
  private final ProtectedReads protectedReads;
  private final boolean limitsReads;

  BrokeredStart(SessionSetup setup, SessionState sessionState, SessionIpc ipc, Launch launch) {
    this.sessionState = sessionState;
    this.ipc = ipc;
    this.setup = setup;
    this.launch = launch;
    this.layout = launch.files().layout();
    this.kept = setup.kept(layout);
    this.protectedReads = setup.protectedReads(launch.files());
    this.limitsReads = !layout.readable().contains("/");
  }

  /** Does beforehand what a start with these rules would do first. */
  static void prepare(SessionSetup setup, FileRules files) throws IOException {
    if (wantsView(files.layout(), setup.protectedReads(files))) {
      setup.views().prepare(setup, files);
    }
  }

  private static boolean wantsView(FileLayout layout, ProtectedReads reads) {
    return layout.readable().contains("/") && !hidesInOpenTree(layout, reads);
  }

  Running start(WaitingProcess fork) throws IOException {
    HostView view =
        wantsView(layout, protectedReads) ? setup.views().acquire(setup, launch, false) : null;
    boolean started = false;
    try {
      SecretMounts secrets = findSecrets(view);
      // What Landlock has to hide after all, it must hide among the host's own folders.
      if (view != null && !replaceableFiles(secrets).isEmpty()) {
        return start(fork, findSecrets(null), null);
      }
      Running running = start(fork, secrets, view);
      started = true;
      return running;
    } finally {
      if (view != null && !started) {
        view.release(launch);
      }
    }
  }

  private SecretMounts findSecrets(@Nullable HostView view) throws IOException {
    // With nothing to mount, rules that start at the root go around hidden paths by themselves.
    boolean goesAround = setup.namespaces() == null && layout.readable().equals(List.of("/"));
    return SecretMounts.find(
        layout,
        List.of(),
        kept,
        setup.scratch(),
        path -> view != null ? view.protects(path) : goesAround && protectedReads.isHidden(path));
  }

  private Running start(WaitingProcess fork, SecretMounts secrets, @Nullable HostView view)
      throws IOException {
    BrokerSettings settings = setup.settings();
    Namespaces namespaces = setup.namespaces();
    Map<Stat.Identity, Integer> streams = fileStreams();
    SyscallBatch script = new SyscallBatch();
    SetupSteps.joinCgroup(script, launch.caps());
    SetupSteps.inheritFromCaller(script, launch);
    if (namespaces != null) {
      SetupSteps.unshareMounts(script);
      Mounts mounts = new Mounts(script);
      namespaces = namespaces.showing(layout, launch.files().sockets(), mounts);
      if (view != null) {
        view.show(mounts);
      }
      SetupSteps.makeRoomForOriginals(mounts, launch.callbacks().gate());
      SetupSteps.cover(mounts, namespaces, secrets, launch.callbacks().gate());
    }
    List<String> excluded = excludedFromReads(secrets);
    boolean landlockHides =
        limitsReads || !excluded.isEmpty() || (view == null && !protectedReads.isEmpty());
    ReadWatch reads = readWatch(namespaces, secrets, landlockHides);
    LinuxProcessTree.keepMinder(script);
    script.keep(
        "open the root directory",
        Syscall.OPENAT,
        Fcntl.AT_FDCWD,
        OsText.encode("/"),
        Fcntl.O_PATH | Fcntl.O_CLOEXEC);
    // Whoever lets go of a mount namespace last waits for the kernel, and that must not be the
    // command.
    script.keep(
        "hold the mount namespace",
        Syscall.OPENAT,
        Fcntl.AT_FDCWD,
        OsText.encode("/proc/self/ns/mnt"),
        Fcntl.O_RDONLY | Fcntl.O_CLOEXEC);
    SetupSteps.dropPrivileges(script);
    // To refuse truncation, Landlock walks up to the root at every open, which slows a search.
    boolean refusesTruncation =
        settings.landlockAbi() >= Landlock.ABI_TRUNCATE && !launch.expectsOnlyReads();
    // A program that starts finds the view as the host's folders are at that moment.
    boolean watchesExec = view != null || launch.callbacks().programs() != null;
    SyscallTable table =
        TABLES.computeIfAbsent(
            new TableKey(settings, reads, watchesExec, refusesTruncation), TableKey::build);
    Listener.install(script, table.filter(), settings.waitsKillably());
    List<Descriptor> pipe = Descriptor.pipe();
    try (Descriptor awaited = pipe.get(0);
        Descriptor go = pipe.get(1);
        LandlockRules layer =
            LandlockRules.forBroker(
                setup.root(), settings.landlockAbi(), landlockHides, refusesTruncation)) {
      // The process takes its other steps while the layer gets its rules.
      script.awaitByte(awaited);
      layer.enforce(script);
      Command command = view == null ? launch.command() : view.adjust(launch.command());
      fork.send(command, launch.caps().fileSizeBytes(), script);
      allowDevices(layer);
      CommandState.Spares spares =
          landlockHides ? allowReads(layer, excluded) : CommandState.Spares.NONE;
      go.write(new byte[1]);
      return fork.await(
          script,
          (minder, sent) -> {
            Descriptor pidfd = sent.takeDescriptor();
            CommandState commandState =
                new CommandState(
                    launch,
                    sent.takeDescriptor(),
                    minder,
                    streams,
                    reads,
                    protectedReads,
                    kept.stream().filter(layer::isReadable).toList(),
                    layer::isReadable,
                    alwaysReadable(),
                    spares,
                    view);
            Descriptor mountNamespace = sent.takeDescriptor();
            CompletableFuture<Void> emptied =
                Broker.serve(
                    new Listener(sent.takeDescriptor()), table, sessionState, ipc, commandState);
            Runnable release =
                () -> {
                  mountNamespace.close();
                  if (view != null) {
                    view.release(launch);
                  }
                };
            return new LinuxProcessTree(
                pidfd, emptied.whenComplete((none, failure) -> release.run()), () -> {});
          });
    }
  }

  private static boolean hidesInOpenTree(FileLayout layout, ProtectedReads reads) {
    return !layout.hiddenNames().isEmpty() || reads.liesInKeptTree();
  }

  /** The broker hides what neither mounts nor Landlock can. */
  private ReadWatch readWatch(
      @Nullable Namespaces namespaces, SecretMounts secrets, boolean landlockHides) {
    // Landlock allows all of temp, and with it whatever lies below.
    boolean inTemp =
        namespaces != null
            ? landlockHides && namespaces.carriesAnything()
            : TempFolders.ROOTS.stream()
                    .anyMatch(
                        root -> protectedReads.isOnTheWay(root) || protectedReads.isHidden(root))
                || secrets.all().stream().anyMatch(path -> TempFolders.contain(path));
    if (hidesInOpenTree(layout, protectedReads) || inTemp) {
      return ReadWatch.ALL;
    }
    return landlockHides && !protectedReads.isEmpty() ? ReadWatch.GAPS : ReadWatch.NONE;
  }

  private void allowDevices(LandlockRules layer) throws ErrnoException {
    for (String device : DeviceOpens.HARMLESS) {
      layer.allowDevice(device);
    }
    layer.allowDevice("/dev/tty");
    if (setup.namespaces() != null) {
      layer.allowDevice("/dev/pts");
    }
    for (String granted : layout.writable()) {
      layer.allowIfDevice(granted);
    }
  }

  private List<String> excludedFromReads(SecretMounts secrets) {
    if (setup.namespaces() == null) {
      // Root owns the host's disks, and anyone owns the terminal that they type into.
      return Stream.concat(Stream.of("/dev"), secrets.all().stream()).toList();
    }
    return replaceableFiles(secrets);
  }

  /** The mount that covers a file comes off when the host replaces it, as token refreshers do. */
  private List<String> replaceableFiles(SecretMounts secrets) {
    String nest = OsText.of(Objects.requireNonNull(setup.scratchStore().getParent()));
    return secrets.files().stream()
        .filter(file -> !Subtrees.contains(nest, file) && !Subtrees.anyContains(kept, file))
        .toList();
  }

  private CommandState.Spares allowReads(LandlockRules layer, List<String> excluded)
      throws IOException {
    Subtrees closed = Subtrees.of(excluded);
    for (String tree : layout.readable()) {
      layer.allowReadingAround(tree, closed, protectedReads);
    }
    // The kernel looks for a rule from the file upwards, so one close by makes each open quicker.
    layer.allowReading(OsText.of(setup.site().workspace()));
    for (List<String> trees :
        List.of(kept, TempFolders.ROOTS, alwaysReadable(), List.of("/proc"))) {
      for (String tree : trees) {
        if (!layer.isReadable(tree)) {
          layer.allowReading(tree);
        }
      }
    }
    Stdio stdio = launch.command().stdio();
    if (stdio.in() >= 0
        && (stdio.in() == stdio.terminal() || Stat.of((int) stdio.in()).type() == Stat.S_IFREG)) {
      layer.allowReading((int) stdio.in());
    }
    return SpareDirectories.prepare(kept, layout.caches(), layer, setup.scratchStore());
  }

  private List<String> alwaysReadable() {
    return Stream.concat(setup.own().stream(), Stream.of(LaunchCallbacks.GateEndpoint.ORIGINALS))
        .toList();
  }

  private Map<Stat.Identity, Integer> fileStreams() throws ErrnoException {
    Stdio stdio = launch.command().stdio();
    Map<Stat.Identity, Integer> streams = new HashMap<>();
    for (long stream : new long[] {stdio.in(), stdio.out(), stdio.err()}) {
      Stat stat = stream < 0 ? null : Stat.of((int) stream);
      if (stat != null && stat.type() == Stat.S_IFREG) {
        int access = (int) Kernel.call(Syscall.FCNTL, stream, Fcntl.F_GETFL) & Fcntl.O_ACCMODE;
        streams.merge(
            stat.identity(), access, (one, other) -> one.equals(other) ? one : Fcntl.O_RDWR);
      }
    }
    return streams;
  }
}
