package dev.plinth.supervisor.features.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.supervisor.sandbox.Termination;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Plain directories stand in for the kernel's, so this proves only what is read and written. */
@DisabledOnOs(OS.WINDOWS)
class CgroupTest {
  private static final Limits LIMITS = new Limits(3L << 29, 100, 0);

  @TempDir Path root;

  @Test
  void aScopeIsAskedForOnlyFromAnUnlimitedUnitOfTheUsersManager() throws IOException {
    String unit = "user.slice/user-7.slice/user@7.service/app.slice/terminal.scope";
    Path own = Files.createDirectories(root.resolve(unit));
    String membership = "1:cpu:/\n0::/" + unit + "\n";
    Files.writeString(own.resolve("pids.max"), "4915\n");
    Files.writeString(own.resolve("cpu.max"), "max 100000\n");

    DelegatedScope.Unit found = DelegatedScope.Unit.of(root, membership).orElseThrow();
    assertThat(found.user()).isEqualTo("7");
    assertThat(found.scopeCommand()).contains("--slice=app.slice");
    assertThat(found.mostTasks()).isEqualTo(4915);
    for (String other : List.of("", "user.slice/user-7.slice/session-2.scope")) {
      assertThat(DelegatedScope.Unit.of(root, "0::/" + other + "\n")).isEmpty();
    }
    for (String limit : List.of("memory.max", "memory.high", "cpu.max")) {
      Files.writeString(own.resolve(limit), "1000000\n");
      assertThat(DelegatedScope.Unit.of(root, membership)).as(limit).isEmpty();
      Files.writeString(own.resolve(limit), "max\n");
    }
  }

  @Test
  void aCommandThatCouldNotJoinIsMeasuredByItsProcesses() {
    Cgroup unused = Cgroup.create(root, "call", new Limits(1024, 0, 0), 4915).orElseThrow();
    assertThat(unused.directory().resolve("pids.max")).hasContent("4915");
    assertThat(unused.read(List.of(ProcessHandle.current().pid())).breach().limit())
        .isEqualTo("memory");
  }

  @Test
  void setsTheLimitsAndNamesTheOneThatWasHit() throws IOException {
    Cgroup cgroup = Cgroup.create(root, "call", LIMITS, 4915).orElseThrow();
    Path directory = cgroup.directory();
    assertThat(directory.resolve("memory.max")).hasContent("1610612736");
    assertThat(directory.resolve("pids.max")).hasContent("1600");
    Files.writeString(directory.resolve("cpu.stat"), "usage_usec 1500000\nuser_usec 7\n");
    Files.writeString(directory.resolve("memory.peak"), "4096\n");
    Files.writeString(directory.resolve("memory.events"), "max 9\noom 0\noom_kill 1\n");
    assertThat(cgroup.read(List.of()))
        .isEqualTo(new Meter.Reading(new Termination.Usage(Duration.ofMillis(1500), 4096), null));

    Files.writeString(directory.resolve("pids.events"), "max 2\n");
    assertThat(cgroup.read(List.of()).breach().explanation())
        .contains("100 processes", "limits.processes");
    Files.writeString(directory.resolve("memory.events"), "max 9\noom 1\noom_kill 1\n");
    assertThat(cgroup.read(List.of()).breach().explanation()).contains("1.5 GiB", "limits.memory");
  }

  @Test
  void namesTheUnitsTaskLimitWhenThatIsTheLowerOne() throws IOException {
    Cgroup cgroup = Cgroup.create(root, "call", LIMITS, 300).orElseThrow();
    Files.writeString(cgroup.directory().resolve("cpu.stat"), "usage_usec 1\n");
    Files.writeString(cgroup.directory().resolve("pids.events"), "max 1\n");

    Limits.Breach breach = cgroup.read(List.of()).breach();
    assertThat(breach.limit()).isEqualTo("processes");
    assertThat(breach.explanation()).contains("300", "TasksMax").doesNotContain("limits.processes");
  }

  @Test
  void givesWayToTheWatchdogIfItCannotBeMade() {
    assertThat(Cgroup.create(root.resolve("absent"), "call", LIMITS, 4915)).isEmpty();
  }
}
