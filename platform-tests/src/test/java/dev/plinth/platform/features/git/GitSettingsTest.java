package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tracked settings come and go with a whole working tree, and never reach the agent's folder. */
class GitSettingsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String SETTINGS =
      """
      mkdir -p .claude/skills .vscode app/.cursor
      for f in .claude/settings.json .claude/skills/a .vscode/tasks.json .vscode/mcp.json \\
          .mcp.json tasks.json CLAUDE.md app/AGENTS.md; do echo '{}' > $f; done
      ln -s ../../.claude/skills app/.cursor/skills; ln -s .claude shared; ln -s ../.vscode app/.vscode
      git add .; git commit -qm settings
      """;

  @Test
  void aNewWorktreeOrCloneIsWhole() {
    Folder project = project();

    Result result = project.contained("set -e; git worktree add -q linked; git clone -q . a/copy");

    assertThat(result).isEqualTo(new Result(0, "", ""));
    for (String tree : new String[] {"linked", "a/copy"}) {
      assertThat(project.in(tree).bare("git status --short; cat shared/settings.json"))
          .isEqualTo("{}\n");
    }
  }

  @Test
  @NeedsBroker
  void soIsANewSubmodule() {
    Folder project = HOME.newProject();
    String git = "git -c protocol.file.allow=always ";
    project.bare(git + "submodule -q add " + project().path() + " lib; git commit -qm lib");
    project.bare("git submodule -q deinit lib; rm -rf .git/modules");

    Result result = project.contained(git + "submodule update -q --init");

    assertThat(result).isEqualTo(new Result(0, "", ""));
    assertThat(project.in("lib").bare("git status --short; cat .mcp.json")).isEqualTo("{}\n");
  }

  @Test
  @NeedsBroker
  void itsSettingsAreThenOnTheFloorUntilItIsRemoved() {
    Folder project = project();
    project.contained("git worktree add -q linked; git clone -q . copy; git clone -q . edited");
    project.write("edited/.mcp.json", "the person's\n");

    project.contained(
        "for d in linked copy; do echo x > $d/.mcp.json; done; rm linked/.mcp.json edited/.mcp.json");
    assertThat(project.bare("cat {linked,copy,edited}/.mcp.json"))
        .isEqualTo("{}\n{}\nthe person's\n");

    Result result = project.contained("set -e; git worktree remove linked; rm -rf copy");
    assertThat(result.status()).as("%s", result).isZero();
    assertThat(project.has("linked") || project.has("copy")).as("%s", result).isFalse();
  }

  @Test
  @NeedsBroker
  void aCheckoutPlantsNoneWhereTheAgentStarted() {
    Folder project = project();
    project.bare("mkdir -p above/start");
    Folder start = project.in("above/start");
    String source = "'" + project.path() + "'";
    String script =
        """
        git clone -q SOURCE ../.vscode; git worktree add -q --detach .claude
        git clone -q SOURCE ../new; mv ../new/.mcp.json ..; mv -T ../new ../.vscode
        git clone -q SOURCE .; git worktree add -q --detach .
        """
            .replace("SOURCE", source);
    String planted =
        "ls -d above/{.,start}/{.mcp.json,.claude/settings.json,.vscode/tasks.json} 2>/dev/null || :";

    Result result = start.contained(script);

    assertThat(project.bare(planted)).as("%s", result).isEmpty();
    project.bare("rm -rf above; mkdir -p above/start");
    start.bare("git clone -q " + source + " .");
    assertThat(project.bare(planted)).isNotEmpty();
  }

  private static Folder project() {
    Folder project = HOME.newProject();
    project.bare(SETTINGS);
    return project;
  }
}
