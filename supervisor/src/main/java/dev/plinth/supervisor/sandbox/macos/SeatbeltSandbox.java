package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.darwin.Terminals;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.GitDataWrites;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.NetworkRules.Openings;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One session on macOS. Each command gets a policy of its own. */
final class SeatbeltSandbox implements Sandbox {
  private static final int MAX_MADE_BY_GATE = 100_000;

  /** New to the commands of any session that were running, and yet to stay. */
  private static final Set<String> MADE_BY_GATE = ConcurrentHashMap.newKeySet();

  private final MacSystem mac;
  private final DenialLog log;
  private final SandboxPaths site;
  private final String workspace;
  private final List<String> openInNest;
  private final SessionFolder folder;
  private final Keeper keeper;
  private final AtomicLong calls = new AtomicLong();

  /** A failure's message completes "cannot ...". */
  SeatbeltSandbox(MacSystem mac, DenialLog log, SandboxPaths site) throws IOException {
    this.mac = mac;
    this.log = log;
    this.site = site;
    workspace = OsText.of(site.workspace().toRealPath());
    openInNest = PolicyInputs.openInNest(site.home());
    folder = new SessionFolder(mac.tools().xcrunCache());
    try {
      keeper = Keeper.spawn(mac.keeper());
    } catch (IOException e) {
      folder.remove();
      throw e;
    }
  }

  @Override
  public Running start(Launch launch) {
    LaunchCallbacks.GateEndpoint endpoint = launch.callbacks().gate();
    String mark = Violation.TAG_PREFIX + keeper.pid() + "." + calls.incrementAndGet();
    CompletableFuture<Void> over = new CompletableFuture<>();
    CompletableFuture<Void> ignored = over.thenRun(() -> log.forget(mark));
    boolean started = false;
    try {
      String gate = null;
      if (endpoint != null) {
        GateSocket socket = new GateSocket(folder.newSocket(), endpoint);
        ignored = over.thenRun(socket::close);
        gate = socket.address();
      }
      makeLoneCache(launch.files().layout());
      boolean surveyed = !SeatbeltPolicy.isPrivileged(launch.files());
      FloorSurvey survey = surveyed ? FloorSurvey.of(launch.files()) : FloorSurvey.NONE;
      Runnable inspection =
          surveyed
              ? () ->
                  survey.quarantineNew(launch.files(), MADE_BY_GATE, launch.callbacks().denials())
              : () -> noteMadeByGate(launch.files());
      Path policy = folder.writePolicy(mark, policyFor(launch, mark, gate, survey));
      ignored = over.thenRun(() -> FileTrees.remove(policy));
      Command wrapped = wrap(launch, policy, gate);
      log.listen(mark, violation -> report(violation, launch));
      Running running =
          new MarkedCommand(
              mac,
              mark,
              launch.command(),
              MacMinder.start(keeper, wrapped, launch.caps().fileSizeBytes(), inspection));
      ignored = running.treeGone().thenRun(() -> over.complete(null));
      started = true;
      return running;
    } catch (IOException e) {
      throw failure(e);
    } finally {
      if (!started) {
        over.complete(null);
      }
    }
  }

  @Override
  public Pty openTerminal() {
    try {
      List<Descriptor> ends = Terminals.open();
      return new Pty(ends.get(0).release(), ends.get(1).release());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public Optional<String> tempDirectory() {
    return Optional.of(folder.temp());
  }

  @Override
  public boolean sharesHostNetwork() {
    return true;
  }

  @Override
  public int newTcpSocket(boolean ipv6) {
    throw new UnsupportedOperationException("commands on macOS use the host's own network");
  }

  @Override
  public boolean isAlive() {
    return keeper.isAlive();
  }

  @Override
  public void close() {
    keeper.close();
    mac.sweep(sessionMark());
    folder.remove();
    FileTrees.remove(site.scratch());
  }

  static PlinthException failure(IOException cause) {
    return new PlinthException(
        "cannot " + cause.getMessage() + ". Nothing ran; `plinth doctor` checks this host.", cause);
  }

  /** The keeper works this name out too, to end the session if the supervisor dies. */
  private String sessionMark() {
    return "dev.plinth.session." + keeper.pid();
  }

  private String policyFor(Launch launch, String mark, @Nullable String gate, FloorSurvey survey)
      throws IOException {
    FileRules files = launch.files();
    long terminal = launch.command().stdio().terminal();
    PolicyInputs extras =
        new PolicyInputs(
            workspace,
            openInNest,
            folder.temp(),
            terminal == Stdio.NO_TERMINAL ? null : Terminals.nameOf((int) terminal),
            gate,
            hasFreePorts(files) ? mac.tools().listeningPorts() : null,
            survey.withReadOnly(launch.readOnly()),
            List.of(sessionMark(), mark),
            mark);
    Openings open = launch.network().openAll();
    // Seatbelt sees /private/var where an ssh agent says /var.
    List<String> sockets =
        open.sockets().stream()
            .map(OsText::path)
            .filter(Path::isAbsolute)
            .map(LinkResolver::resolve)
            .map(OsText::of)
            .toList();
    return SeatbeltPolicy.write(
        files, new Openings(open.connect(), open.listen(), sockets), extras);
  }

  private static void noteMadeByGate(FileRules files) {
    if (files.exception() instanceof GitDataWrites) {
      try {
        FloorSurvey after = FloorSurvey.of(files);
        if (MADE_BY_GATE.size() > MAX_MADE_BY_GATE) {
          MADE_BY_GATE.clear();
        }
        MADE_BY_GATE.addAll(after.allowed);
      } catch (IOException e) {
        // The survey of the command that asked for git fails too, and says so.
      }
    }
  }

  /** Not for a call that only reads, nor under a profile that limits reads, such as strict. */
  private static boolean hasFreePorts(FileRules files) {
    FileLayout layout = files.layout();
    return !SeatbeltPolicy.isPrivileged(files)
        && !layout.writable().isEmpty()
        && layout.readable().contains("/");
  }

  private Command wrap(Launch launch, Path policy, @Nullable String gate) {
    Command command = launch.command();
    boolean privileged = SeatbeltPolicy.isPrivileged(launch.files());
    String program = command.argv().get(0);
    List<String> argv = new ArrayList<>(List.of(mac.sandboxExec(), "-f", OsText.of(policy), "--"));
    argv.add(privileged ? mac.tools().behind(program) : program);
    argv.addAll(command.argv().subList(1, command.argv().size()));
    return new Command(
        argv,
        environment(command, privileged, gate),
        command.directory(),
        command.umask(),
        command.stdio());
  }

  private Map<String, String> environment(
      Command command, boolean privileged, @Nullable String gate) {
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    // Without System Integrity Protection, these would load code before the policy applies.
    environment.keySet().removeIf(name -> name.startsWith("DYLD_"));
    if (privileged) {
      // Each of these tells Apple's launchers which program to run.
      environment
          .keySet()
          .removeIf(name -> name.matches("DEVELOPER_DIR|SDKROOT|TOOLCHAINS|xcrun_.*"));
    }
    String temp = folder.temp();
    environment.computeIfPresent(
        "PATH", (name, path) -> beforeApples(SessionFolder.toolsBeside(temp), path));
    environment.put("TMPDIR", temp);
    List.of("TMP", "TEMP").forEach(name -> environment.replace(name, temp));
    // Apple's git and compilers keep a cache, zsh its here-documents, and clang its modules.
    environment.put("xcrun_db", folder.xcrunCache(privileged));
    environment.put("TMPPREFIX", temp + "/zsh");
    environment.putIfAbsent("CLANG_MODULE_CACHE_PATH", temp + "/clang-modules");
    // A JVM ignores TMPDIR, and Seatbelt's localhost misses the mapped address that it would use.
    String jvm = "-Djava.io.tmpdir=" + temp + " -Djava.net.preferIPv4Stack=true";
    environment.merge(
        "JAVA_TOOL_OPTIONS", jvm, (given, own) -> given.contains(own) ? given : own + " " + given);
    environment.compute(LaunchCallbacks.GateEndpoint.ADDRESS_VARIABLE, (name, inherited) -> gate);
    return environment;
  }

  /** A person who has put GNU's tools first keeps them. */
  private static String beforeApples(String tools, String path) {
    List<String> folders = new ArrayList<>(List.of(path.split(":", -1)));
    if (folders.contains("/usr/bin") && !folders.contains(tools)) {
      folders.add(folders.indexOf("/usr/bin"), tools);
    }
    return String.join(":", folders);
  }

  /** A command cannot make a root's parents, and a workspace's private cache starts without any. */
  private static void makeLoneCache(FileLayout layout) {
    if (layout.caches().size() == 1) {
      Nest.createPrivate(OsText.path(layout.caches().get(0)));
    }
  }

  private static void report(Violation violation, Launch launch) {
    Denial denial = violation.explain(launch.files(), launch.network());
    if (denial != null) {
      launch.callbacks().denials().accept(denial);
    }
  }
}
