package dev.plinth.supervisor.sandbox.linux.setup;

import static dev.plinth.bridge.linux.Fcntl.AT_FDCWD;

import dev.plinth.bridge.linux.Capabilities;
import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.broker.DeviceOpens;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A session's own users, mounts, processes, IPC and network, with a private /tmp and /dev. */
public final class Namespaces {
  static final int CLONE_NEWNS = 0x20000;

  /** An empty file and an empty directory that nobody may open, for covering hidden paths. */
  static final String CLOSED_FILE = LaunchCallbacks.GateEndpoint.ORIGINALS + "/.closed-file";

  static final String CLOSED_DIRECTORY =
      LaunchCallbacks.GateEndpoint.ORIGINALS + "/.closed-directory";

  /** Holds the host's /tmp and the mirrors. Only the keeper's capabilities open it. */
  static final String HOST_MOUNTS = LaunchCallbacks.GateEndpoint.ORIGINALS + "/.host";

  private static final long USER_MOUNT_PID_IPC_NET =
      0x10000000 | CLONE_NEWNS | 0x20000000 | 0x8000000 | 0x40000000;
  private static final List<String> REPLACED = List.of("/tmp", "/dev");
  private static final long SIOCSIFFLAGS = 0x8914;
  private static final short IFF_UP = 1;

  /** Host paths in the replaced directories that stay visible, none inside another. */
  private final List<String> carried = new ArrayList<>();

  private final Map<String, String> links = new TreeMap<>();

  /** With {@code hostTemp}, /tmp is the host's, and the broker must guard what it holds. */
  public Namespaces(SandboxPaths site, Distribution distribution, boolean hostTemp) {
    List<Path> wanted = new ArrayList<>(site.visible());
    wanted.addAll(List.of(site.workspace(), site.home(), distribution.root()));
    Set<String> real = new TreeSet<>();
    for (Path path : wanted) {
      String given = OsText.of(path);
      if (Subtrees.anyContains(REPLACED, given) || path.equals(site.home())) {
        resolve(path)
            .ifPresent(
                resolved -> {
                  real.add(resolved);
                  links.put(given, resolved);
                });
      }
    }
    // The host's /tmp as a whole takes the place of the private one as the workspace, or on
    // request.
    real.removeIf(
        path ->
            (REPLACED.contains(path) || TempFolders.ROOTS.contains(path))
                && !path.equals(OsText.of(site.workspace())));
    if (hostTemp) {
      real.add("/tmp");
    }
    for (String path : real) {
      if (!isVisible(path)) {
        carried.add(path);
      }
    }
    links
        .entrySet()
        .removeIf(link -> link.getKey().equals(link.getValue()) || isVisible(link.getKey()));
  }

  private Namespaces(List<String> carried) {
    this.carried.addAll(carried);
  }

  public static Namespaces forAnySession() {
    return new Namespaces(List.of());
  }

  /** Adds the mounts that show one command those of its roots which lie in the host's /tmp. */
  public Namespaces showing(FileLayout layout, List<String> sockets, Mounts mounts) {
    Namespaces wider = new Namespaces(carried);
    Stream.of(layout.writable(), layout.caches(), layout.readable(), sockets)
        .flatMap(List::stream)
        .filter(path -> path.startsWith("/tmp/"))
        .sorted()
        .forEach(
            path -> {
              if (!wider.isVisible(path) && Files.exists(OsText.path(path))) {
                wider.carried.add(path);
                place(mounts, mounts.detach(HOST_MOUNTS + path), path);
              }
            });
    return wider;
  }

  /** Whether a host path means the same file inside. */
  public boolean isVisible(String path) {
    return !Subtrees.anyContains(REPLACED, path) || Subtrees.anyContains(carried, path);
  }

  List<String> carried() {
    return List.copyOf(carried);
  }

  /** Whether the private temp is an ancestor of something of the host's. */
  public boolean carriesAnything() {
    return !carried.isEmpty();
  }

  /** Whether {@link #enter} sets up nothing that belongs to this session's paths. */
  public boolean suitAnySession() {
    return carried.isEmpty() && links.isEmpty();
  }

  /** Moves the keeper in, and adds the steps that furnish the place. */
  public void enter(Keeper keeper, SyscallBatch script) throws IOException {
    keeper.isolate(
        USER_MOUNT_PID_IPC_NET,
        idMap("uid_map", Processes.userId(), Capabilities.CAP_SETUID),
        idMap("gid_map", Processes.groupId(), Capabilities.CAP_SETGID));
    Mounts mounts = new Mounts(script);
    mounts.stopPropagating();
    Map<String, SyscallBatch.Result> trees = new LinkedHashMap<>();
    Stream.of(DeviceOpens.HARMLESS, List.of("/dev/tty"), carried)
        .flatMap(List::stream)
        .distinct()
        .forEach(path -> trees.put(path, mounts.detach(path)));
    SyscallBatch.Result hostTemp = mounts.detach("/tmp");
    script.tryTo(Syscall.UMASK, 0);
    mounts.fresh("tmpfs", "/tmp", Mounts.MS_NOSUID_NODEV, "mode=1777");
    furnishDevices(mounts);
    mounts.directory(HOST_MOUNTS, 0);
    place(mounts, hostTemp, HOST_MOUNTS + "/tmp", true);
    trees.forEach((path, tree) -> place(mounts, tree, path));
    links.forEach(
        (path, target) -> {
          makeParents(mounts, path);
          mounts.link(path, target);
        });
    mounts.fresh("proc", "/proc", Mounts.MS_NOSUID_NODEV | Mounts.MS_NOSUID_NOEXEC, "");
    startLoopback(script);
  }

  private static void furnishDevices(Mounts mounts) {
    mounts.fresh("tmpfs", "/dev", Mounts.MS_NOSUID_NODEV, "mode=755");
    List.of("/dev/shm", "/dev/pts", LaunchCallbacks.GateEndpoint.ORIGINALS)
        .forEach(path -> mounts.directory(path, 0755));
    mounts.fresh("tmpfs", "/dev/shm", Mounts.MS_NOSUID_NODEV, "mode=1777");
    mounts.directory("/dev/shm/.runtime", 0700);
    mounts.fresh(
        "devpts", "/dev/pts", Mounts.MS_NOSUID_NOEXEC, "newinstance,ptmxmode=666,mode=600");
    mounts.link("/dev/ptmx", "pts/ptmx");
    mounts.link("/dev/fd", "/proc/self/fd");
    mounts.link("/dev/stdin", "/proc/self/fd/0");
    mounts.link("/dev/stdout", "/proc/self/fd/1");
    mounts.link("/dev/stderr", "/proc/self/fd/2");
    mounts.file(CLOSED_FILE, 0);
    mounts.directory(CLOSED_DIRECTORY, 0);
  }

  private static void startLoopback(SyscallBatch script) {
    SyscallBatch.Result socket =
        script.add("make a socket", Syscall.SOCKET, Sockets.AF_INET, Sockets.SOCK_DGRAM, 0);
    ByteBuffer request = Kernel.struct(40).put(0, OsText.encode("lo")).putShort(16, IFF_UP);
    script.add("start the loopback interface", Syscall.IOCTL, socket, SIOCSIFFLAGS, request);
    script.tryTo(Syscall.CLOSE, socket);
    // Root can listen on port 80 outside, and needs no capability for it in here.
    SyscallBatch.Result setting =
        script.tryTo(
            Syscall.OPENAT,
            AT_FDCWD,
            OsText.encode("/proc/sys/net/ipv4/ip_unprivileged_port_start"),
            Fcntl.O_WRONLY);
    script.tryTo(Syscall.WRITE, setting, OsText.encode("0"), 1);
    script.tryTo(Syscall.CLOSE, setting);
  }

  private static void place(Mounts mounts, SyscallBatch.Result tree, String path) {
    place(mounts, tree, path, Files.isDirectory(OsText.path(path)));
  }

  private static void place(
      Mounts mounts, SyscallBatch.Result tree, String path, boolean directory) {
    makeParents(mounts, path);
    if (directory) {
      mounts.directory(path, 0755);
    } else {
      mounts.file(path, 0644);
    }
    mounts.attach(tree, path);
  }

  private static void makeParents(Mounts mounts, String path) {
    for (int slash = path.indexOf('/', "/tmp/".length());
        slash > 0;
        slash = path.indexOf('/', slash + 1)) {
      mounts.directory(path.substring(0, slash), 0755);
    }
  }

  /** Every id as itself where that is allowed, so that files show their real owners. */
  private static String idMap(String file, int own, int capability) throws ErrnoException {
    if (!Capabilities.has(capability)) {
      return own + " " + own + " 1";
    }
    return Proc.host()
        .read("self/" + file)
        .lines()
        .map(range -> range.strip().split(" +", 3))
        .map(range -> range[0] + " " + range[0] + " " + range[2])
        .collect(Collectors.joining("\n"));
  }

  private static Optional<String> resolve(Path path) {
    try {
      return Optional.of(OsText.of(path.toRealPath()));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }
}
