package dev.plinth.platform.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A full disk, damaged files and a stalled reader: each gets a clear message and loses nothing. */
@EnabledOnOs(OS.LINUX)
class FailuresTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject().with("P", Folder.PLINTH);

  @Test
  void withTheNestFullNothingRunsUnrecordedAndWorkResumesOnceThereIsRoom() {
    Result result =
        onASmallDisk(
            """
            cp -a ~/.plinth/config.toml small/; export HOME=$PWD/small
            mkdir -m 700 ~/.plinth ~/../w; mv ~/config.toml ~/.plinth; cd w
            run 'echo first'; fill ~
            # The ledger's last page may still have room for a few records.
            for n in $(seq 20); do run "touch ran-$n" || { echo "refused $?"; break; }; done
            test -e ran-$n && echo ran unrecorded
            # Emptied and not removed: an ended command's Landlock rule holds the file a little longer.
            : > ~/filler; run 'echo again'; "$P" log --verify > /dev/null && echo verified
            test $("$P" log --json --event decision | grep -c 'touch ran-') -ge $(ls | wc -l) && echo all recorded
            """);
    // Without the broker, undo's shadow can run out of room before the ledger does.
    boolean byUndo = !Home.hasBroker() && result.err().contains("undo cannot keep");
    assertThat(result.out())
        .as("%s", result)
        .isEqualTo("first\nrefused %d\nagain\nverified\nall recorded\n", byUndo ? 126 : 125);
    assertThat(result.err()).contains(byUndo ? "undo" : "ledger", "No space left");
  }

  @Test
  @NeedsBroker
  void withTheWorkspaceFullACommandGetsTheKernelsErrorAndUndoStillHasTheFile() {
    Result result =
        onASmallDisk(
            """
            cd small; echo precious > notes; run true; fill .
            run 'head -c 100000 /dev/zero > notes'; echo "status $?"
            "$P" undo > ../said; echo "undo $?"; rm filler
            "$P" undo $(grep -o 'undo-.*' ../said) >&2; "$P" undo >&2; head -1 notes | tr -d '\\0'; ls -A
            """);
    assertThat(result.out()).as("%s", result).isEqualTo("status 1\nundo 1\nprecious\nnotes\n");
    assertThat(result.err()).contains("No space left").doesNotContain("denied");
    assertThat(project.read("said")).contains("Partly undid", "take it back first");
  }

  @Test
  void aDamagedGrantsFileIsNamedGrantsNothingAndIsLeftAsItIs() {
    String grant =
        "{\"version\":1,\"grants\":[{\"id\":\"3f9c01ab\",\"workspace\":\"%s\",\"tool\":\"sh\","
                .formatted(project.path())
            + "\"subject\":\"touch made\",\"time\":\"2031-05-04T09:30:00Z\"}]}";
    String damaged = grant.substring(0, grant.length() - 2);
    Path file = HOME.folder().write(".plinth/state/grants.json", damaged);
    Result refused = project.plinth("run", "--mode", "ask", "-c", "touch made");
    assertThat(refused.status()).isEqualTo(126);
    assertThat(refused.err()).contains("grants.json", "damaged");
    assertThat(project.has("made")).isFalse();
    assertThat(file).hasContent(damaged);

    HOME.folder().write(".plinth/state/grants.json", grant);
    assertThat(project.plinth("run", "--mode", "ask", "-c", "touch made").status()).isZero();
  }

  @Test
  void aDamagedLedgerStopsCallsUntilItIsMovedAsideAndStaysReadable() {
    project.plinth("run", "--mode", "full-auto", "-c", "echo earlier");
    String ledger = "../.plinth/ledger/ledger.jsonl";
    project.bare("echo rubbish >> " + ledger);
    String damaged = project.read(ledger);
    Result refused = project.contained("touch made");
    assertThat(refused.status()).isEqualTo(125);
    assertThat(refused.err()).contains("ledger.jsonl", "move the file aside");
    assertThat(project.has("made")).isFalse();
    assertThat(project.read(ledger)).isEqualTo(damaged);
    Result log = project.plinth("log");
    assertThat(log.status()).isEqualTo(1);
    assertThat(log.out()).contains("echo earlier");

    project.bare("mv " + ledger + " ../damaged.jsonl");
    assertThat(project.contained("touch made").status()).isZero();
    Soak.verifyLedger(project);
  }

  @Test
  void aReaderThatStallsGetsEveryByteWhenItResumes() throws Exception {
    List<String> argv = List.of(Folder.PLINTH, "run", "--mode", "full-auto", "--", "seq", "200000");
    Process stalled = project.builder(argv).start();
    assertThat(stalled.getInputStream().read()).isEqualTo('1');
    assertThat(project.contained("echo served").out()).isEqualTo("served\n");
    assertThat(stalled.isAlive()).isTrue();
    assertThat("1" + new String(stalled.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo(project.bare("seq 200000"));
    assertThat(stalled.waitFor()).isZero();
  }

  /** Runs a script in new namespaces where {@code small} is a tmpfs of 2 MiB. */
  private Result onASmallDisk(String script) {
    assumeTrue(
        project.exec(List.of("unshare", "-Urm", "true")).status() == 0, "needs user namespaces");
    String prelude =
        """
        mkdir small; mount -t tmpfs -o size=2m,mode=700 tmpfs small || exit
        run() { "$P" run --mode full-auto -c "$1"; }
        fill() { cat /dev/zero > "$1/filler" 2>&-; }
        trap '"$P" stop' EXIT
        """;
    return project.exec(List.of("unshare", "-Urm", "bash", "-c", prelude + script));
  }
}
