package dev.plinth.supervisor.features.limits;

import dev.plinth.profiles.Forks;
import dev.plinth.supervisor.base.Background;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A scope that systemd's user manager delegates to Plinth, in which calls get their cgroups. An
 * idle {@code cat} holds it, and ends with the supervisor.
 */
final class DelegatedScope {
  private static final Path HIERARCHY = Path.of("/sys/fs/cgroup");
  private static final Duration START_LIMIT = Duration.ofSeconds(10);

  private static boolean tried;
  private static @Nullable Process holder;
  private static @Nullable Path directory;

  private DelegatedScope() {}

  /** Empty where there can be no scope. The watchdog then stands in. */
  static Optional<Cgroup> newCgroup(String callId, Limits limits) {
    return Unit.of(HIERARCHY, KernelFiles.text(Path.of("/proc/self/cgroup")))
        .flatMap(
            own ->
                get(own).flatMap(scope -> Cgroup.create(scope, callId, limits, own.mostTasks())));
  }

  /** Starts the scope on first use. */
  private static synchronized Optional<Path> get(Unit own) {
    // A scope that someone stopped is started again. One that was refused is not.
    if (!tried || (directory != null && holder != null && !holder.isAlive())) {
      tried = true;
      directory = null;
      try {
        directory = start(own);
      } catch (IOException e) {
        LoggerFactory.getLogger(DelegatedScope.class).info("no delegated scope: {}", e.toString());
      }
    }
    return Optional.ofNullable(directory);
  }

  private static Path start(Unit own) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(own.scopeCommand()).redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().put("XDG_RUNTIME_DIR", "/run/user/" + own.user());
    Process cat = Forks.start(builder::start);
    holder = cat;
    var deadline = Background.after(START_LIMIT, cat::destroyForcibly);
    try {
      // The echo shows that systemd-run has entered the scope and become cat.
      cat.getOutputStream().write('\n');
      cat.getOutputStream().flush();
      if (cat.getInputStream().read() < 0) {
        throw new IOException("systemd-run ended");
      }
      Path scope =
          Unit.cgroupIn(HIERARCHY, Files.readString(Path.of("/proc/" + cat.pid() + "/cgroup")))
              .filter(found -> !found.equals(own.directory()))
              .orElseThrow(() -> new IOException("systemd-run made no scope"));
      // A cgroup that holds a process cannot have limited children.
      Path leaf = Files.createDirectory(scope.resolve("holder"));
      Files.writeString(leaf.resolve("cgroup.procs"), Long.toString(cat.pid()));
      Files.writeString(scope.resolve("cgroup.subtree_control"), "+memory +pids");
      return scope;
    } catch (IOException e) {
      cat.destroyForcibly();
      throw e;
    } finally {
      deadline.cancel(false);
    }
  }

  /** The unit of the user's manager that the supervisor runs in. */
  record Unit(Path directory, String user) {
    /**
     * Empty outside the user's manager, from where the kernel lets no process move into its scopes.
     * Also empty if the unit has a limit, since a command in another scope would escape that.
     *
     * @param membership the text of /proc/self/cgroup
     */
    static Optional<Unit> of(Path hierarchy, String membership) {
      String user = membership.replaceFirst("(?sm).*^0::\\S*/user@(\\d+)\\.service/.*", "$1");
      return cgroupIn(hierarchy, membership)
          .filter(own -> !user.equals(membership) && !isLimited(own))
          .filter(own -> String.valueOf(own.getParent()).endsWith(".slice"))
          .map(own -> new Unit(own, user));
    }

    private static Optional<Path> cgroupIn(Path hierarchy, String membership) {
      return membership
          .lines()
          .filter(line -> line.startsWith("0::/"))
          .map(line -> hierarchy.resolve(line.substring("0::/".length())))
          .findFirst();
    }

    private static boolean isLimited(Path own) {
      return Stream.of(
              "memory.max", "memory.high", "memory.swap.max", "cpu.max", "io.max", "cpuset.cpus")
          .map(name -> KernelFiles.text(own.resolve(name)))
          .anyMatch(limit -> !limit.isBlank() && !limit.startsWith("max"));
    }

    /** Nearly every unit limits its tasks. Each call takes that over, so none starves another. */
    long mostTasks() {
      long tasks = KernelFiles.leadingNumber(KernelFiles.text(directory.resolve("pids.max")));
      return tasks > 0 ? tasks : Cgroup.MAX_TASKS;
    }

    List<String> scopeCommand() {
      return List.of(
          "systemd-run",
          "--user",
          "--scope",
          "--quiet",
          "--collect",
          "--description=Plinth's limited commands",
          "--slice=" + directory.getName(directory.getNameCount() - 2),
          "--property=Delegate=yes",
          "--property=TasksMax=infinity",
          "cat");
    }
  }
}
