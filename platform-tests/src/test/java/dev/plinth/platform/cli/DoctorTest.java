package dev.plinth.platform.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
class DoctorTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final int BASELINE = Home.isMountsTier() ? 1 : 0;

  private final Folder project = HOME.newProject();

  private void expect(int status, String check, String severity, String... options) {
    List<String> arguments = new ArrayList<>(List.of("doctor", "--json"));
    arguments.addAll(List.of(options));
    Result result = project.plinth(arguments.toArray(String[]::new));
    assertThat(result.out())
        .contains("{\"name\":\"" + check + "\",\"status\":\"" + severity + "\"");
    assertThat(result.status()).as("%s", result).isEqualTo(status);
  }

  @Test
  void provesTheFloorAndLeavesNothingBehind() {
    Map<String, String> before = project.snapshot(".");
    Result result = project.plinth("doctor");
    assertThat(result.status()).as("%s", result).isEqualTo(BASELINE);
    assertThat(result.out()).contains("Landlock", BASELINE == 0 ? "it held against" : "floor");
    assertThat(project.snapshot(".")).isEqualTo(before);
    assertThat(HOME.folder().bare("find . -name 'plinth-doctor*'")).isEmpty();
  }

  @Test
  void aWeakerTierIsAWarningThatSaysHowUndoWorksThere() {
    String weaker = HOME.profile("[linux]\ntier = \"mounts\"\n");
    Result doctor = project.plinth("doctor", "--profile", weaker);
    assumeTrue(doctor.out().contains("tier    mounts"), "this host has no user namespaces");
    assertThat(doctor.status()).isEqualTo(1);
    assertThat(doctor.out())
        .contains(
            "Not guaranteed: floor, undo", "only for paths that exist", "Undo compares files");
    assertThat(project.plinth("undo", "--profile", weaker).err()).contains("nothing to undo");
  }

  @Test
  void warnsOfAStandingModeThatAsksLittle() {
    expect(1, "mode", "warning", "--profile", HOME.profile("mode = \"full-auto\"\n"));
  }

  @Test
  void aBrokenConfigIsCriticalAndTheRestIsStillChecked() {
    Result result = project.plinth("doctor", "--profile", HOME.profile("mdoe = \"auto\"\n"));
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).contains("mdoe", "floor", "ledger");
  }

  @Test
  void anOpenNestIsReported() {
    try {
      HOME.folder().bare("chmod 755 .plinth");
      expect(1, "nest", "warning");
      HOME.folder().bare("chmod 666 .plinth/config.toml");
      expect(2, "nest", "critical");
    } finally {
      HOME.folder().bare("chmod -R go= .plinth");
    }
  }

  @Test
  void anEditedLedgerIsCritical() {
    project.plinth("run", "--mode", "full-auto", "--", "echo", "original");
    expect(BASELINE, "ledger", "ok");
    String swap = "sed -i s/%s/%s/ $(find .plinth -name '*.jsonl')";
    try {
      HOME.folder().bare(swap.formatted("original", "rewritten"));
      expect(2, "ledger", "critical");
    } finally {
      HOME.folder().bare(swap.formatted("rewritten", "original"));
    }
  }
}
