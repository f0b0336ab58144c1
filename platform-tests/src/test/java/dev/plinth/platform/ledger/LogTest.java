package dev.plinth.platform.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NotInMountsTier;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LogTest {
  @RegisterExtension static final Home HOME = new Home();
  private static final String LEDGER = ".plinth/ledger/ledger.jsonl";
  private final Folder project = HOME.newProject();

  @Test
  @NotInMountsTier
  void everyStepOfACallIsRecordedAndSummedUp() {
    project.contained("touch made; touch .git/x");
    project.plinth("run", "-c", "make all");
    assertThat(Records.logged(project))
        .extracting(record -> record.get("event").asText())
        .containsSubsequence(
            "decision", "denial", "outcome", "decision", "answer", "denial", "outcome");
    assertThat(Records.logged(project, "--refused")).hasSize(2);
    assertThat(Records.logged(project, "--since", "2999-01-01")).isEmpty();
    assertThat(project.plinth("log", "--summary", "--workspace", ".", "--since", "1h").out())
        .contains("2 in all", "created made  +0 -0", "floor.vcs", "make all");
  }

  @Test
  void followingShowsNewRecordsAlsoOfANewLedger() throws IOException {
    project.plinth("run", "-c", "echo before");
    Process log =
        project
            .builder(List.of(Folder.PLINTH, "log", "--follow", "--workspace", "."))
            .redirectOutput(HOME.folder().write("followed", "").toFile())
            .start();
    try {
      for (String word : List.of("before", "meanwhile", "afresh")) {
        if (word.equals("afresh")) {
          HOME.folder().bare("mv " + LEDGER + " archived");
        }
        if (!word.equals("before")) {
          project.plinth("run", "-c", "echo " + word);
        }
        Folder.eventually(word, () -> HOME.folder().read("followed").contains("echo " + word));
      }
      assertThat(HOME.folder().read("followed")).containsOnlyOnce("ask sh: echo meanwhile");
    } finally {
      log.destroy();
    }
  }

  @Test
  void secretsNeverReachTheFile() {
    String secret = "correct-horse-battery-7";
    project
        .with("DEPLOY_TOKEN", secret)
        .plinth("run", "--mode", "full-auto", "--", "touch", "seen-" + secret);
    assertThat(HOME.folder().read(LEDGER)).contains("seen-").doesNotContain(secret);
  }

  @Test
  void aCallThatCannotBeRecordedDoesNotRun() {
    project.contained("true");
    String whole = HOME.folder().read(LEDGER);
    HOME.folder().write(LEDGER, whole + "rubbish\n");
    Result refused = project.contained("touch ran");
    Result verified = project.plinth("log", "--verify");
    assertThat(HOME.folder().read(LEDGER)).isEqualTo(whole + "rubbish\n");
    HOME.folder().write(LEDGER, whole);
    assertThat(refused.status()).isEqualTo(125);
    assertThat(refused.err()).contains("ledger", "move the file aside");
    assertThat(verified.status()).isEqualTo(1);
    assertThat(project.has("ran")).isFalse();
    assertThat(project.contained("touch ran").status()).isZero();
  }

  @Test
  void theChainSurvivesConcurrentCalls() {
    project.bare(
        "for i in $(seq 12); do " + Folder.PLINTH + " run --mode full-auto -- true & done; wait");
    assertThat(Records.logged(project, "--event", "outcome")).hasSize(12);
    assertThat(project.plinth("log", "--verify").out()).contains("intact");
  }
}
