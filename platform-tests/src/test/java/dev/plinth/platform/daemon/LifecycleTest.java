package dev.plinth.platform.daemon;

import static dev.plinth.platform.support.Folder.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Result;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The supervisor's start and end, seen from the command line. */
class LifecycleTest {
  private final Home home = new Home();
  private final Folder folder = home.folder().with("P", Folder.PLINTH);

  @AfterEach
  void removeHome() {
    home.close();
  }

  @Test
  void tenClientsAtOnceShareOneSupervisorWhichStopEnds() {
    String versions = folder.bare("for i in 0 1 2 3 4 5 6 7 8 9; do \"$P\" --version & done; wait");
    assertThat(versions.lines()).hasSize(10).allMatch(line -> line.matches("plinth \\d\\S+"));
    assertThat(supervisors()).hasSize(1);
    assertThat(folder.bare("find .plinth/run -perm -040 -o -perm -004")).isEmpty();

    assertThat(folder.plinth("stop")).isEqualTo(new Result(0, "", ""));
    assertThat(supervisors()).isEmpty();
    assertThat(folder.bare("ls .plinth/run")).isEqualTo("lock\n");
  }

  @Test
  void stopEndsARunningCommand() throws Exception {
    String seconds = HostProcesses.uniqueSeconds();
    List<String> argv =
        List.of(Folder.PLINTH, "run", "--mode", "full-auto", "-c", "echo; sleep " + seconds);
    Process client = home.newProject().builder(argv).start();
    assertThat(client.getInputStream().read()).isEqualTo('\n');
    assertThat(folder.plinth("stop").status()).isZero();
    assertThat(client.waitFor()).isEqualTo(130);
    assertThat(HostProcesses.withText(seconds)).isEmpty();
  }

  @Test
  void stopStartsNothing() {
    assertThat(folder.plinth("stop")).isEqualTo(new Result(0, "", ""));
    assertThat(folder.has(".plinth/run")).isFalse();
  }

  @Test
  void aKilledSupervisorsSocketIsReplaced() {
    folder.plinth("--version");
    supervisors().get(0).destroyForcibly();
    eventually("the supervisor is gone", () -> supervisors().isEmpty());
    assertThat(folder.bare("ls .plinth/run")).contains(".sock\n");
    assertThat(folder.plinth("--version").status()).isZero();
  }

  @Test
  void anIdleSupervisorEndsButNotWhileASessionIsOpen() {
    Folder project = home.newProject().with("PLINTH_IDLE_SECONDS", "1").with("P", Folder.PLINTH);
    String session = project.plinth("session", "start", "--mode", "full-auto").out().strip();
    project.bare("sleep 3");
    assertThat(project.plinth("run", "--session", session, "--", "true").status()).isZero();
    assertThat(project.plinth("session", "end", session).status()).isZero();
    eventually("the supervisor ends", () -> supervisors().isEmpty());
  }

  @Test
  void aSupervisorEndsWhenItsNestIsDeleted() {
    folder.plinth("--version");
    assertThat(supervisors()).hasSize(1);
    folder.bare("rm -r .plinth");
    eventually("the supervisor ends", () -> supervisors().isEmpty());
    assertThat(folder.has(".plinth")).isFalse();
  }

  @Test
  void aHomeMayBeLongAndHoldAnyBytes() {
    String script =
        """
        export HOME="$PWD/$(printf 'a long home %.0s' {1..15})"$'\\xff\\xc3\\xa9'
        mkdir "$HOME"; trap '"$P" stop' EXIT; "$P" --version; sleep 1.5; ls "$HOME/.plinth/run"
        """;
    assertThat(folder.bare(script)).startsWith("plinth ").contains(".sock\n");
  }

  @Test
  void theSupervisorKeepsNothingOfTheClientThatStartedIt() {
    // cat ends only when nobody holds the pipe that the client had as descriptor 7.
    folder.bare("trap '' TERM; \"$P\" --version 7>&1 | cat");
    supervisors().get(0).destroy();
    eventually("SIGTERM ends it", () -> supervisors().isEmpty());
  }

  @Test
  void aPlantedJvmAndJvmVariablesAreIgnored() {
    folder.write("jdk/release", "JAVA_VERSION=\"21\"\n");
    folder.write("jdk/bin/java", "#!/bin/sh\n: > " + home.path() + "/ran\necho broken; exit 1\n");
    folder.bare("chmod +x jdk/bin/java");
    Folder misled =
        folder
            .with("JAVA_HOME", home.path() + "/jdk")
            .with("PATH", home.path() + "/jdk/bin:/usr/bin:/bin")
            .with("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
            .with("JDK_JAVA_OPTIONS", "-XX:+NoSuchOption");
    assertThat(misled.plinth("--version").status()).isZero();
    assertThat(folder.has("ran")).isFalse();

    // The same JVM is used once the person vouches for it, and its failure is shown.
    folder.bare("\"$P\" stop; ln -s ../jdk .plinth/java");
    Result failed = misled.plinth("--version");
    assertThat(folder.has("ran")).isTrue();
    assertThat(failed.status()).isEqualTo(125);
    assertThat(failed.err()).contains("could not start", "broken");
  }

  @Test
  void anUpgradeRetiresTheIdleSupervisorAndSparesABusyOne() throws Exception {
    folder.bare("cp -R '" + Home.DISTRIBUTION + "' copy; copy/bin/plinth --version");
    ProcessHandle first = supervisors().get(0);
    String upgrade = "mv copy old; cp -R old copy; rm -r old; copy/bin/plinth --version 2>&1";
    assertThat(folder.bare(upgrade)).matches("plinth \\S+\n");
    eventually("the old one retires", () -> !supervisors().contains(first));

    String copy = home.path() + "/copy/bin/plinth";
    List<String> waiting = List.of(copy, "run", "--mode", "full-auto", "-c", "echo; cat");
    Process client = home.newProject().builder(waiting).start();
    assertThat(client.getInputStream().read()).isEqualTo('\n');
    assertThat(folder.bare(upgrade)).contains("another build's supervisor");
    try (OutputStream input = client.getOutputStream()) {
      input.write('x');
    }
    assertThat(client.getInputStream().read()).isEqualTo('x');
    assertThat(client.waitFor()).isZero();
    assertThat(supervisors()).hasSize(2);
    folder.plinth("stop");
    assertThat(supervisors()).isEmpty();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aRestrictedClientGetsASupervisorOfItsOwn() {
    assumeTrue(
        folder.bare("cat /proc/self/status").contains("NoNewPrivs:\t0"), "restricted already");
    folder.bare("\"$P\" --version; setpriv --no-new-privs \"$P\" --version");
    assertThat(supervisors()).hasSize(2);
    folder.plinth("stop");
    assertThat(supervisors()).isEmpty();
  }

  @Test
  void aMalformedRequestIsLoggedAndHarmsNobody() {
    folder.plinth("--version");
    ProcessHandle supervisor = supervisors().get(0);
    assertThat(folder.has(".plinth/diagnostics")).isFalse();
    folder.bare(
        """
        cd .plinth/run
        perl -MIO::Socket::UNIX -e '
          $s = IO::Socket::UNIX->new(Peer => shift) or die; print $s pack("LLa3", 10, 3, "abc"); <$s>
        ' *.sock
        """);
    String log = ".plinth/diagnostics/supervisor.log";
    eventually("it is logged", () -> folder.has(log) && folder.read(log).contains("malformed"));
    assertThat(folder.plinth("--version").status()).isZero();
    assertThat(supervisors()).containsExactly(supervisor);
  }

  @Test
  void aMissingHomeIsNamed() {
    Result result = folder.with("HOME", home.path() + "/absent").plinth("--version");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains("HOME", "absent");
  }

  private List<ProcessHandle> supervisors() {
    return HostProcesses.supervisors(home.path());
  }
}
