package dev.plinth.platform.features.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Needs an ordinary user under systemd's user manager, which {@code .ci/on-kernel} provides. */
@Tag("systemd")
class CgroupLimitsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String OWN_CGROUP = "cut -d: -f3 /proc/self/cgroup";

  private final Folder project =
      HOME.newProject().with("XDG_RUNTIME_DIR", System.getenv("XDG_RUNTIME_DIR"));
  private final String profile = HOME.profile("[limits]\nmemory = '100MiB'\nprocesses = 100");

  @Test
  void theKernelHoldsTheLimitsInAScopeThatSystemdDelegated() {
    Result result =
        project.contained(
            OWN_CGROUP
                + " > cgroup; cd /sys/fs/cgroup$(<cgroup); cat memory.max pids.max; echo max > memory.max",
            "--profile",
            profile);
    Path cgroup = Path.of("/sys/fs/cgroup" + project.read("cgroup").strip());
    String scope = cgroup.getParent().getFileName().toString();

    assertThat(result.out()).as("%s", result).isEqualTo("104857600\n1600\n");
    assertThat(result.status()).as("lifting its own limit").isNotZero();
    assertThat(project.bare("systemctl --user show --value -p Delegate " + scope))
        .isEqualTo("yes\n");
    Folder.eventually("the call's cgroup is gone", () -> !Files.exists(cgroup));
    project.plinth("stop");
    Folder.eventually("the scope is gone", () -> !Files.exists(cgroup.getParent()));
  }

  @Test
  void memoryThatTheWatchdogCannotSeeEndsTheCall() {
    // Pages of a file in memory belong to no process.
    String hog = "head -c 200M /dev/zero > /dev/shm/held-$$; rm /dev/shm/held-$$; touch survived";

    Result result = project.contained(hog, "--profile", profile);

    assertThat(result.err()).contains("limits.memory");
    assertThat(project.has("survived")).isFalse();
    project.bare(hog);
    assertThat(project.has("survived")).isTrue();
  }

  @Test
  void aCommandStaysUnderALimitThatWasPutOnTheCaller() {
    project.plinth("stop");
    try {
      String cgroup =
          project
              .with("PLINTH", Home.DISTRIBUTION + "/bin/plinth")
              .bare(
                  "systemd-run --user --scope -q -u capped -p MemoryHigh=2G \"$PLINTH\" run --mode full-auto --profile %s -c '%s'"
                      .formatted(profile, OWN_CGROUP));

      assertThat(cgroup).endsWith("/capped.scope\n");
    } finally {
      project.plinth("stop");
    }
  }
}
