package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Undo when it is cut off, when it cannot keep a file, and when its journal has been evicted. */
@EnabledOnOs(OS.LINUX)
class UndoRecoveryTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();

  private void run(Folder folder, String script, String... options) {
    String[] all =
        Stream.concat(Stream.of("--mode", "yolo"), Stream.of(options)).toArray(String[]::new);
    Result result = folder.contained("set -e\n" + script, all);
    assertThat(result.status()).as("%s", result).isZero();
  }

  private boolean hasSpareNames() {
    return Stream.of(Objects.requireNonNull(project.path().resolve("many").toFile().list()))
        .anyMatch(name -> name.startsWith(".plinth-undo-"));
  }

  @Test
  void theNextUndoFinishesOneThatWasKilledAndSparesEditsMadeSince() throws Exception {
    project.bare("mkdir many; cd many; for n in $(seq 1500); do echo $n > $n; done; echo a > ../z");
    Map<String, String> before = project.snapshot("many");
    run(
        project,
        "echo b > z; echo two > tracked.txt; cd many; perl -e 'rename $_, \"r$_\" for <*>'");
    Map<String, String> after = project.snapshot("many");
    killUndoOnceFilesAreSetAside();
    assertThat(hasSpareNames()).isTrue();
    assertThat(project.plinth("diff", "--list").out()).doesNotContain("(undone)");
    project.write("z", "later\n");

    Result finished = project.plinth("undo");
    assertThat(finished.out()).contains("which had been cut off");
    assertThat(finished.err()).contains("z is not as it was");
    assertThat(project.snapshot("many")).isEqualTo(before);
    assertThat(project.read("tracked.txt") + project.read("z")).isEqualTo("one\nlater\n");
    assertThat(project.plinth("undo").err()).contains("nothing to undo");

    String id = finished.out().replaceFirst("(?s).*plinth undo (undo-\\w+).*", "$1");
    project.plinth("undo", id);
    assertThat(project.snapshot("many")).isEqualTo(after);
    assertThat(project.read("tracked.txt")).isEqualTo("two\n");
  }

  private void killUndoOnceFilesAreSetAside() throws IOException, InterruptedException {
    List<ProcessHandle> supervisors = HostProcesses.supervisors(HOME.path());
    Process undo = project.builder(List.of(Folder.PLINTH, "undo")).start();
    while (undo.isAlive() && !hasSpareNames()) {
      Thread.sleep(1);
    }
    supervisors.forEach(ProcessHandle::destroyForcibly);
    undo.waitFor();
  }

  @Test
  @NeedsBroker
  void aRenameIsTakenBackEvenIfAKillCameBeforeItsRecord() {
    project.write("notes", "mine\n");
    run(project, "mkdir made; mv notes made; mv made renamed");
    String id = project.plinth("diff", "--list").out().split(" ", 2)[0];
    // Cuts the journal off at the record of the last rename, whose tag is R.
    String cut = "s/R\\0{3}.[^\\0]*renamed.*//s or die";
    HOME.folder().bare("perl -0777 -i -pe '" + cut + "' .plinth/undo/*/" + id + ".*.journal");
    assertThat(project.plinth("undo", "--force").status()).isZero();
    assertThat(project.read("notes")).isEqualTo("mine\n");
    assertThat(project.has("renamed")).isFalse();
  }

  @Test
  void whatCannotBeKeptIsNeitherRemovedNorOverwritten() {
    run(project, "echo new > made; echo two > tracked.txt; truncate -s 5G made tracked.txt");
    Result result = project.plinth("undo", "--force");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("made is not", "tracked.txt.before-undo", "cannot be kept");
    assertThat(project.bare("head -qc 4 made tracked.txt.before-undo tracked.txt"))
        .isEqualTo("new\ntwo\none\n");
  }

  @Test
  void madeFilesStayWhenAnOriginalWasLost() {
    project.bare("echo data > huge; truncate -s 5G huge");
    run(project, "mkdir out; head -n 1 huge > out/archive; rm huge; echo two > tracked.txt");
    assertThat(project.plinth("undo").err()).contains("out/archive", "all that is left");
    assertThat(project.read("out/archive") + project.read("tracked.txt")).isEqualTo("data\none\n");
  }

  @Test
  void aFileThatWasEditedThroughTwoNamesGetsItsFirstContent() {
    project.bare("echo first > a; ln a b");
    run(project, "echo second >> a; echo third >> b");
    assertThat(project.plinth("undo").status()).isZero();
    assertThat(project.read("a") + project.read("b")).isEqualTo("first\nfirst\n");
  }

  @Test
  void aWorkspaceEvictsOnlyItsOwnRecentJournalsAndUndoSaysSo() {
    run(project, "echo two > tracked.txt");
    Folder other = HOME.newProject();
    String session = other.plinth("session", "start", "--mode", "yolo").out().strip();
    run(other, "echo two > tracked.txt", "--session", session);
    String id = other.plinth("diff", "--list").out().split(" ", 2)[0];
    HOME.folder().bare("truncate -s 20G .plinth/undo/*/" + id + ".*.journal");
    run(other, "touch made", "--session", session);
    // A supervisor cleans the store up before it ends.
    other.plinth("stop");

    assertThat(project.plinth("undo").status()).isZero();
    assertThat(project.read("tracked.txt")).isEqualTo("one\n");
    Result partly = other.plinth("undo", "--session", session);
    assertThat(partly.status()).isEqualTo(1);
    assertThat(other.has("made")).isFalse();
    for (Result result : List.of(partly, other.plinth("undo"), other.plinth("undo", id))) {
      assertThat(result.err()).contains("has dropped", id).doesNotContain("nothing to undo");
    }
  }
}
