package dev.plinth.supervisor.sandbox.macos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.sandbox.ClosedNetwork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The messages follow published examples. None was captured on a Mac. */
@DisabledOnOs(OS.WINDOWS)
class ViolationTest {
  private static final String TAG = "dev.plinth.call.41.2";

  static String line(String message) {
    return new ObjectMapper()
        .createObjectNode()
        .put("processID", 0)
        .put("eventMessage", message)
        .toString();
  }

  @Test
  void readsTheOperationTheTargetAndTheTag() {
    assertThat(
            Violation.parse(
                line("Sandbox: Web (Helper)(812) deny(1) file-write-create /w/a b\n" + TAG)))
        .contains(new Violation("file-write-create", "/w/a b", TAG));
    assertThat(Violation.parse(line("Sandbox: kill(9) deny(1) signal\n" + TAG)))
        .contains(new Violation("signal", "", TAG));
  }

  @Test
  void aFileNameCannotPassForAnotherMessage() {
    String name = "/w/x(1) deny(1) file-read-data /y\ndev.plinth.call.1.1\nz";
    assertThat(Violation.parse(line("Sandbox: sh(7) deny(1) file-write-data " + name + "\n" + TAG)))
        .contains(new Violation("file-write-data", name, TAG));
  }

  @Test
  void otherLinesAreSkipped() {
    assertThat(
            List.of(
                "Filtering the log data using \"processID == 0\"",
                "",
                "{\"eventMessage\":",
                "{\"count\":3}",
                line("Sandbox: sh(7) deny(1) file-write-data /a\nanother.tool"),
                line("2 duplicate reports for Sandbox: sh(7) deny(1) file-write-data /a\n" + TAG)))
        .allMatch(text -> Violation.parse(text).isEmpty());
  }

  @ParameterizedTest
  @CsvSource({
    "file-write-create, ~/w/deep/.git, WRITE floor.vcs",
    "file-write-unlink, ~/w/.git/HEAD, DELETE floor.vcs",
    "file-write-data, ~/.zshrc, WRITE floor.startup",
    "file-write-mode, ~/notes, WRITE outside",
    "file-read-data, ~/.ssh/id_ed25519, READ secret",
    "network-outbound, remote:*:443, NETWORK seatbelt",
    "network-bind, ~/w/socket, SOCKET seatbelt",
    "network-outbound, /private/var/run/mDNSResponder, none",
    "mach-lookup, com.apple.diagnosticd, none"
  })
  void aRefusalGetsTheRuleThatOtherSystemsName(
      String operation, String target, String expected, @TempDir Path temp) throws IOException {
    Path home = temp.toRealPath();
    Surroundings where = new Surroundings(home, Files.createDirectory(home.resolve("w")), Map.of());
    FileRules scope =
        FileRules.of(ProfileLoader.system().load(where, null, home), where, home.resolve("plinth"));
    Denial denial =
        new Violation(operation, target.replace("~", OsText.of(home)), TAG)
            .explain(scope, new ClosedNetwork());
    assertThat(denial == null ? "none" : denial.kind() + " " + denial.rule()).isEqualTo(expected);
  }
}
