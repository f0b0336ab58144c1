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
  void usesOnlyAParentThatWasDelegated() throws IOException {
    Path parent = root.resolve("app.slice");
    Path own = Files.createDirectories(parent.resolve("terminal.scope"));
    Path procs = Files.writeString(parent.resolve("cgroup.procs"), "");
    if (Files.getOwner(procs).getName().equals("root")) {
      Files.setAttribute(procs, "unix:uid", 65_534);
    }
    String user = Files.getOwner(procs).getName();
    String membership = "1:cpu:/\n0::/app.slice/terminal.scope\n";
    Files.writeString(parent.resolve("cgroup.subtree_control"), "cpu memory pids\n");
    Files.writeString(own.resolve("memory.max"), "max\n");

    assertThat(DelegatedCgroup.find(root, membership, user)).contains(parent);
    assertThat(DelegatedCgroup.find(root, membership, "root")).isEmpty();
    assertThat(DelegatedCgroup.find(root, "0::/\n", user)).isEmpty();

    Files.writeString(own.resolve("memory.max"), "1000000\n");
    assertThat(DelegatedCgroup.find(root, membership, user)).isEmpty();
    Files.writeString(own.resolve("memory.max"), "max\n");
    Files.writeString(parent.resolve("cgroup.subtree_control"), "pids\n");
    assertThat(DelegatedCgroup.find(root, membership, user)).isEmpty();
  }

  @Test
  void setsTheLimitsAndNamesTheOneThatWasHit() throws IOException {
    Cgroup cgroup = Cgroup.create(root, "call", LIMITS).orElseThrow();
    Path directory = cgroup.directory();
    assertThat(directory.resolve("memory.max")).hasContent("1610612736");
    assertThat(directory.resolve("pids.max")).hasContent("1600");
    Files.writeString(directory.resolve("cpu.stat"), "usage_usec 1500000\nuser_usec 7\n");
    Files.writeString(directory.resolve("memory.peak"), "4096\n");
    Files.writeString(directory.resolve("memory.events"), "max 9\noom 0\noom_kill 1\n");
    assertThat(cgroup.read(List.of()))
        .isEqualTo(new Meter.Reading(new Termination.Usage(Duration.ofMillis(1500), 4096), null));

    Files.writeString(directory.resolve("pids.events"), "max 2\n");
    assertThat(cgroup.read(List.of()).breach().limit()).isEqualTo("processes");
    Files.writeString(directory.resolve("memory.events"), "max 9\noom 1\noom_kill 1\n");
    assertThat(cgroup.read(List.of()).breach().explanation()).contains("1.5 GiB", "limits.memory");
  }

  @Test
  void givesWayToTheWatchdogIfItCannotBeMade() {
    assertThat(Cgroup.create(root.resolve("absent"), "call", LIMITS)).isEmpty();
  }
}
