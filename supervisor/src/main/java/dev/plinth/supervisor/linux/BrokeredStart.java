package dev.plinth.supervisor.linux;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Script;
import dev.plinth.bridge.linux.SeccompFilter;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.supervisor.broker.Broker;
import dev.plinth.supervisor.broker.BrokerSettings;
import dev.plinth.supervisor.broker.CallPolicy;
import dev.plinth.supervisor.broker.Commons;
import dev.plinth.supervisor.broker.DeviceOpens;
import dev.plinth.supervisor.broker.ProtectedReads;
import dev.plinth.supervisor.broker.ReadWatch;
import dev.plinth.supervisor.broker.TempSpace;
import dev.plinth.supervisor.broker.Ward;
import dev.plinth.supervisor.containment.Launch;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.containment.Running;
import dev.plinth.supervisor.containment.Stdio;
import dev.plinth.supervisor.host.Trees;
import dev.plinth.supervisor.keeper.Fork;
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
  private record FilterKey(
      BrokerSettings settings, ReadWatch reads, boolean watchesExec, boolean refusesTruncation) {}

  private static final Map<FilterKey, SeccompFilter> FILTERS = new ConcurrentHashMap<>();

  private final Ground ground;
  private final Launch launch;
  private final FileLayout layout;
  private final List<String> kept;
  private final ProtectedReads protectedReads;
  private final boolean limitsReads;

  BrokeredStart(Ground ground, Launch launch) {
    this.ground = ground;
    this.launch = launch;
    this.layout = launch.files().layout();
    this.kept = ground.kept(layout);
    this.protectedReads = ground.protectedReads(launch.files());
    this.limitsReads = !layout.readable().contains("/");
  }

  Running start(Fork fork, BrokerSettings settings, Commons commons) throws IOException {
    HostView view =
        limitsReads || hidesInOpenTree() ? null : ground.views().acquire(ground, launch, false);
    boolean started = false;
    try {
      Secrets secrets = findSecrets(view);
      // What Landlock has to hide after all, it must hide among the host's own folders.
      if (view != null && !replaceableFiles(secrets).isEmpty()) {
        return start(fork, settings, commons, findSecrets(null), null);
      }
      Running running = start(fork, settings, commons, secrets, view);
      started = true;
      return running;
    } finally {
      if (view != null && !started) {
        view.release(launch);
      }
    }
  }

  private Secrets findSecrets(@Nullable HostView view) throws IOException {
    return Secrets.find(layout, List.of(), kept, ground.scratch(), view);
  }

  private Running start(
      Fork fork, BrokerSettings settings, Commons commons, Secrets secrets, @Nullable HostView view)
      throws IOException {
    Namespaces namespaces = ground.namespaces();
    Map<Stat.Identity, Integer> streams = fileStreams();
    Script script = new Script();
    Ground.joinCgroup(script, launch.caps());
    if (namespaces != null) {
      Ground.unshareMounts(script);
      Mounts mounts = new Mounts(script);
      namespaces = namespaces.showing(layout, mounts);
      if (view != null) {
        view.show(mounts);
      }
      Ground.makeRoomForOriginals(mounts, launch.oversight().gate());
      Ground.cover(mounts, namespaces, secrets, launch.oversight().gate());
    }
    List<String> excluded = excludedFromReads(secrets);
    boolean landlockHides =
        limitsReads || !excluded.isEmpty() || (view == null && !protectedReads.isEmpty());
    ReadWatch reads = readWatch(namespaces, secrets, landlockHides);
    MindedTree.keepMinder(script);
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
    Ground.dropPrivileges(script);
    // To refuse truncation, Landlock walks up to the root at every open, which slows a search.
    boolean refusesTruncation =
        settings.landlockAbi() >= Landlock.ABI_TRUNCATE && !launch.expectsOnlyReads();
    // A program that starts finds the view as the host's folders are at that moment.
    boolean watchesExec = view != null || launch.oversight().programs() != null;
    Listener.install(
        script,
        filter(new FilterKey(settings, reads, watchesExec, refusesTruncation)),
        settings.waitsKillably());
    List<Descriptor> pipe = Descriptor.pipe();
    try (Descriptor awaited = pipe.get(0);
        Descriptor go = pipe.get(1);
        FileLayer layer =
            FileLayer.forBroker(
                ground.root(), settings.landlockAbi(), landlockHides, refusesTruncation)) {
      // The process takes its other steps while the layer gets its rules.
      script.awaitByte(awaited);
      layer.enforce(script);
      fork.send(launch.command(), launch.caps().fileSizeBytes(), script);
      allowDevices(layer);
      Ward.Spares spares = landlockHides ? allowReads(layer, excluded) : Ward.Spares.NONE;
      go.write(new byte[1]);
      return fork.await(
          script,
          (minder, sent) -> {
            Descriptor pidfd = sent.takeDescriptor();
            Ward ward =
                new Ward(
                    launch,
                    sent.takeDescriptor(),
                    minder,
                    streams,
                    reads,
                    protectedReads,
                    kept.stream().filter(layer::isReadable).toList(),
                    alwaysReadable(),
                    spares,
                    view);
            Descriptor mountNamespace = sent.takeDescriptor();
            CompletableFuture<Void> emptied =
                Broker.serve(new Listener(sent.takeDescriptor()), commons, ward);
            Runnable release =
                () -> {
                  mountNamespace.close();
                  if (view != null) {
                    view.release(launch);
                  }
                };
            return new MindedTree(
                pidfd, emptied.whenComplete((none, failure) -> release.run()), () -> {});
          });
    }
  }

  private static SeccompFilter filter(FilterKey wanted) {
    return FILTERS.computeIfAbsent(
        wanted,
        key ->
            CallPolicy.brokered(
                key.settings(), key.reads(), key.watchesExec(), key.refusesTruncation()));
  }

  private boolean hidesInOpenTree() {
    return !layout.hiddenNames().isEmpty() || protectedReads.liesInKeptTree();
  }

  /** The broker hides what neither mounts nor Landlock can. */
  private ReadWatch readWatch(
      @Nullable Namespaces namespaces, Secrets secrets, boolean landlockHides) {
    // Landlock allows all of temp, and with it whatever lies below.
    boolean inTemp =
        namespaces != null
            ? landlockHides && namespaces.carriesAnything()
            : TempSpace.ROOTS.stream().anyMatch(protectedReads::isOnTheWay)
                || secrets.all().stream()
                    .anyMatch(path -> Trees.anyContains(TempSpace.ROOTS, path));
    if (hidesInOpenTree() || inTemp) {
      return ReadWatch.ALL;
    }
    return landlockHides && !protectedReads.isEmpty() ? ReadWatch.GAPS : ReadWatch.NONE;
  }

  private void allowDevices(FileLayer layer) throws ErrnoException {
    for (String device : DeviceOpens.HARMLESS) {
      layer.allowDevice(device);
    }
    layer.allowDevice("/dev/tty");
    if (ground.namespaces() != null) {
      layer.allowDevice("/dev/pts");
    }
    for (String granted : layout.writable()) {
      layer.allowIfDevice(granted);
    }
  }

  private List<String> excludedFromReads(Secrets secrets) {
    if (ground.namespaces() == null) {
      // Root owns the host's disks, and anyone owns the terminal that they type into.
      return Stream.concat(Stream.of("/dev"), secrets.all().stream()).toList();
    }
    return replaceableFiles(secrets);
  }

  /** The mount that covers a file comes off when the host replaces it, as token refreshers do. */
  private List<String> replaceableFiles(Secrets secrets) {
    String nest = OsText.of(Objects.requireNonNull(ground.scratchStore().getParent()));
    return secrets.files().stream()
        .filter(file -> !Trees.contains(nest, file) && !Trees.anyContains(kept, file))
        .toList();
  }

  private Ward.Spares allowReads(FileLayer layer, List<String> excluded) throws IOException {
    for (String tree : layout.readable()) {
      layer.allowReadingAround(tree, excluded, protectedReads);
    }
    // The kernel looks for a rule from the file upwards, so one close by makes each open quicker.
    layer.allowReading(OsText.of(ground.site().workspace()));
    for (List<String> trees : List.of(kept, TempSpace.ROOTS, alwaysReadable(), List.of("/proc"))) {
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
    return SpareDirectories.prepare(kept, layer, ground.scratchStore());
  }

  private List<String> alwaysReadable() {
    return Stream.concat(ground.own().stream(), Stream.of(Oversight.GateDoor.ORIGINALS)).toList();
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
