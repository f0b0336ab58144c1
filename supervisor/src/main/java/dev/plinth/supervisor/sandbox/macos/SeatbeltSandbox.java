package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.darwin.Terminals;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One session on macOS. Each command gets a policy of its own. */
final class SeatbeltSandbox implements Sandbox {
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
    folder = new SessionFolder();
    try {
      keeper = Keeper.spawn(mac.keeper());
    } catch (IOException e) {
      folder.remove();
      throw e;
    }
  }

  @Override
  public Running start(Launch launch) {
    LaunchCallbacks.GateDoor door = launch.callbacks().gate();
    String mark = Violation.TAG_PREFIX + keeper.pid() + "." + calls.incrementAndGet();
    CompletableFuture<Void> over = new CompletableFuture<>();
    CompletableFuture<Void> ignored = over.thenRun(() -> log.forget(mark));
    boolean started = false;
    try {
      String gate = null;
      if (door != null) {
        GateSocket socket = new GateSocket(folder.newSocket(), door);
        ignored = over.thenRun(socket::close);
        gate = socket.address();
      }
      makeLoneCache(launch.files().layout());
      Command wrapped = wrap(launch, mark, gate);
      log.listen(mark, violation -> report(violation, launch));
      Running running =
          new MarkedCommand(
              mac,
              mark,
              launch.command(),
              MacMinder.start(keeper, wrapped, launch.caps().fileSizeBytes()));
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

  private Command wrap(Launch launch, String mark, @Nullable String gate) throws IOException {
    Command command = launch.command();
    long terminal = command.stdio().terminal();
    PolicyInputs extras =
        new PolicyInputs(
            workspace,
            openInNest,
            folder.temp(),
            terminal == Stdio.NO_TERMINAL ? null : Terminals.nameOf((int) terminal),
            gate,
            List.of(sessionMark(), mark),
            mark);
    String policy = SeatbeltPolicy.write(launch.files(), launch.network().openAll(), extras);
    List<String> argv = new ArrayList<>(List.of(mac.sandboxExec(), "-p", policy, "--"));
    argv.addAll(command.argv());
    return new Command(
        argv, environment(command, gate), command.directory(), command.umask(), command.stdio());
  }

  private Map<String, String> environment(Command command, @Nullable String gate) {
    Map<String, String> environment = new LinkedHashMap<>(command.environment());
    // Without System Integrity Protection, these would load code before the policy applies.
    environment.keySet().removeIf(name -> name.startsWith("DYLD_"));
    String temp = folder.temp();
    environment.put("TMPDIR", temp);
    List.of("TMP", "TEMP").forEach(name -> environment.replace(name, temp));
    // Apple's git and compilers keep a cache, zsh its here-documents, and clang its modules.
    environment.put("xcrun_db", temp + "/xcrun_db");
    environment.put("TMPPREFIX", temp + "/zsh");
    environment.putIfAbsent("CLANG_MODULE_CACHE_PATH", temp + "/clang-modules");
    // A JVM ignores TMPDIR, and Seatbelt's localhost misses the mapped address that it would use.
    String jvm = "-Djava.io.tmpdir=" + temp + " -Djava.net.preferIPv4Stack=true";
    environment.merge(
        "JAVA_TOOL_OPTIONS", jvm, (given, own) -> given.contains(own) ? given : own + " " + given);
    environment.compute(LaunchCallbacks.GateDoor.ADDRESS_VARIABLE, (name, inherited) -> gate);
    return environment;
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
