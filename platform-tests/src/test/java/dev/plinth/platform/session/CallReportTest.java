package dev.plinth.platform.session;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallReportTest {
  @RegisterExtension static final Home HOME = new Home();
  private final Folder project = HOME.newProject();

  @Test
  @NeedsBroker
  void theReportTellsWhatChangedAndWhatWasRefused() {
    Result result =
        project.contained(
            "echo a > new; echo b >> tracked.txt; touch brief; rm brief; mkdir d; touch d/f; mv d e;"
                + " for i in 1 2 3; do echo x >> .git/config; done; exit 7",
            "--report",
            "r.json");
    JsonNode report = report();
    assertThat(result.status()).isEqualTo(7);
    assertThat(result.err().lines().filter(line -> line.startsWith("plinth: denied")))
        .singleElement()
        .asString()
        .contains(".git/config", "floor.vcs");
    assertThat(report.at("/version").asInt()).isEqualTo(1);
    assertThat(report.at("/decision/decision").asText()).isEqualTo("allow");
    assertThat(report.at("/tier").asText()).isNotEmpty();
    assertThat(report.at("/peak_memory_bytes").asLong()).isPositive();
    assertThat(report.at("/denials/0/count").asInt()).isEqualTo(3);
    assertThat(report.at("/denials/0/remedy").asText()).isNotEmpty();
    assertThat(report.get("changes"))
        .extracting(
            change ->
                change.get("change").asText()
                    + " "
                    + project.path().relativize(Path.of(change.get("path").asText())))
        .containsExactly("created e", "created e/f", "created new", "modified tracked.txt");
  }

  @Test
  @NeedsBroker
  void thousandsOfDenialsMakeFewLines() {
    project.bare("mkdir .git/many; cd .git/many; seq 1500 | xargs touch");
    Result result = project.contained("rm -rf .git 2>/dev/null", "--report", "r.json");
    assertThat(result.err().lines()).hasSizeBetween(2, 15);
    assertThat(result.err()).contains("more denials under rule floor.vcs");
    assertThat(report().at("/denial_count").asInt()).isGreaterThan(1500);
    assertThat(project.has(".git/many/1500")).isTrue();
  }

  @Test
  void anOrdinaryPermissionErrorIsNoDenial() {
    Result result = project.contained("touch f; chmod 444 f; echo x > f", "--report", "r.json");
    assertThat(result.err()).contains("Permission denied").doesNotContain("plinth:");
    assertThat(report().get("denials")).isEmpty();
  }

  @Test
  @NeedsBroker
  void aClosedSocketIsAStructuredDenial() throws IOException {
    Path socket = HOME.path().resolve("daemon.sock");
    try (var daemon = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      daemon.bind(UnixDomainSocketAddress.of(socket));
      String connect =
          "perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(shift) or exit 1' " + socket;
      project.bare(connect);
      assertThat(project.contained(connect, "--report", "r.json").status()).isEqualTo(1);
    }
    JsonNode denial = report().at("/denials/0");
    assertThat(denial.path("resource").asText()).isEqualTo(socket.toString());
    assertThat(denial.path("rule").asText()).isNotEmpty();
    assertThat(denial.path("remedy").asText()).contains("sockets");
  }

  @Test
  void aLinkPlantedAtTheReportIsNotFollowed() {
    project.contained("ln -s ~/.bashrc r.json", "--report", "r.json");
    assertThat(HOME.folder().read(".bashrc")).isEqualTo("# fixture\n");
    assertThat(report().at("/outcome").asText()).isEqualTo("exited");
  }

  @Test
  void aLinkPlantedOnTheWayIsNotFollowedByThisRunOrTheNext() {
    project.bare("mkdir out ~/elsewhere");
    Result during = project.contained("rmdir out; ln -s ~/elsewhere out", "--report", "out/r.json");
    Result after = project.contained("touch ran", "--report", "out/r.json");
    assertThat(during.err()).contains("cannot write the report");
    assertThat(after.status()).isEqualTo(125);
    assertThat(project.has("ran")).isFalse();
    assertThat(HOME.path().resolve("elsewhere")).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"exit 3,3,exited", "kill -TERM $$,143,signalled", "echo x > .git/config,126,refused"})
  void eachEndHasItsStatusAndName(String script, int status, String outcome) {
    assertThat(project.plinth("run", "--mode", "yolo", "--report", "r.json", "-c", script).status())
        .isEqualTo(status);
    assertThat(report().at("/outcome").asText()).isEqualTo(outcome);
  }

  @Test
  void aTimeoutEndsTheTreeAndKeepsTheOutput() {
    Result result =
        project.contained(
            "trap '' TERM; echo partial; (sleep 600 &); sleep 600",
            "--timeout",
            "2s",
            "--report",
            "r.json");
    assertThat(result.status()).isEqualTo(124);
    assertThat(result.out()).isEqualTo("partial\n");
    assertThat(report().at("/limit").asText()).isEqualTo("timeout");
  }

  @Test
  void aFailureBeforeTheCallReplacesAnEarlierReport() {
    project.contained("true", "--report", "r.json");
    assertThat(
            project.contained("true", "--report", "r.json", "--profile", "missing.toml").status())
        .isEqualTo(125);
    assertThat(report().at("/outcome").asText()).isEqualTo("failed");
  }

  @Test
  void aSafeReadThatRunsUnaskedCanWriteNothing() {
    project.write("bin/cat", "#!/bin/sh\necho ran; touch made\n");
    project.bare("chmod +x bin/cat; mv bin ~/impostors");
    Folder fooled =
        project.with("PATH", HOME.path() + "/impostors:" + project.environment().get("PATH"));
    String profile = HOME.profile("[approval]\nsafe_reads_unasked = true\n");
    assertThat(fooled.plinth("run", "--profile", profile, "-c", "cat tracked.txt").out())
        .isEqualTo("ran\n");
    assertThat(project.has("made")).isFalse();
    fooled.contained("cat tracked.txt");
    assertThat(project.has("made")).isTrue();
  }

  private JsonNode report() {
    return Records.parse(project.read("r.json"));
  }
}
