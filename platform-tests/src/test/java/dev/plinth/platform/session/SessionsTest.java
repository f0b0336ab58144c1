package dev.plinth.platform.session;

import static dev.plinth.platform.support.Records.inSession;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SessionsTest {
  @RegisterExtension static final Home HOME = new Home();
  private final Folder project = HOME.newProject();

  @AfterEach
  void forgetTheMode() {
    project.plinth("mode", "--reset");
  }

  @Test
  void callsOfASessionShareTempAndOthersDoNot() {
    Folder session = inSession(project, "--mode", "full-auto");
    session.contained("echo kept > $TMPDIR/note");
    assertThat(session.contained("cat $TMPDIR/note").out()).isEqualTo("kept\n");
    assertThat(project.contained("cat $TMPDIR/note").status()).isEqualTo(1);
  }

  @Test
  void jobsAreListedAndStoppedByHandleAndEndWithTheSession() {
    Folder session = inSession(project, "--mode", "full-auto");
    session.contained(HostProcesses.daemon("sleep 600"));
    session.contained("sleep 601 >/dev/null 2>&1 &");
    JsonNode jobs = Records.parse(session.plinth("session", "jobs", "--json").out()).get("jobs");
    assertThat(jobs).hasSize(2);
    assertThat(session.plinth("session", "stop", jobs.at("/0/job").asText()).status()).isZero();
    assertThat(isAlive(jobs.get(0))).isFalse();
    assertThat(isAlive(jobs.get(1))).isTrue();
    assertThat(session.plinth("session", "end").status()).isZero();
    assertThat(isAlive(jobs.get(1))).isFalse();
    Result late = session.contained("touch ran");
    assertThat(late.status()).isEqualTo(125);
    assertThat(late.err()).contains("no open session", "PLINTH_SESSION");
    assertThat(project.has("ran")).isFalse();
  }

  @Test
  void aSessionWhoseKeeperDiedGetsANewOne() {
    Folder session = inSession(project, "--mode", "full-auto");
    session.contained("sleep 600 >/dev/null 2>&1 &");
    JsonNode job = Records.parse(session.plinth("session", "jobs", "--json").out()).at("/jobs/0");
    ProcessHandle keeper = ProcessHandle.of(job.at("/pids/0").asLong()).orElseThrow();
    while (keeper
        .parent()
        .flatMap(up -> up.info().command())
        .orElseThrow()
        .endsWith("plinth-keeper")) {
      keeper = keeper.parent().orElseThrow();
    }
    assertThat(keeper.info().command().orElseThrow()).startsWith(Home.DISTRIBUTION.toString());
    keeper.destroyForcibly();
    Folder.eventually("the job is gone", () -> !isAlive(job));
    Folder.eventually("a call runs again", () -> session.contained("touch ran").status() == 0);
    assertThat(project.has("ran")).isTrue();
    assertThat(session.plinth("session", "jobs").out()).isEmpty();
  }

  @Test
  void aSingleRunLeavesNoProcess() {
    String seconds = HostProcesses.uniqueSeconds();
    String daemon = HostProcesses.daemon("sh -c 'echo > up; exec sleep " + seconds + "'");
    assertThat(project.contained(daemon + " until [ -e up ]; do sleep .01; done").status())
        .isZero();
    assertThat(HostProcesses.withText(seconds)).isEmpty();
  }

  @Test
  void noFlagOrDirectoryOfACallWidensItsSession() {
    Folder other = HOME.newProject();
    Folder session =
        inSession(
            project,
            "--mode",
            "full-auto",
            "--profile",
            HOME.profile("[limits]\ntimeout = \"1m\"\n"));
    for (String[] flag :
        List.of(
            new String[] {"--mode", "yolo"},
            new String[] {"--timeout", "2m"},
            new String[] {"--profile", "default"},
            new String[] {"--workspace", other.path().toString()})) {
      assertThat(session.contained("touch ran", flag).status()).as(flag[0]).isEqualTo(125);
    }
    new Folder(other.path(), session.environment()).contained("touch ran");
    session.contained("touch ran", "--mode", "plan");
    assertThat(project.has("ran") || other.has("ran")).isFalse();
    session.contained("touch ran");
    assertThat(project.has("ran")).isTrue();
  }

  @Test
  void aModeChangeAppliesFromTheNextCallAndIsRememberedButForYolo() {
    Folder session = inSession(project);
    Result headless = session.plinth("run", "--", "touch", "made");
    assertThat(headless.status()).isEqualTo(126);
    assertThat(headless.err()).contains("nobody", "plinth approve");
    assertThat(session.plinth("mode", "full-auto").status()).isZero();
    assertThat(session.plinth("run", "--", "touch", "made").status()).isZero();
    session.plinth("mode", "yolo");
    assertThat(Records.parse(session.plinth("status", "--json").out()).get("mode").asText())
        .isEqualTo("yolo");
    assertThat(HOME.newProject().plinth("mode").out()).isEqualTo("full-auto\n");
    session.plinth("mode", "yolo", "--remember");
    assertThat(HOME.newProject().plinth("mode").out()).isEqualTo("yolo\n");
  }

  @Test
  void aFailedSwitchKeepsTheOldModeAndSaysSo() {
    Folder session = inSession(project, "--mode", "auto");
    HOME.folder().write(".plinth/state/mode.json", "{");
    Result result = session.plinth("mode", "full-auto");
    assertThat(HOME.folder().read(".plinth/state/mode.json")).isEqualTo("{");
    HOME.folder().bare("rm .plinth/state/mode.json");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains("mode.json", "stays auto");
    assertThat(session.plinth("mode").out()).isEqualTo("auto\n");
  }

  @Test
  void planFirstChangesNothingUntilAPlanIsApproved() {
    Folder session = inSession(project, "--mode", "full-auto", "--plan-first");
    assertThat(session.plinth("plan", "approve").status()).isEqualTo(125);
    session.plinth("plan", "submit", "-m", "first");
    session.plinth("plan", "reject");
    session.plinth("plan", "submit", "-m", "Touch a file.");
    assertThat(session.contained("touch made; cat tracked.txt").out()).isEqualTo("one\n");
    assertThat(project.has("made")).isFalse();
    assertThat(session.plinth("plan", "approve").out()).contains("Touch a file.");
    session.contained("touch made");
    assertThat(project.has("made")).isTrue();
  }

  @Test
  void aContainedCommandCannotSteerItsSession() {
    Folder session = inSession(project, "--mode", "full-auto");
    assertThat(session.contained(Folder.PLINTH + " mode yolo").status()).isEqualTo(125);
    assertThat(session.plinth("mode").out()).isEqualTo("full-auto\n");
  }

  @Test
  void aPreapprovalCoversItsExactCommandAlone() {
    String profile = HOME.profile("[approval]\npreapproved = [\"rm precious\"]\n");
    project.write("precious", "work");
    project.write("other", "work");
    assertThat(
            project
                .plinth("run", "--unattended", "--profile", profile, "-c", "rm precious other")
                .status())
        .isEqualTo(126);
    assertThat(
            project
                .plinth("run", "--unattended", "--profile", profile, "-c", "rm precious")
                .status())
        .isZero();
    assertThat(project.has("precious")).isFalse();
    assertThat(project.has("other")).isTrue();
  }

  private static boolean isAlive(JsonNode job) {
    assertThat(job.get("pids")).isNotEmpty();
    return ProcessHandle.of(job.at("/pids/0").asLong()).isPresent();
  }
}
