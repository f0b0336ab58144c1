package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What is different about undo without the broker. It forces the mounts tier. */
@EnabledOnOs(OS.LINUX)
@Tag("once")
class ComparedUndoTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();

  @BeforeAll
  static void forceTheTier() {
    assumeTrue(
        HOME.folder().exec(List.of("unshare", "-Urm", "true")).status() == 0,
        "this host has no user namespaces");
    HOME.folder().write(".plinth/config.toml", "[linux]\ntier = \"mounts\"\n");
  }

  /** Runs the undo that a hint names. */
  private void putBack(Result told, String path) {
    String id = told.err().replaceFirst("(?s).*`plinth undo (\\S+) -- PATH`.*", "$1");
    Result result = project.plinth("undo", id, "--", path);
    assertThat(result.status()).as("%s after %s", result, told).isZero();
  }

  @Test
  void aDeletionOfWorkIsReportedAndCanBePutBack() {
    project.bare("echo mine > notes; echo moved > kept; mkdir node_modules; touch node_modules/a");
    project.contained("echo x > own");
    Result result =
        project.contained(
            "rm -r notes own tracked.txt node_modules; mv kept renamed",
            "--report",
            "../report.json");
    assertThat(result.err()).contains("deleted someone's work: notes. ");
    JsonNode report = Records.parse(project.read("../report.json"));
    assertThat(report.path("changes_complete").asBoolean()).isTrue();
    assertThat(report.toString()).contains("/notes", "/tracked.txt", "/renamed");

    putBack(result, "notes");
    assertThat(project.read("notes")).isEqualTo("mine\n");
    assertThat(project.has("tracked.txt")).isFalse();
    project.plinth("undo");
    assertThat(project.bare("cat tracked.txt own kept")).isEqualTo("one\nx\nmoved\n");
  }

  @Test
  void aCommandsMarkerMakesOutputOnlyOfAFolderThatCommandsMade() {
    project.bare("mkdir dist data target; echo x | tee target/a > pom.xml");
    project.bare("git add pom.xml; git commit -qm pom");
    project.contained("mkdir own; touch package.json data/CACHEDIR.TAG own/CACHEDIR.TAG");
    project.contained("echo y >> pom.xml");
    project.bare("echo mine | tee dist/new data/new.bin own/new.bin");
    Result result = project.contained("find dist data own target -delete");
    assertThat(result.err()).contains("deleted someone's work: data/new.bin, dist/new. ");
    project.plinth("undo");
    assertThat(project.bare("cat dist/new data/new.bin")).isEqualTo("mine\nmine\n");
  }

  @Test
  void whatCannotBeKeptIsReadOnlyAndTheRestGoesAhead() {
    project.bare("mkdir data; echo mine > data/huge; truncate -s 5G data/huge");
    String script = "echo x > data/huge; rm data/huge; mv data other; echo two > tracked.txt";
    assertThat(project.contained(script).err()).contains("cannot change data/huge", "4 GiB");
    assertThat(project.bare("head -c 5 data/huge; cat tracked.txt")).isEqualTo("mine\ntwo\n");

    assertThat(project.contained(script, "--mode", "yolo").err())
        .contains("could not keep data/huge");
    assertThat(project.has("data")).isFalse();
  }

  @Test
  void whatAFullStoreCannotRecordStaysInTheShadowAndStopsTheNextCommand() {
    String sum = project.bare("head -c 2000000 /dev/urandom > large; cksum large");
    project.contained("true");
    // Like a full disk, this fails a write half way, and it needs no privilege.
    for (ProcessHandle supervisor : HostProcesses.supervisors(HOME.path())) {
      project.bare("prlimit --fsize=200000 --pid " + supervisor.pid());
    }
    assertThat(project.contained("rm large", "--report", "../full.json").err())
        .contains("could not be recorded");
    assertThat(project.read("../full.json")).containsPattern("\"changes_complete\" ?: ?false");
    assertThat(project.contained("rm tracked.txt").err()).contains("ask.delete");
    project.plinth("stop");
    assertThat(project.plinth("undo", "--force").status()).isZero();
    assertThat(project.bare("cksum large; cat tracked.txt")).isEqualTo(sum + "one\n");
  }

  @Test
  void withNoStoreNothingRunsUnasked() {
    project.write("notes", "mine\n");
    project.contained("true");
    String shadow = "$(dirname $(grep -l %s/notes .plinth/undo/*/shadow-*/index))";
    HOME.folder().bare("s=" + shadow.formatted(project.path()) + "; rm -r $s; touch $s");
    Result result = project.contained("rm notes");
    assertThat(result.status()).isEqualTo(126);
    assertThat(result.err()).contains("ask.delete", "undo cannot keep");
    assertThat(project.read("notes")).isEqualTo("mine\n");
  }

  @Test
  void changesBesideABackgroundJobBelongToNoCommand() {
    project.bare("echo mine > notes; echo mine > edited");
    String session = project.plinth("session", "start", "--mode", "full-auto").out().strip();
    String job = "(until [ -e go ]; do sleep .05; done; rm notes; sleep 60) > /dev/null 2>&1 &";
    project.contained("echo two > tracked.txt; " + job, "--session", session);
    project.bare("echo more >> edited; touch go");
    Folder.eventually("the job has deleted the file", () -> !project.has("notes"));
    Result next = project.contained("touch made", "--session", session);
    assertThat(next.err()).contains("while a background job ran: notes");

    assertThat(project.plinth("undo", "--session", session).status()).isZero();
    assertThat(project.plinth("undo").err()).contains("nothing to undo");
    putBack(next, "notes");
    assertThat(project.bare("cat tracked.txt edited notes")).isEqualTo("one\nmine\nmore\nmine\n");
    assertThat(project.has("made")).isFalse();
    project.plinth("session", "end", session);
  }

  @Test
  void theNextSupervisorComparesForOneThatWasKilled() {
    project.write("notes", "mine\n");
    CompletableFuture<Result> run = Concurrently.get(() -> project.contained("rm notes; sleep 60"));
    Folder.eventually("the file is deleted", () -> !project.has("notes"));
    HostProcesses.supervisors(HOME.path()).forEach(ProcessHandle::destroyForcibly);
    run.join();
    assertThat(project.plinth("undo").err()).contains("cut off", "--force");
    assertThat(project.plinth("undo", "--force").status()).isZero();
    assertThat(project.read("notes")).isEqualTo("mine\n");
  }

  @Test
  void missingCachesAndGrantsCanBeUsedAndThoseLeftEmptyGo() {
    String profile = HOME.profile("[filesystem]\nwrite = ['~/out/logs', '~/unused']\n");
    Result result =
        project.contained(
            "set -e; touch ~/.m2/repository/a ~/out/logs/b; ! touch ~/.m2/settings.xml ~/out/c",
            "--profile",
            profile);
    assertThat(result.status()).as("%s", result).isZero();
    project.plinth("stop");
    assertThat(List.of(".m2/repository/a", "out/logs/b")).allMatch(HOME.folder()::has);
    assertThat(List.of(".m2/settings.xml", "out/c", "unused", ".cargo", ".npm", "go"))
        .noneMatch(HOME.folder()::has);
  }
}
