package dev.plinth.supervisor.linux;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Script;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.Act;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.supervisor.broker.BrokerSettings;
import dev.plinth.supervisor.broker.CallPolicy;
import dev.plinth.supervisor.broker.TempSpace;
import dev.plinth.supervisor.containment.Command;
import dev.plinth.supervisor.containment.Launch;
import dev.plinth.supervisor.containment.NetworkRules;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.containment.Running;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.host.Trees;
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
final class MountedStart {
  private static final int CLONE_NEWUSER = 0x10000000;

  private final Ground ground;
  private final Namespaces namespaces;
  private final Launch launch;
  private final FileLayout layout;
  private final Script script = new Script();

  /**
   * The roots that exist and that the rules really allow: a grant of a floor path lifts nothing.
   */
  private final List<String> writable;

  MountedStart(Ground ground, Namespaces namespaces, Launch launch) {
    this.ground = ground;
    this.launch = launch;
    this.layout = launch.files().layout();
    Ground.joinCgroup(script, launch.caps());
    Ground.unshareMounts(script);
    this.namespaces = namespaces.showing(layout, new Mounts(script));
    this.writable =
        Stream.concat(layout.writable().stream(), layout.caches().stream())
            .filter(
                root -> isMountable(root) && launch.files().judgeWrite(root, Act.MODIFY) == null)
            .toList();
  }

  Running start() throws IOException {
    if (!layout.readable().contains("/")) {
      throw new IOException(
          "limit what is read (filesystem.read) in the mounts tier: use a profile without that limit");
    }
    // A writable root is mounted on top of the view, and would uncover what is hidden in it.
    HostView view =
        ground.protectedReads(launch.files()).liesInKeptTree()
            ? null
            : ground.views().acquire(ground, launch, true);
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
    FloorSurvey floor = new FloorSurvey(launch.files(), writable, ground.site().workspace());
    List<String> kept = ground.kept(layout);
    Secrets secrets = Secrets.find(layout, floor.hiddenByName(), kept, ground.scratch(), view);
    NetworkRules.Openings openings = launch.network().openAll();

    Mounts mounts = new Mounts(script);
    Ground.makeRoomForOriginals(mounts, launch.oversight().gate());
    Script.Result writableProc = mounts.detach("/proc");
    mountFloor(mounts, floor.present(), view);
    Ground.cover(mounts, namespaces, secrets, launch.oversight().gate());
    MindedTree.keepMinder(script);
    enterOwnUserNamespace(script, writableProc);
    Ground.dropPrivileges(script);

    boolean landlockCoversSockets = ground.features().landlockAbi() >= Landlock.ABI_RESOLVE_UNIX;
    try (FileLayer sockets = landlockCoversSockets ? socketLayer(openings.sockets()) : null) {
      if (sockets != null) {
        sockets.enforce(script);
      }
      boolean interop = ground.features().wslInterop();
      Listener.installWithoutListener(
          script, CallPolicy.unbrokered(landlockCoversSockets || interop, interop));
      return launch(floor);
    }
  }

  private Running launch(FloorSurvey floor) throws IOException {
    Oversight.GateDoor door = launch.oversight().gate();
    GateFifo gate = door == null ? null : new GateFifo(ground.scratch().newPath(), door);
    Command command = launch.command();
    if (gate != null) {
      Map<String, String> environment = new LinkedHashMap<>(command.environment());
      environment.put(Oversight.GateDoor.ADDRESS_VARIABLE, gate.address());
      command =
          new Command(
              command.argv(), environment, command.directory(), command.umask(), command.stdio());
    }
    Quarantine quarantine =
        new Quarantine(new Nest(ground.site().home()), launch.oversight().denials());
    try {
      Running running =
          ground
              .keeper()
              .start(
                  command,
                  launch.caps().fileSizeBytes(),
                  script,
                  (minder, sent) ->
                      new MindedTree(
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
    if (launch.files() instanceof FileScope scope) {
      scope.starts().stream()
          .filter(this::isMountable)
          .forEach(start -> keepInPlace(mounts, OsText.path(start), steps));
    }
    for (String root : writable) {
      Script.Result original = mounts.detach(root);
      steps.put(root, () -> mounts.attach(original, root));
    }
    if (view != null) {
      view.show(mounts);
    }
    mounts.makeReadOnly("/");
    TempSpace.ROOTS.stream()
        .filter(temp -> !namespaces.isVisible(temp))
        .forEach(mounts::makeWritable);
    steps.values().forEach(Runnable::run);
  }

  /** A mount point cannot be renamed or removed, so nothing on the way can be swapped. */
  private void keepInPlace(Mounts mounts, @Nullable Path folder, Map<String, Runnable> steps) {
    for (Path up = folder;
        up != null && Trees.anyContains(writable, OsText.of(up));
        up = up.getParent()) {
      String path = OsText.of(up);
      steps.putIfAbsent(path, () -> mounts.attach(mounts.detach(path), path));
    }
  }

  /** Without one, a command could trace its siblings, or use their mounts through /proc. */
  private static void enterOwnUserNamespace(Script script, Script.Result proc) {
    script.add("make a user namespace", Syscall.UNSHARE, CLONE_NEWUSER);
    Map.of("uid_map", Processes.userId(), "gid_map", Processes.groupId())
        .forEach(
            (file, id) -> {
              byte[] map = OsText.encode(id + " " + id + " 1");
              Script.Result opened =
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

  private FileLayer socketLayer(List<String> granted) throws ErrnoException {
    FileLayer layer = FileLayer.forSocketsOnly(ground.root(), ground.features().landlockAbi());
    List<String> open = new ArrayList<>(granted);
    if (!namespaces.carriesAnything()) {
      open.addAll(TempSpace.ROOTS);
    }
    if (ground.features().wslInterop()) {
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
