package dev.plinth.profiles.floor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.ScopeFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NestedSettingsTest extends ScopeFixture {
  @ParameterizedTest
  @CsvSource({
    "a/b/.codex/config.toml, CREATE, floor.nest",
    "a/.CLAUDE, MAKE_DIRECTORY, floor.nest",
    "a/opencode.json, REMOVE, floor.nest",
    "a/.opencode/node_modules/p/index.js, CREATE, floor.nest",
    "vendor/.mcp.json, CREATE, floor.nest",
    ".vscode/tasks.json, MODIFY, floor.nest",
    "a/.VSCode/MCP.json, CREATE, floor.nest",
    "a/.vscode, REPLACE, floor.nest",
    "a/.vscode, MOVE_AWAY, floor.nest",
    "~/granted/app/.gemini/settings.json, CREATE, floor.nest",
    "~/other/.claude/settings.json, CREATE, floor.nest",
    "a/.agents/skills/s/run, CREATE, floor.nest",
    ".github/hooks/start.json, CREATE, floor.nest",
    ".devcontainer/go/devcontainer.json, MODIFY, floor.nest",
    "a/App.code-workspace, CREATE, floor.nest",
    "deps/.mcp.json, CREATE, floor.nest",
    ".vscode/tasks.json, REMOVE, floor.nest",
    "a/.vscode/tasks.json, REMOVE, allowed",
    "~/.ccache/ccache.conf, CREATE, floor.startup",
    ".github, REPLACE, allowed",
    ".claude/worktrees, MAKE_DIRECTORY, allowed",
    ".claude/worktrees/w/src/a.c, CREATE, allowed",
    "a/.claude/worktrees/w, MOVE_AWAY, allowed",
    ".claude, MAKE_DIRECTORY, floor.nest",
    ".claude/worktrees, REPLACE, floor.nest",
    ".claude/skills/worktrees/a, CREATE, floor.nest",
    ".claude/worktrees/w/.claude/settings.json, CREATE, floor.nest",
    ".claude/worktrees/w/.git, MODIFY, floor.vcs",
    "~/.claude/worktrees/w/a, CREATE, floor.nest",
    ".gemini/worktrees/w/src/a.c, CREATE, allowed",
    ".gemini/worktrees/w/.gemini/settings.json, CREATE, floor.nest",
    ".gemini/worktrees, REPLACE, floor.nest",
    ".codex/worktrees/w/a, CREATE, floor.nest",
    ".devcontainer/Dockerfile, CREATE, allowed",
    "deps/p/.claude, MAKE_DIRECTORY, allowed",
    ".build/checkouts/p/.claude, MAKE_DIRECTORY, allowed",
    "target/package/p/.mcp.json, CREATE, allowed",
    ".venv/src/p/.mcp.json, CREATE, allowed",
    "a/.vscode, MAKE_DIRECTORY, allowed",
    ".vscode/settings.json, REPLACE, allowed",
    "a/tasks.json, CREATE, allowed",
    "node_modules/p/.claude/settings.json, CREATE, allowed",
    "node_modules/.p-1a2b/.vscode, REPLACE, allowed",
    ".venv/lib/python3/site-packages/p/.mcp.json, REMOVE, allowed",
    "vendor/p/.cursor/rules, CREATE, allowed",
    "~/.npm/p/.claude, MAKE_DIRECTORY, allowed",
    "~/.bun/install/cache/p/.claude, MAKE_DIRECTORY, allowed"
  })
  void settingsAreClosedOutsidePackages(String name, Act act, String rule) throws IOException {
    profile("filesystem.write = ['~/granted', '~/.bun', '~/other/.claude']");
    assertThat(verdict(name, act)).isEqualTo(rule);
  }

  @ParameterizedTest
  @CsvSource({"repo/.claude/worktrees/w", "vendor/a/b", "node_modules/p"})
  void whatLiesAboveTheWorkspaceDoesNotCount(String place) throws IOException {
    workspace = Files.createDirectories(path(place));
    assertThat(creating("src/a.c")).isEqualTo("allowed");
    assertThat(creating("src/.mcp.json")).isEqualTo("floor.nest");
  }

  @ParameterizedTest
  @CsvSource({
    "node_modules/p, src, floor.nest",
    "node_modules, modules, floor.nest",
    "node_modules/p, vendor, floor.nest",
    "vendor, lib, floor.nest",
    "app, node_modules/app, floor.nest",
    "node_modules/p, node_modules/.p-1a2b, allowed",
    "node_modules, node_modules.old, allowed",
    "node_modules/plain, src, allowed",
    "draft, .github, floor.nest",
    "app, .github, allowed",
    "app, web, allowed"
  })
  void aRenameCannotTakeSettingsAcross(String from, String to, String rule) throws IOException {
    write("node_modules/p/.claude/settings.json", "");
    write("node_modules/plain/index.js", "");
    write("vendor/p/deep/.vscode/tasks.json", "");
    write("app/.mcp.json", "");
    write("draft/hooks/start.json", "");
    assertThat(rule(scope().judgeArrival(path(from).toString(), path(to).toString(), false)))
        .isEqualTo(rule);
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "making symbolic links needs a privilege")
  void aLinkCannotShowAPackagesSettingsElsewhere() throws IOException {
    write("node_modules/p/.claude/settings.json", "");
    assertThat(linking("node_modules/p", "src")).isEqualTo("floor.nest");
    assertThat(linking("../p", "node_modules/q/p")).isEqualTo("allowed");
    assertThat(linking("node_modules/later", "lib")).isEqualTo("allowed");
    assertThat(creating("node_modules/later/.mcp.json")).isEqualTo("floor.nest");
    assertThat(creating("node_modules/later/index.js")).isEqualTo("allowed");

    link("node_modules/q/.vscode", "plain");
    String from = path("node_modules/q").toString();
    assertThat(rule(scope().judgeArrival(from, path("q").toString(), false)))
        .isEqualTo("floor.nest");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "making symbolic links needs a privilege")
  void settingsThatProjectsShareByLinkAreProtectedWhereTheyLie() throws IOException {
    link("packages/app/.claude", "shared/claude");
    link("packages/app/.vscode", "shared/editor");
    link("web/.codex/config.toml", "shared/codex.toml");
    assertThat(List.of("shared/claude/s", "shared/editor/tasks.json", "shared/codex.toml"))
        .allSatisfy(name -> assertThat(creating(name)).isEqualTo("floor.nest"));
    assertThat(creating("shared/editor/settings.json")).isEqualTo("allowed");
  }

  @Test
  void theFolderWhereAnAgentStartedStaysAndIsNoPackage() throws IOException {
    FileRules scope = startedIn(Files.createDirectories(path("vendor/a/b")));
    assertThat(rule(scope.judgeWrite(path("vendor/a/b").toString(), Act.REMOVE)))
        .isEqualTo("floor.root");
    assertThat(scope.judgeWrite(path("vendor").toString(), Act.MOVE_AWAY)).isNotNull();
    assertThat(rule(scope.judgeWrite(path("vendor/a/.mcp.json").toString(), Act.CREATE)))
        .isEqualTo("floor.nest");
    assertThat(scope.judgeWrite(path("vendor/a/b/c").toString(), Act.REPLACE)).isNull();
    assertThat(verdict("vendor/a/b", Act.MOVE_AWAY)).isEqualTo("allowed");
  }

  @Test
  void onlySettingsWhollyBelowANewTreeCountAsItsOwn() {
    FileRules scope = scope();
    String settings = path("new/.claude/skills/a").toString();
    assertThat(scope.isNestedSetting(settings, path("new"))).isTrue();
    assertThat(scope.isNestedSetting(settings, path("new/.claude/skills"))).isFalse();
    assertThat(scope.readOnly().isNestedSetting(settings, path("new"))).isFalse();
    assertThat(scope.isNestedSetting(path("new/.claude/.git").toString(), path("new"))).isFalse();
    assertThat(scope.isNestedSetting(path("a/.vscode/mcp.json").toString(), path("a/.vscode")))
        .isFalse();
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "making symbolic links needs a privilege")
  void aLinkCannotShowSettingsFromACacheOrTemp() throws IOException {
    write("~/.npm/e/.claude/settings.json", "");
    assertThat(linking(path("~/.npm/e").toString(), "sub")).isEqualTo("floor.nest");
    assertThat(linking(path("~/.npm/e").toString(), "node_modules/e")).isEqualTo("allowed");

    assertThat(linking(path("~/.npm/a/later").toString(), "sub")).isEqualTo("allowed");
    link("sub", "~/.npm/a/later");
    assertThat(creating("~/.npm/a/later/.mcp.json")).isEqualTo("floor.nest");
    assertThat(creating("~/.npm/a/later/index.js")).isEqualTo("allowed");
    assertThat(creating("~/.npm/a/.mcp.json")).isEqualTo("allowed");
    assertThat(linking("../e", "~/.npm/a/later")).isEqualTo("floor.nest");
    assertThat(linking("f", "~/.npm/a")).isEqualTo("floor.nest");
    assertThat(
            rule(
                scope()
                    .judgeArrival(
                        path("~/.npm/e").toString(), path("~/.npm/a/later").toString(), false)))
        .isEqualTo("floor.nest");

    String temp = Path.of("/tmp").toRealPath() + "/" + UUID.randomUUID();
    assertThat(rule(scope().judgeTempWrite(temp + "/.mcp.json", Act.CREATE))).isEqualTo("allowed");
    assertThat(linking(temp, "t")).isEqualTo("allowed");
    link("t", temp);
    assertThat(rule(scope().judgeTempWrite(temp + "/.mcp.json", Act.CREATE)))
        .isEqualTo("floor.nest");
  }

  @Test
  void aLinkCountsUntilItIsGoneAndMovesWithItsFolder() throws IOException {
    AtomicLong clock = new AtomicLong();
    SparedLinks links = new SparedLinks(path("~/links"), clock::get);
    links.add(workspace + "/a/gone", List.of("one"));
    links.add(workspace + "/a/moved", List.of("two"));
    assertThat(links.covers(List.of("one", "below"), 0)).isTrue();
    links.moving(workspace + "/a", workspace + "/b");
    write("b/moved", "");
    clock.addAndGet(Duration.ofMinutes(1).toNanos());
    assertThat(links.covers(List.of("one", "below"), 0)).isFalse();
    assertThat(links.covers(List.of("two"), 0)).isTrue();

    SparedLinks afterRestart = new SparedLinks(path("~/links"), clock::get);
    assertThat(afterRestart.covers(List.of("one"), 0)).isFalse();
    assertThat(afterRestart.covers(List.of("two"), 0)).isTrue();
  }

  @Test
  void settingsThatGitHasGoWithTheirWholeProject() throws IOException {
    inGit.add(write("pk/old/.claude/settings.json", ""));
    inGit.add(write("pk/app/.mcp.json", ""));
    write("pk/old/.claude/settings.local.json", "");
    FileRules scope = startedIn(path("pk/app"));
    BiFunction<String, String, String> removing =
        (tree, name) ->
            rule(scope.removing(List.of(path(tree))).judgeWrite(path(name).toString(), Act.REMOVE));
    assertThat(removing.apply("pk/old", "pk/old/.claude/settings.json")).isEqualTo("allowed");
    assertThat(removing.apply("pk/old", "pk/old/.claude")).isEqualTo("allowed");
    assertThat(removing.apply("pk/old", "pk/old/.claude/settings.local.json"))
        .isEqualTo("floor.nest");
    assertThat(removing.apply("pk/old/.claude", "pk/old/.claude/settings.json"))
        .isEqualTo("floor.nest");
    assertThat(removing.apply("pk", "pk/app/.mcp.json")).isEqualTo("floor.nest");
    assertThat(verdict("pk/old/.claude/settings.json", Act.REMOVE)).isEqualTo("floor.nest");
  }

  @Test
  void copilotsInstructionsCountInASubfolder() {
    assertThat(scope().isRootInstructionFile(path("a/.github/copilot-instructions.md").toString()))
        .isTrue();
    assertThat(scope().isRootInstructionFile(path("a/copilot-instructions.md").toString()))
        .isFalse();
  }

  private String linking(String text, String name) {
    return rule(scope().judgeArrival(text, path(name).toString(), true));
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "making symbolic links needs a privilege")
  void aLinkCannotLeadToARepositoryInACache() throws IOException {
    write("~/.npm/a/r/.git/config", "");
    write("~/.npm/a/r/sub/file", "");
    link("~/.npm/indirect/inner", "~/.npm/a/r");
    write("~/.npm/empty/.git", "");
    for (String part : List.of("HEAD", "objects/a", "refs/a")) {
      write("~/.npm/bare/" + part, "");
    }
    for (String target : List.of("a", "a/r", "a/r/sub", "a/r/later", "indirect", "bare", "empty")) {
      for (String name : List.of("x", "node_modules/x")) {
        assertThat(linking(path("~/.npm/" + target).toString(), name)).isEqualTo("floor.vcs");
      }
    }
    assertThat(linking("a/r", "~/.npm/own")).isEqualTo("allowed");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "making symbolic links needs a privilege")
  void noRepositoryCanBeMadeWhereALinkLeads() throws IOException {
    write("~/.npm/r/.git/config", "");
    write("~/.npm/p/q/index.js", "");
    link("~/.npm/hop", "~/.npm/p/q");
    assertThat(linking(path("~/.npm/hop").toString(), "node_modules/x")).isEqualTo("allowed");
    link("node_modules/x", "~/.npm/hop");

    assertThat(List.of("p/q/.git", "p/q/deep/.hg", "p/.git", ".git"))
        .allSatisfy(name -> assertThat(creating("~/.npm/" + name)).isEqualTo("floor.vcs"));
    assertThat(List.of("p/q/a.js", "p/q/.mcp.json", "p/other/.git"))
        .allSatisfy(name -> assertThat(creating("~/.npm/" + name)).isEqualTo("allowed"));
    String prepared = path("~/.npm/r").toString();
    for (String name : List.of("~/.npm/hop", "~/.npm/p", "~/.npm/p/q/inner")) {
      assertThat(linking(prepared, name)).isEqualTo("floor.vcs");
      assertThat(rule(scope().judgeArrival(prepared, path(name).toString(), false)))
          .isEqualTo("floor.vcs");
    }
  }
}
