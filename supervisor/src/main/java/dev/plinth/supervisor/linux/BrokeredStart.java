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
import java.nio.file.Path;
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
  private final Secrets secrets;
  private final boolean limitsReads;

  BrokeredStart(Ground ground, Launch launch) throws IOException {
    this.ground = ground;
    this.launch = launch;
    this.layout = launch.files().layout();
    this.kept = ground.kept(layout);
    this.secrets = Secrets.find(layout, List.of(), kept, ground.scratch());
    this.limitsReads = !layout.readable().contains("/");
  }

  Running start(Fork fork, BrokerSettings settings, Commons commons) throws IOException {
    Namespaces namespaces = ground.namespaces();
    Map<Stat.Identity, Integer> streams = fileStreams();
    Script script = new Script();
    Ground.joinCgroup(script, launch.caps());
    if (namespaces != null) {
      Ground.unshareMounts(script);
      Mounts mounts = new Mounts(script);
      namespaces = namespaces.showing(layout, mounts);
      Ground.makeRoomForOriginals(mounts, launch.oversight().gate());
      Ground.cover(mounts, namespaces, secrets, launch.oversight().gate());
    }
    ReadWatch reads = readWatch(namespaces);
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
    List<String> excluded = excludedFromReads();
    boolean landlockHides = limitsReads || !excluded.isEmpty();
    // To refuse truncation, Landlock walks up to the root at every open, which slows a search.
    boolean refusesTruncation =
        settings.landlockAbi() >= Landlock.ABI_TRUNCATE && !launch.expectsOnlyReads();
    Listener.install(script, filter(settings, reads, refusesTruncation), settings.waitsKillably());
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
                    secrets.substitutes(),
                    alwaysReadable(),
                    spares);
            Descriptor mountNamespace = sent.takeDescriptor();
            CompletableFuture<Void> emptied =
                Broker.serve(new Listener(sent.takeDescriptor()), commons, ward);
            return new MindedTree(
                pidfd, emptied.whenComplete((none, failure) -> mountNamespace.close()), () -> {});
          });
    }
  }

  private SeccompFilter filter(
      BrokerSettings settings, ReadWatch reads, boolean refusesTruncation) {
    return FILTERS.computeIfAbsent(
        new FilterKey(settings, reads, launch.oversight().programs() != null, refusesTruncation),
        key ->
            CallPolicy.brokered(
                key.settings(), key.reads(), key.watchesExec(), key.refusesTruncation()));
  }

  /** The broker hides what neither mounts nor Landlock can. */
  private ReadWatch readWatch(@Nullable Namespaces namespaces) {
    if (!layout.hiddenNames().isEmpty()) {
      return ReadWatch.ALL;
    }
    if (namespaces != null) {
      return limitsReads && namespaces.carriesAnything() ? ReadWatch.ALL : ReadWatch.NONE;
    }
    boolean exposed =
        secrets.all().stream()
            .anyMatch(
                path -> Trees.anyContains(kept, path) || Trees.anyContains(TempSpace.ROOTS, path));
    if (exposed) {
      return ReadWatch.ALL;
    }
    return secrets.substitutes().isEmpty() ? ReadWatch.NONE : ReadWatch.SUBSTITUTES;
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

  private List<String> excludedFromReads() {
    if (ground.namespaces() == null) {
      // Root owns the host's disks, and anyone owns the terminal that they type into.
      return Stream.concat(Stream.of("/dev"), secrets.all().stream()).toList();
    }
    // The mount that covers a file comes off when the host replaces it, as token refreshers do.
    String nest = OsText.of(Objects.requireNonNull(ground.scratchStore().getParent()));
    return secrets.files().stream()
        .filter(file -> !Trees.contains(nest, file) && !Trees.anyContains(kept, file))
        .toList();
  }

  private Ward.Spares allowReads(FileLayer layer, List<String> excluded) throws IOException {
    for (String tree : layout.readable()) {
      layer.allowReadingAround(tree, excluded);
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
    for (Path substitute : secrets.substitutes().values()) {
      layer.allowReading(OsText.of(substitute));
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
