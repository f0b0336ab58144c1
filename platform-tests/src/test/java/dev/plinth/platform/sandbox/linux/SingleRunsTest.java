package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Result;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A run that follows another closely gets a keeper that was made in advance. */
@EnabledOnOs(OS.LINUX)
@Tag("once")
class SingleRunsTest {
  private static final String RUNS =
      """
      run() { "$P" run --mode full-auto -c "$1"; }
      for n in 1 2 3 4; do run 'ls -A "${TMPDIR:-/tmp}" | grep mark; touch "${TMPDIR:-/tmp}/mark"'; done
      """;

  @Test
  void eachHasItsOwnTempAndNoKeeperStaysBehind() {
    try (Home home = new Home()) {
      Folder project = home.newProject().with("P", Folder.PLINTH);
      assertThat(project.exec(List.of("bash", "-c", RUNS))).isEqualTo(new Result(0, "", ""));
      ProcessHandle supervisor = HostProcesses.supervisors(home.path()).get(0);
      Folder.eventually(
          "the last keeper has ended",
          () ->
              supervisor
                  .children()
                  .noneMatch(child -> child.info().command().orElse("").endsWith("-keeper")));
    }
  }

  @Test
  void oneSeesWhatWasMountedJustBefore() {
    try (Home home = new Home()) {
      Folder project = home.newProject().with("P", Folder.PLINTH);
      assumeTrue(
          project.exec(List.of("unshare", "-Urm", "true")).status() == 0, "needs user namespaces");
      String script =
          RUNS
              + """
              sleep .3; mkdir disk; mount -t tmpfs tmpfs disk; echo mounted > disk/file
              run 'cat disk/file'; "$P" stop >&2
              """;
      Result result = project.exec(List.of("unshare", "-Urm", "bash", "-c", script));
      assertThat(result.out()).as("%s", result).isEqualTo("mounted\n");
    }
  }
}
