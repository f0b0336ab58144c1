package dev.plinth.supervisor.sandbox.linux.mounts;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.dispatch.SyscallTable;
import dev.plinth.supervisor.sandbox.linux.setup.HostView;
import dev.plinth.supervisor.sandbox.linux.setup.LandlockRules;
import dev.plinth.supervisor.sandbox.linux.setup.LinuxProcessTree;
import dev.plinth.supervisor.sandbox.linux.setup.Mounts;
import dev.plinth.supervisor.sandbox.linux.setup.Namespaces;
import dev.plinth.supervisor.sandbox.linux.setup.SecretMounts;
import dev.plinth.supervisor.sandbox.linux.setup.SessionSetup;
import dev.plinth.supervisor.sandbox.linux.setup.SetupSteps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts one command in the tier without a broker, where read-only mounts are the boundary. */
public final class MountedStart {
  private static final int CLONE_NEWUSER = 0x10000000;

  private final SessionSetup setup;
  private final Namespaces namespaces;
  private final Launch launch;
  private final FileLayout layout;
  private final ReadLimits reads;
  private final SyscallBatch script = new SyscallBatch();

  /**
   * The roots that exist and that the rules really allow: a grant of a floor path lifts nothing.
   */
  private final List<String> writable;

  public MountedStart(SessionSetup setup, Namespaces namespaces, Launch launch) {
    this.setup = setup;
    this.launch = launch;
    this.layout = launch.files().layout();
    this.reads = new ReadLimits(setup, launch);
    SetupSteps.joinCgroup(script, launch.caps());
    SetupSteps.inheritFromCaller(script, launch);
    SetupSteps.unshareMounts(script);
    this.namespaces = namespaces.showing(layout, launch.files().sockets(), new Mounts(script));
    this.writable =
        Stream.concat(layout.writable().stream(), layout.caches().stream())
            .filter(
                root -> isMountable(root) && launch.files().judgeWrite(root, Act.MODIFY) == null)
            .toList();
  }

  public Running start() throws IOException {
    // A writable root is mounted on top of the view, and would uncover what is hidden in it.
    HostView view =
        reads.apply() || setup.protectedReads(launch.files()).liesInKeptTree()
            ? null
            : setup.views().acquire(setup, launch, true);
    if (view == null) {
      return start(null);
    }
    try {
      Running running = start(view);
      CompletableFuture<?> unused =
          running.treeGone().whenComplete((none, failure) -> view.release(launch));
      return running;
    } catch (IOException | RuntimeException e) {
      view.release(launch);
      throw e;
    }
  }

  private Running start(@Nullable HostView view) throws IOException {
    FloorScan floor = new FloorScan(launch.files(), writable, setup.site().workspace());
    List<String> kept = setup.kept(layout);
    SecretMounts secrets =
        SecretMounts.find(
            layout,
            floor.hiddenByName(),
            kept,
            setup.scratch(),
            path -> view != null && view.protects(path));
    if (reads.apply()) {
      secrets.closeCarried(namespaces, reads.open());
    }
    NetworkRules.Openings openings = launch.network().openAll();

    Mounts mounts = new Mounts(script);
    SetupSteps.makeRoomForOriginals(mounts, launch.callbacks().gate());
    SyscallBatch.Result writableProc = mounts.detach("/proc");
    mountFloor(
        mounts, Stream.concat(floor.present().stream(), launch.readOnly().stream()).toList(), view);
    SetupSteps.cover(mounts, namespaces, secrets, launch.callbacks().gate());
    LinuxProcessTree.keepMinder(script);
    enterOwnUserNamespace(script, writableProc);
    SetupSteps.dropPrivileges(script);

    boolean landlockCoversSockets = setup.settings().landlockAbi() >= Landlock.ABI_RESOLVE_UNIX;
    try (LandlockRules sockets = landlockCoversSockets ? socketLayer(openings.sockets()) : null;
        LandlockRules readable = reads.apply() ? reads.layer(secrets) : null) {
      if (sockets != null) {
        sockets.enforce(script);
      }
      if (readable != null) {
        readable.enforce(script);
      }
      boolean interop = setup.settings().wslInterop();
      Listener.installWithoutListener(
          script, new SyscallTable(landlockCoversSockets || interop, interop).filter());
      return launch(floor, view == null ? launch.command() : view.adjust(launch.command()));
    }
  }

  private Running launch(FloorScan floor, Command given) throws IOException {
    LaunchCallbacks.GateEndpoint endpoint = launch.callbacks().gate();
    GateFifo gate = endpoint == null ? null : new GateFifo(setup.scratch().newPath(), endpoint);
    Command command = given;
    if (gate != null) {
      Map<String, String> environment = new LinkedHashMap<>(command.environment());
      environment.put(LaunchCallbacks.GateEndpoint.ADDRESS_VARIABLE, gate.address());
      command =
          new Command(
              command.argv(), environment, command.directory(), command.umask(), command.stdio());
    }
    Quarantine quarantine =
        new Quarantine(new Nest(setup.site().home()), launch.callbacks().denials());
    try {
      Running running =
          setup
              .keeper()
              .start(
                  command,
                  launch.caps().fileSizeBytes(),
                  script,
                  (minder, sent) ->
                      new LinuxProcessTree(
                          sent.takeDescriptor(),
                          CompletableFuture.completedFuture(null),
                          () -> floor.forEachNew(quarantine::move)));
      if (gate != null) {
        gate.serve(running);
      }
      return running;
    } catch (IOException e) {
      if (gate != null) {
        gate.close();
      }
      throw e;
    }
  }

  /** Everything is read-only but temp and the writable roots, and in those the floor is again. */
  private void mountFloor(Mounts mounts, List<String> floor, @Nullable HostView view) {
    // Sorted, so that each mount goes on top of its ancestors'.
    Map<String, Runnable> steps = new TreeMap<>();
    for (String path : floor) {
      if (isMountable(path)) {
        keepInPlace(mounts, OsText.path(path).getParent(), steps);
        steps.put(path, () -> mounts.attach(mounts.detachReadOnly(path), path));
      }
    }
    launch.files().starts().stream()
        .filter(this::isMountable)
        .forEach(start -> keepInPlace(mounts, OsText.path(start), steps));
    for (String root : writable) {
      SyscallBatch.Result original = mounts.detach(root);
      steps.put(root, () -> mounts.attach(original, root));
    }
    if (view != null) {
      view.show(mounts);
    }
    mounts.makeReadOnly("/");
    TempFolders.ROOTS.stream()
        .filter(temp -> !namespaces.isVisible(temp))
        .forEach(mounts::makeWritable);
    steps.values().forEach(Runnable::run);
  }

  /** A mount point cannot be renamed or removed, so nothing on the way can be swapped. */
  private void keepInPlace(Mounts mounts, @Nullable Path folder, Map<String, Runnable> steps) {
    for (Path up = folder;
        up != null && Subtrees.anyContains(writable, OsText.of(up));
        up = up.getParent()) {
      String path = OsText.of(up);
      steps.putIfAbsent(path, () -> mounts.attach(mounts.detach(path), path));
    }
  }

  /** Without one, a command could trace its siblings, or use their mounts through /proc. */
  private static void enterOwnUserNamespace(SyscallBatch script, SyscallBatch.Result proc) {
    script.add("make a user namespace", Syscall.UNSHARE, CLONE_NEWUSER);
    Map.of("uid_map", Processes.userId(), "gid_map", Processes.groupId())
        .forEach(
            (file, id) -> {
              byte[] map = OsText.encode(id + " " + id + " 1");
              SyscallBatch.Result opened =
                  script.add(
                      "open " + file,
                      Syscall.OPENAT,
                      proc,
                      OsText.encode("self/" + file),
                      O_WRONLY | O_CLOEXEC);
              script.add(
                  "map the user into a user namespace", Syscall.WRITE, opened, map, map.length);
            });
  }

  private LandlockRules socketLayer(List<String> granted) throws ErrnoException {
    LandlockRules layer =
        LandlockRules.forSocketsOnly(setup.root(), setup.settings().landlockAbi());
    List<String> open = new ArrayList<>(granted);
    if (!namespaces.carriesAnything()) {
      open.addAll(TempFolders.ROOTS);
    }
    if (setup.settings().wslInterop()) {
      open.add(BrokerSettings.WSL_SOCKETS);
    }
    for (String path : open) {
      layer.allowSockets(path);
    }
    return layer;
  }

  private boolean isMountable(String path) {
    return namespaces.isVisible(path) && Files.exists(OsText.path(path), LinkOption.NOFOLLOW_LINKS);
  }
}
