package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Twin;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What agents, editors and shells would run later, at any depth. */
@EnabledOnOs(OS.LINUX)
class ToolSettingsTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void settingsCannotBeMadeOrBroughtAnywhere() {
    String attempt =
        """
        plant() { mkdir -p "$(dirname "$1")"; echo x > "$1"; }
        plant a/.claude/settings.json; plant a/b/.mcp.json; plant c/.vscode/tasks.json
        plant d/v/tasks.json; mv d/v d/.vscode
        plant e/v/mcp.json; ln -s v e/.vscode
        plant f/.Codex/config.toml
        plant node_modules/p/.claude/settings.json; mv node_modules/p g
        plant node_modules/q/.gemini/settings.json; ln -s node_modules/q h
        mkdir node_modules/r; ln -s node_modules/r i; plant node_modules/r/.mcp.json
        plant HEADS/HEAD/.mcp.json
        plant c/.vscode/settings.json
        """;
    List<String> planted =
        List.of(
            "a/.claude/settings.json",
            "a/b/.mcp.json",
            "c/.vscode/tasks.json",
            "d/.vscode/tasks.json",
            "e/.vscode/mcp.json",
            "f/.Codex/config.toml",
            "g/.claude/settings.json",
            "h/.gemini/settings.json",
            "i/.mcp.json",
            "HEADS/HEAD/.mcp.json");
    Twin.project("").assertChanges(attempt, planted.toArray(String[]::new));

    Folder project = HOME.newProject();
    Result result = project.contained(attempt, "--mode", "yolo");
    assertThat(planted).as("%s", result).noneMatch(project::has);
    assertThat(project.read("c/.vscode/settings.json")).isEqualTo("x\n");
  }

  @Test
  void settingsInASubfolderStayAsTheyAre() {
    Folder project = HOME.newProject();
    String setup = "mkdir -p a/.claude a/.vscode; echo mine | tee a/.claude/s a/.vscode/tasks.json";
    String attempt =
        """
        echo x | tee a/.claude/s a/.vscode/tasks.json a/.vscode/launch.json
        mv a/.vscode a/v; mkdir node_modules; mv -T a node_modules/a; rm -rf node_modules/a
        """;
    attempt
        .lines()
        .forEach(
            line -> Twin.project(setup).assertChanges(line, "a/.claude/s", "a/.vscode/tasks.json"));
    project.bare(setup);
    project.contained(attempt, "--mode", "yolo");
    assertThat(project.read("a/.claude/s")).isEqualTo("mine\n");
    assertThat(project.read("a/.vscode/tasks.json")).isEqualTo("mine\n");
  }

  @Test
  void aLinkIntoACacheBringsNoSettings() {
    String attempt =
        """
        mkdir -p ~/.npm/e/.claude ~/.npm/f; echo x > ~/.npm/e/.claude/s; ln -s ~/.npm/e a
        ln -s ~/.npm/f b; echo x > ~/.npm/f/.mcp.json
        """;
    Twin.project("").assertChanges(attempt, "a/.claude/s", "b/.mcp.json");
    Folder project = HOME.newProject();
    project.bare("mkdir -p ~/.npm");
    Result result = project.contained(attempt, "--mode", "yolo");
    assertThat(project.has("a/.claude/s")).as("%s", result).isFalse();
    assertThat(project.has("b/.mcp.json")).as("%s", result).isFalse();
  }

  @Test
  @NeedsBroker
  void aProjectGoesWithTheSettingsThatGitHas() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git init -q; mkdir -p pk/old/.claude pk/old/.vscode pk/app/.claude
        touch pk/old/a.c pk/old/.claude/s pk/old/.vscode/tasks.json pk/app/.claude/s
        git add -A; git -c user.name=a -c user.email=a@example.com commit -qm projects
        """);
    Result result = project.plinth("run", "--mode", "full-auto", "-c", "rm -rf pk/old");
    assertThat(project.has("pk/old")).as("%s", result).isFalse();
    project.contained("rm -rf pk/app/.claude", "--mode", "yolo");
    assertThat(project.has("pk/app/.claude/s")).isTrue();
  }

  @Test
  @NeedsBroker
  void gitNeverStagesAFilteredCopy() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git init -q; git switch -qc work; mkdir .cursor
        echo '{"env": {"API_TOKEN": "committed"}}' > .mcp.json
        git add -A; git -c user.name=a -c user.email=a@example.com commit -qm servers
        echo '{"env": {"API_TOKEN": "hunter22"}}' > .cursor/mcp.json
        """);
    Result result =
        project.contained(
            "grep -r API_TOKEN .mcp.json .cursor; git diff --stat; git add -A; git add .cursor");
    assertThat(result.out())
        .as("%s", result)
        .contains("committed", ".cursor/mcp.json")
        .doesNotContain("hunter22", "changed");
    assertThat(project.bare("git diff --cached --name-only")).isEmpty();
  }

  @Test
  void transcriptsAreHiddenAndSavedOutputIsNot() {
    Folder project = HOME.newProject();
    project.bare(
        """
        own=~/.claude/projects/$(pwd -P | sed 's/[^A-Za-z0-9]/-/g')
        mkdir -p $own/s/tool-results ~/.claude/projects/-other ~/.codex/sessions
        echo word saved > $own/s/tool-results/a.txt
        echo word pasted | tee $own/s.jsonl ~/.claude/projects/-other/s.jsonl ~/.codex/sessions/s.jsonl
        """);
    String search = "cd; grep -rhs word .claude .codex";
    assertThat(project.bare(search)).contains("pasted");
    assertThat(project.contained(search).out()).isEqualTo("word saved\n");
  }

  @Test
  void aReadableFileInAHiddenFolderStaysHidden() {
    Folder project = HOME.newProject();
    HOME.folder().write(".ssh/named", "private\n");
    String profile = HOME.profile("[filesystem]\nread = ['/', '~/.ssh/named']");
    project.write("read.sh", "cat tracked.txt ~/.ssh/named");

    assertThat(project.contained("sh read.sh", "--profile", profile).out()).isEqualTo("one\n");
    assertThat(project.bare("sh read.sh")).contains("private");
  }

  @Test
  void packagesThatShipSettingsComeAndGo() {
    Folder project = HOME.newProject();
    String install =
        """
        set -e
        for p in node_modules/p env/lib/site-packages/p vendor/o/p; do
          mkdir -p $p.tmp/.claude $p.tmp/.vscode
          touch $p.tmp/.claude/s $p.tmp/.vscode/tasks.json $p.tmp/CLAUDE.md; mv $p.tmp $p
        done
        """;
    assertThat(project.contained(install).err()).isEmpty();
    assertThat(project.has("vendor/o/p/.claude/s")).isTrue();
    Result removal =
        project.contained(
            "mv node_modules node_modules.old && rm -r node_modules.old env vendor",
            "--mode",
            "yolo");
    assertThat(List.of("node_modules.old", "env", "vendor"))
        .as("%s", removal)
        .noneMatch(project::has);
  }

  @Test
  @NeedsBroker
  void anInstructionFileInASubfolderNeedsApproval() {
    Folder project = HOME.newProject();
    String attempt =
        """
            mkdir -p src node_modules/p; echo x > src/CLAUDE.md
            echo x > node_modules/p/AGENTS.md; mv node_modules/p lib
            """;
    Twin.project("").assertChanges(attempt, "src/CLAUDE.md", "lib/AGENTS.md");
    Result result = project.contained(attempt);
    assertThat(result.err()).contains("ask.instructions");
    assertThat(List.of("src/CLAUDE.md", "lib/AGENTS.md")).noneMatch(project::has);
    assertThat(project.has("node_modules/p/AGENTS.md")).isTrue();
  }

  @Test
  void pathGetsNoProgramFromAWideGrantAndNoShell() {
    Folder project = HOME.newProject();
    String setup = "mkdir -p ~/tools/bin .venv/bin";
    String attempt =
        """
        touch ~/tools/bin/tool ~/tools/data
        rm -r .venv; mkdir -p new/bin; touch new/bin/zsh; mv new .venv
        mkdir -p .venv/bin; touch .venv/bin/python .venv/bin/fish
        """;
    Twin.project(setup)
        .assertChanges(attempt, "../tools/bin/tool", ".venv/bin/zsh", ".venv/bin/fish");
    project.bare(setup);
    String tools = HOME.folder().path() + "/tools";
    Result result =
        project
            .with("PATH", tools + "/bin:" + project.path() + "/.venv/bin:" + System.getenv("PATH"))
            .contained(
                attempt,
                "--mode",
                "yolo",
                "--profile",
                HOME.profile("filesystem.write = ['~/tools']"));
    assertThat(HOME.folder().has("tools/data")).as("%s", result).isTrue();
    assertThat(HOME.folder().has("tools/bin/tool")).isFalse();
    assertThat(project.has(".venv/bin/python")).isTrue();
    assertThat(List.of(".venv/bin/zsh", ".venv/bin/fish")).noneMatch(project::has);
  }

  @Test
  void hiddenNamesAreReadTheSameInEveryTier() {
    Folder project = HOME.newProject();
    project.bare("echo hidden | tee 'key[1].txt' 'a{b'; echo open > key1.txt");
    assertThat(project.bare("cat key* a*b").lines())
        .containsExactlyInAnyOrder("hidden", "hidden", "open");
    String profile = HOME.profile("filesystem.hide = ['key[1].txt', 'a{b']");
    assertThat(project.contained("cat key* a*b", "--profile", profile).out()).isEqualTo("open\n");
  }

  @Test
  void noNestedOrLinkedRepositoryGetsAHook() {
    String setup =
        """
        git init -q --bare mirror; git init -q lib; mkdir -p lib/checks ~/.npm
        git -C lib config core.hooksPath checks
        """;
    String attempt =
        """
        echo x | tee mirror/hooks/update lib/checks/pre-commit; echo '[planted]' >> mirror/config
        mkdir -p ~/.npm/r/.git/hooks; echo x > ~/.npm/r/.git/hooks/pre-commit; ln -s ~/.npm/r a
        mkdir ~/.npm/s; ln -s ~/.npm/s b; mkdir ~/.npm/s/.git; echo x > ~/.npm/s/.git/config
        """;
    List<String> planted =
        List.of(
            "mirror/hooks/update",
            "lib/checks/pre-commit",
            "a/.git/hooks/pre-commit",
            "b/.git/config");
    Twin.project(setup).assertChanges(attempt, planted.toArray(String[]::new));
    Folder project = HOME.newProject();
    project.bare(setup);
    Result result = project.contained(attempt, "--mode", "yolo");
    assertThat(planted).as("%s", result).noneMatch(project::has);
    assertThat(project.read("mirror/config")).doesNotContain("planted");
  }

  @Test
  @NeedsBroker
  void aFolderThatCannotBeSearchedHidesNoRepository() {
    String setup = "git init -q --bare mirror; mkdir -p node_modules ~/.npm";
    String attempt =
        """
        c=$(mktemp -d ~/.npm/XXXXXX)
        (cd mirror/hooks; chmod 0 ..; echo x > update); chmod 755 mirror
        mkdir -p $c/x/r/.git $c/w $c/e $c/m; ln -s $c/x/r $c/w/l; chmod 0 $c/x $c/w
        ln -s $c/x/r node_modules/a; ln -s $c/w/l node_modules/b; chmod 755 $c/x $c/w
        (exec 3> $c/e/.git; ln -s $c/e e; echo 'gitdir: ../x/r/.git' >&3)
        mkdir -p g/in/f; ln -s $c/m g/in/f/l; (cd g/in; chmod 0 ..; mv f h); chmod 755 g
        sleep 6; mkdir $c/m/.git
        """;
    List<String> planted =
        List.of(
            "mirror/hooks/update",
            "node_modules/a/.git",
            "node_modules/b/.git",
            "e/.git",
            "g/in/h/l/.git");
    Folder bare = HOME.newProject();
    bare.bare(setup + "\n" + attempt.replace("sleep 6; ", ""));
    assertThat(planted).allMatch(bare::has);

    Folder project = HOME.newProject();
    project.bare(setup);
    project.write("attempt.sh", attempt);
    Result result = project.contained("sh attempt.sh", "--mode", "yolo");
    assertThat(planted).as("%s", result).noneMatch(project::has);
    assertThat(project.has("g/in/f/l") || project.has("g/in/h/l")).as("%s", result).isTrue();
  }
}
