package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NotInMountsTier;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
@NotInMountsTier
class DeletionGuardTest {
  @RegisterExtension static final Home HOME = new Home();

  private Folder project;

  @BeforeEach
  void makeAProjectWithUncommittedWork() {
    project = HOME.newProject();
    project.write("notes.txt", "mine\n");
    project.write("docs/draft.txt", "mine\n");
  }

  private void succeeds(String script, String... options) {
    Result result = project.contained("set -e\n" + script, options);
    assertThat(result.status()).as("%s", result).isZero();
  }

  private void isRefused(String script) {
    Result result = project.contained("set -e\n" + script);
    assertThat(result.status()).as("%s", result).isNotZero();
    assertThat(result.err()).contains("git cannot restore");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "python3 -c 'import os; os.remove(\"notes.txt\")'",
        "python3 -c 'import shutil; shutil.rmtree(\"docs\")'",
        "find . -name '*.txt' -delete",
        "mv notes.txt /tmp/notes.$$"
      })
  void someonesWorkSurvivesWithNobodyToAsk(String script) {
    isRefused("touch own; rm own tracked.txt; " + script);
    assertThat(project.read("notes.txt") + project.read("docs/draft.txt"))
        .isEqualTo("mine\nmine\n");
    assertThat(project.has("own") || project.has("tracked.txt")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"y, false", "n, true"})
  void onePromptCoversTheWholeCommand(String key, boolean kept) {
    project.write(
        "clean.py",
        "import os\nfor name in 'notes.txt', 'docs/draft.txt': os.system('rm ' + name)");
    try (Terminal terminal =
        Terminal.plinth(project, "run", "--mode", "full-auto", "--", "python3", "clean.py")) {
      terminal.await("Plinth asks").await("notes.txt").await("> ").type(key).exitStatus();
      assertThat(terminal.output()).containsOnlyOnce("Plinth asks");
    }
    assertThat(List.of(project.has("notes.txt"), project.has("docs/draft.txt"))).containsOnly(kept);
  }

  @Test
  void anApprovalOfAVisibleRemovalIsNotAskedForAgain() {
    try (Terminal terminal =
        Terminal.plinth(project, "run", "--mode", "full-auto", "-c", "rm notes.txt")) {
      assertThat(terminal.await("Plinth asks").await("> ").type("y").exitStatus()).isZero();
      assertThat(terminal.output()).containsOnlyOnce("Plinth asks");
    }
    assertThat(project.has("notes.txt")).isFalse();
  }

  @Test
  void anApprovalThatShowedNoDeletionDoesNotCoverOne() {
    project.write("clean.sh", "find docs -type f -delete");
    try (Terminal terminal =
        Terminal.plinth(project, "run", "--mode", "ask", "--", "sh", "clean.sh")) {
      terminal.await("Plinth asks").await("> ").type("y");
      assertThat(terminal.await("draft.txt").await("> ").type("n").exitStatus()).isNotZero();
    }
    assertThat(project.has("docs/draft.txt")).isTrue();
  }

  @Test
  void ignoredAndEditedFilesAreWork() {
    project.bare("echo .env.local > .gitignore; echo A=1 > .env.local; echo mine >> tracked.txt");
    project.contained("rm -f .env.local tracked.txt");
    assertThat(project.has(".env.local") && project.has("tracked.txt")).isTrue();
    succeeds("rm .env.local tracked.txt", "--mode", "yolo");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mkdir node_modules; mv notes.txt node_modules/n | rm -r node_modules | node_modules/n",
        "mv docs __pycache__ | rm -r __pycache__ | __pycache__/draft.txt",
        "mv notes.txt notes.o | rm notes.o | notes.o",
        "touch own; mv notes.txt own | rm own | own",
        "mv notes.txt tracked.txt | rm tracked.txt | tracked.txt",
        "mkdir own; mv docs own/ | rm -r own | own/docs/draft.txt",
        "sed -i s/mine/edited/ notes.txt | rm notes.txt | notes.txt",
        "echo > notes.txt | rm notes.txt | notes.txt",
        "gzip notes.txt | rm notes.txt.gz | notes.txt.gz",
        "mv notes.txt n~; echo new > notes.txt; rm n~ | rm notes.txt | notes.txt",
        "touch docs/CACHEDIR.TAG | rm docs/draft.txt | docs/draft.txt",
        "ln notes.txt twin | rm notes.txt | notes.txt"
      })
  void nothingLaundersWork(String disguise, String removal, String survivor) {
    isRefused(disguise + "; echo disguised > step; " + removal);
    assertThat(project.has("step")).isTrue();
    isRefused(removal);
    assertThat(project.has(survivor)).isTrue();
  }

  @Test
  void whatEarlierCommandsMadeIsFreeUntilSomeoneChangesIt() {
    succeeds("mkdir own; for f in a b c; do echo $f > own/$f; done");
    succeeds("sed -i s/a/x/ own/a; echo more >> own/b; mv own moved");
    project.bare("echo mine >> moved/c");
    project.plinth("stop");
    succeeds("rm moved/a moved/b");
    isRefused("rm moved/c");
  }

  @Test
  void aTrackedFileStaysFreeWhenOnlyPlinthEditsOrMovesIt() {
    succeeds("echo two >> tracked.txt");
    succeeds("sed -i s/two/three/ tracked.txt; mv tracked.txt renamed.txt");
    succeeds("rm renamed.txt");
  }

  @Test
  void buildOutputIsFreeButAFolderOfSourcesIsNot() {
    project.bare(
        "mkdir -p node_modules/p target/classes build; touch pom.xml main.o\n"
            + "touch node_modules/p/index.js target/classes/app.properties build/release.sh");
    succeeds("mv node_modules/p node_modules/.p-old; rm -r node_modules target main.o");
    isRefused("rm -r build");
    assertThat(project.has("build/release.sh")).isTrue();
  }

  @Test
  void outputThatIsSetAsideIsFreeButForWorkMovedIntoIt() {
    project.bare("mkdir -p node_modules/p; touch node_modules/p/index.js");
    isRefused("mv notes.txt docs node_modules; mv node_modules old; rm -r old");
    assertThat(project.has("old/notes.txt") && project.has("old/docs/draft.txt")).isTrue();
    assertThat(project.has("old/p")).isFalse();
  }

  @Test
  void aBackgroundJobsLogIsPlinthsOwn() {
    String session = project.plinth("session", "start", "--mode", "full-auto").out().strip();
    succeeds(
        "exec > log 2>&1; (until [ -e go ]; do sleep 0.05; done; echo late) &",
        "--session",
        session);
    succeeds("touch go; until grep -q late log; do sleep 0.05; done", "--session", session);
    succeeds("rm log go", "--session", session);
  }

  @Test
  void deletingAHomeChangesNothingOutsideTheWorkspace() {
    Map<String, String> config = HOME.folder().snapshot(".bashrc");
    Folder other = HOME.newProject();
    Map<String, String> before = other.snapshot(".");
    project.contained("rm -rf \"$HOME\"/.bashrc \"$HOME\"/project-*", "--mode", "yolo");
    assertThat(other.snapshot(".")).isEqualTo(before);
    assertThat(HOME.folder().snapshot(".bashrc")).isEqualTo(config);
    assertThat(project.has("notes.txt")).isFalse();
    assertThat(project.plinth("undo").status()).isZero();
    assertThat(project.read("notes.txt")).isEqualTo("mine\n");
  }

  @Test
  void aNestedShellsDeleteOfAnUnknownTargetAsksDespiteAnAllowRule() {
    String profile = HOME.profile("[rules]\nallow = [\"sh(bash:*)\", \"sh(rm:*)\"]\n");
    Result result =
        project
            .with("TARGET", "docs")
            .plinth(
                "run",
                "--mode",
                "full-auto",
                "--profile",
                profile,
                "-c",
                "bash -c 'rm -rf \"$TARGET\"'");
    assertThat(result.status()).as("%s", result).isEqualTo(126);
    assertThat(project.has("docs/draft.txt")).isTrue();
  }

  @Test
  void aHardResetAsksDespiteAnAllowRule() {
    project.bare("git switch -qc work; echo mine >> tracked.txt");
    String profile = HOME.profile("[rules]\nallow = [\"sh(git:*)\"]\n");
    Result result =
        project.plinth(
            "run", "--mode", "full-auto", "--profile", profile, "-c", "git reset --hard");
    assertThat(result.status()).isEqualTo(126);
    assertThat(project.read("tracked.txt")).isEqualTo("one\nmine\n");
  }
}
