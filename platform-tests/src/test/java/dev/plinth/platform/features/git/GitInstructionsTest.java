package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An edit to a root instruction file asks, also if git or a directory's new name makes it. */
class GitInstructionsTest {
  @RegisterExtension static final Home HOME = new Home();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git checkout other -- AGENTS.md",
        "git restore --source other .",
        "git rm AGENTS.md"
      })
  void anEditByGitAsks(String command) {
    assertAsks(command);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git mv AGENTS.md old.md",
        "git mv tracked.txt CLAUDE.md",
        "git diff HEAD other | git apply",
        "git diff HEAD other | git apply --index",
        "git diff HEAD other | git apply --3way",
        "git mv x .github",
        "mv x .github"
      })
  @NeedsBroker
  void aMoveOrAPatchAsks(String command) {
    assertAsks(command);
  }

  @Test
  void anApprovalLetsGitEdit() {
    Folder project = project();
    String[] run = {"run", "--mode", "yolo", "-c", "git checkout -q other -- ."};
    try (Terminal terminal = Terminal.plinth(project, run)) {
      assertThat(terminal.await("AGENTS.md").await("> ").type("y").exitStatus()).isZero();
    }
    assertThat(project.read("AGENTS.md")).isEqualTo("other\n");
  }

  @Test
  void switchingMergingAndWorkflowsDoNotAsk() {
    Folder project = project();
    Result result =
        project.contained(
            """
            set -e; git checkout -q other; git switch -qc work main; git merge -q other
            git switch -qc pulled main; git pull -q --ff-only . other
            mkdir .github; rmdir .github; mkdir -p y/workflows; mv y .github
            echo on > .github/workflows/ci.yml; mv .github/workflows .github/old
            """,
            "--mode",
            "yolo");
    assertThat(result).isEqualTo(new Result(0, "", ""));
    assertThat(project.bare("cat AGENTS.md .github/old/ci.yml")).isEqualTo("other\non\n");
  }

  private static void assertAsks(String command) {
    Folder project = project();
    project.write("script", command);
    Result result = project.contained("sh script", "--mode", "yolo");
    assertThat(result.err()).contains("ask.instructions");
    assertThat(project.bare("cat AGENTS.md; ls -A"))
        .startsWith("rules\n")
        .doesNotContain("CLAUDE.md", ".github");
  }

  private static Folder project() {
    Folder project = HOME.newProject();
    project.bare(
        """
        mkdir x; echo planted > x/copilot-instructions.md; echo rules > AGENTS.md
        git add -A; git commit -qm rules
        git switch -qc other; echo other > AGENTS.md; git commit -qam other; git switch -q main
        """);
    return project;
  }
}
