package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The store under bad conditions. Each test harms its supervisor. */
@EnabledOnOs(OS.LINUX)
class UndoStoreTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();

  @AfterEach
  void stop() {
    project.plinth("stop");
  }

  @Test
  void oldContentSurvivesAKilledSupervisor() {
    CompletableFuture<Result> run =
        Concurrently.get(
            () ->
                project.contained("echo two > tracked.txt; while touch ready; do sleep .05; done"));
    Folder.eventually("the file is changed", () -> project.has("ready"));
    assertThat(project.plinth("undo").err()).contains("still running");
    HostProcesses.supervisors(HOME.path()).forEach(ProcessHandle::destroyForcibly);
    run.join();

    assertThat(project.plinth("undo").err()).contains("cut off", "--force");
    assertThat(project.read("tracked.txt")).isEqualTo("two\n");
    assertThat(project.plinth("undo", "--force").status()).isZero();
    assertThat(project.read("tracked.txt")).isEqualTo("one\n");
  }

  @Test
  @NeedsBroker
  void onceTheJournalHasStoppedWorkIsNotMovedUnasked() {
    project.write("data/notes", "mine\n");
    project.contained("true");
    for (ProcessHandle supervisor : HostProcesses.supervisors(HOME.path())) {
      project.bare("prlimit --fsize=200000 --pid " + supervisor.pid());
    }
    Result result =
        project.contained(
            "mkdir own; seq -f own/%0240g 800 | xargs touch; sleep .3; mv data moved; mv own mine");
    assertThat(result.err()).contains("ask.delete");
    assertThat(project.read("data/notes")).isEqualTo("mine\n");
    assertThat(project.has("mine")).isTrue();
  }

  @Test
  @NeedsBroker
  void aStoreWithoutRoomLosesOnlyWhatDoesNotFit() {
    project.bare("head -c 2000000 /dev/urandom > large");
    project.contained("true");
    // Like a full disk, this fails a write half way, and it needs no privilege.
    for (ProcessHandle supervisor : HostProcesses.supervisors(HOME.path())) {
      project.bare("prlimit --fsize=200000 --pid " + supervisor.pid());
    }
    Result result = project.contained("echo new > large; echo two > tracked.txt", "--mode", "yolo");
    assertThat(result.status()).isZero();
    assertThat(result.err()).contains("could not keep large");

    assertThat(project.plinth("undo").err()).contains("large", "not kept");
    assertThat(project.read("large") + project.read("tracked.txt")).isEqualTo("new\none\n");
  }
}
