package dev.plinth.profiles.floor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.files.ScopeFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "making symbolic links needs a privilege")
class FloorRulesTest extends ScopeFixture {
  @ParameterizedTest
  @CsvSource({
    "src/a.c, allowed",
    ".gitignore, allowed",
    "skel/.bashrc, allowed",
    "docs/.claude/x, floor.nest",
    "~/.cache/opencode/bin/rg, floor.nest",
    "~/.local/share/opencode/snapshot/a/config, floor.nest",
    ".git/config, floor.vcs",
    "a/b/c/.hg, floor.vcs",
    "HEAD, floor.vcs",
    "~/.gitconfig, floor.vcs",
    ".plinth/config.toml, floor.nest",
    ".mcp.json, floor.nest",
    "~/.codex/hooks.json, floor.nest",
    "~/.zshenv, floor.startup",
    "~/.config/fish/conf.d/x.fish, floor.startup",
    "~/checkout/plinth, floor.binary",
    "~/checkout/supervisor/target/plinth/lib/a.jar, floor.binary",
    "~/.ssh/authorized_keys, secret",
    "~/.cargo/git/db/x/.git/HEAD, allowed"
  })
  void holdsUnderAGrantOfTheWholeHome(String name, String rule) throws IOException {
    profile("filesystem.write = ['~']");
    assertThat(creating(name)).isEqualTo(rule);
  }

  @ParameterizedTest
  @CsvSource({
    "crate/.git, --vcs none",
    ".git/index.lock, libgit2",
    ".git/hooks/x, for the person",
    ".hg/wlock, hg status",
    ".jj/repo/x.lock, --ignore-working-copy"
  })
  void namesARemedyForTheToolThatMetIt(String name, String remedy) {
    assertThat(DenialReason.VCS.of(Act.CREATE, "/nowhere/" + name).remedy()).contains(remedy);
  }

  @Test
  void coversEachLinkOnTheWayItsTargetAndTheirAncestors() throws IOException {
    write("dots/real/zshrc", "");
    link("dots/current", "dots/real");
    assertThat(creating("dots/real/zshrc")).isEqualTo("allowed");
    link("~/.zshrc", "dots/current/zshrc");

    assertThat(verdict("dots/real/zshrc", Act.MODIFY)).isEqualTo("floor.startup");
    assertThat(verdict("dots/current", Act.REMOVE)).isEqualTo("floor.startup");
    assertThat(verdict("dots", Act.MOVE_AWAY)).isEqualTo("floor.startup");
    assertThat(verdict("dots/real", Act.REPLACE)).isEqualTo("floor.startup");
    assertThat(verdict("dots/real", Act.MAKE_DIRECTORY)).isEqualTo("allowed");
    assertThat(creating("dots/real/other")).isEqualTo("allowed");
  }

  @Test
  void coversWhatLinksInFloorFoldersPointAt() throws IOException {
    link(".git/hooks/pre-commit", "scripts/check");
    link("~/.bashrc.d/a.sh", "dots/a.sh");
    assertThat(creating("scripts/check")).isEqualTo("floor.vcs");
    assertThat(creating("dots/a.sh")).isEqualTo("floor.startup");
  }

  @Test
  void followsGitsPointersAndNoticesWhenTheyChange() throws IOException {
    write(".git", "gitdir: data/worktrees/w\r\n");
    write("data/worktrees/w/commondir", "../..\n");
    write("data/config", "[includeIf \"onbranch:a]b\"] path = \"../team config\" ; note\r\n");
    assertThat(creating("data/objects/x")).isEqualTo("floor.vcs");
    assertThat(creating("team config")).isEqualTo("floor.vcs");
    assertThat(creating("hooks/pre-push")).isEqualTo("allowed");

    write("team config", "\uFEFF[CORE]\n\thooksPATH = ho\\\noks # comment\n");
    assertThat(creating("hooks/pre-push")).isEqualTo("floor.vcs");
  }

  @Test
  void followsVariablesAndKeepsTheUsualPlace() {
    workspace = home;
    assertThat(creating("z/.zshrc")).isEqualTo("allowed");
    environment.putAll(Map.of("ZDOTDIR", path("z").toString(), "ENV", "production"));
    assertThat(creating("z/.zshrc")).isEqualTo("floor.startup");
    assertThat(creating(".zshrc")).isEqualTo("floor.startup");
    assertThat(creating("production")).isEqualTo("allowed");
  }

  @Test
  void aPathPointedAtDevNullLeavesTheDeviceAlone() throws IOException {
    link("~/.bash_history", "/dev/null");
    environment.put("GIT_CONFIG_GLOBAL", "/dev/null");
    assertThat(reading("/dev/null")).isEqualTo("allowed");
    assertThat(scope().layout().floorPaths()).doesNotContainKey("/dev/null");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HEAD objects refs",
        "refs HEAD objects",
        "objects refs HEAD",
        "HEAD commondir",
        "commondir HEAD"
      })
  void refusesTheLastPartOfABareRepository(String order) throws IOException {
    List<String> parts = List.of(order.split(" "));
    for (String part : parts.subList(0, parts.size() - 1)) {
      assertThat(creating("sub/" + part)).isEqualTo("allowed");
      write("sub/" + part, "");
    }
    assertThat(verdict("sub/" + parts.get(parts.size() - 1), Act.REPLACE)).isEqualTo("floor.vcs");
  }

  @Test
  void aWorkspaceUnderAnAgentsFolderIsWritableAndTheRestIsNot() throws IOException {
    profile("filesystem.write = ['~']");
    write("~/.claude/settings.json", "{}");
    workspace = Files.createDirectories(path("~/.claude/worktrees/w"));
    assertThat(creating("a.txt")).isEqualTo("allowed");
    assertThat(creating(".claude/settings.json")).isEqualTo("floor.nest");
    assertThat(creating("~/.claude/hooks/x")).isEqualTo("floor.nest");
    assertThat(scope().layout().floorPaths())
        .containsKey(path("~/.claude/settings.json").toString())
        .doesNotContainKey(path("~/.claude").toString());
  }

  @Test
  void unsafeWorkspacesAreRefusedOrUnwritable() throws IOException {
    workspace = Files.createDirectories(path(".git/hooks"));
    assertThat(creating("pre-commit")).isEqualTo("floor.vcs");
    workspace = Files.createDirectories(path("~/.plinth/ledger"));
    assertThatThrownBy(this::scope).hasMessageContaining("hidden from commands");
    workspace = home.getRoot();
    assertThatThrownBy(this::scope).hasMessageContaining("whole filesystem");
  }

  @Test
  void findsHardLinksMadeSinceTheLastCommand() throws IOException {
    Path startup = write("~/.bashrc", "");
    Path plain = write("plain", "");
    Files.createLink(path("twin"), plain);
    assertThat(hardLinked(plain)).isEqualTo("allowed");
    assertThat(hardLinked(Files.createLink(path("copy"), startup))).isEqualTo("floor.startup");
  }

  @Test
  void aProfileAddsNamesAtAnyDepthAndProtectsItsOwnFile() throws IOException {
    flag =
        write("team.toml", "filesystem.floor = ['.envrc', 'ci/deploy.sh', 'project']").toString();
    assertThat(creating("a/b/.envrc")).isEqualTo("floor.profile");
    assertThat(verdict("ci", Act.MOVE_AWAY)).isEqualTo("floor.profile");
    assertThat(verdict("team.toml", Act.MODIFY)).isEqualTo("floor.nest");
    assertThat(creating("ci/other.sh")).isEqualTo("allowed");
  }

  @Test
  void matchesEverySpellingWhereTheFilesystemFolds() throws IOException {
    // To the probe, a second name that differs only in case looks like folding.
    Files.createDirectories(home.resolve("PROJECT"));
    assertThat(
            List.of("a/.GIT/config", "a/.git./x", "a/GIT~1/x", ".Claude/x", "a/.g\u200Cit", ".ſl"))
        .allSatisfy(
            name ->
                assertThat(rule(scope().judgeWrite(workspace + "/" + name, Act.CREATE)))
                    .startsWith("floor."));
    assertThat(creating(".GitHub/x")).isEqualTo("allowed");
  }

  @Test
  void findsAHardLinkHoweverDeepItLies() throws IOException {
    Path script = write("~/.claude/plugins/cache/a/b/hooks/run.sh", "");
    assertThat(hardLinked(Files.createLink(path("copy"), script))).isEqualTo("floor.nest");
  }

  @Test
  void coversEveryEntryOfALargeFolder() throws IOException {
    for (int n = 0; n < 2500; n++) {
      write("certs/" + n + ".key", "");
    }
    profile("filesystem.floor = ['certs/*.key']");
    assertThat(scope().layout().floorPaths().keySet())
        .filteredOn(path -> path.endsWith(".key"))
        .hasSize(2500);
  }

  private String hardLinked(Path file) throws IOException {
    long device = (Long) Files.getAttribute(file, "unix:dev");
    return rule(
        scope()
            .judgeHardLinked(file.toString(), device, (Long) Files.getAttribute(file, "unix:ino")));
  }

  @Test
  void whatANestedRepositoryWouldRunIsOnTheFloor() throws IOException {
    for (String part : List.of("HEAD", "objects/a", "refs/a")) {
      write("mirror/" + part, "");
    }
    write("mirror/config", "[core]\nhooksPath = own-hooks\n");
    write("lib/.git/config", "[core]\nhooksPath = .husky/_\n[include]\npath = ../shared.conf\n");
    write(".git/modules/sub/HEAD", "");
    write(".git/modules/sub/config", "[core]\nworktree = ../../../sub\nhooksPath = checks\n");
    write("draft/HEAD", "");
    write("draft/config", "[core]\nhooksPath = ../src\n");

    assertThat(
            List.of(
                "mirror/config",
                "mirror/hooks/update",
                "mirror/own-hooks/update",
                "lib/.husky/_/pre-commit",
                "lib/shared.conf",
                "sub/checks/pre-commit"))
        .allSatisfy(name -> assertThat(creating(name)).as(name).isEqualTo("floor.vcs"));
    assertThat(List.of("mirror/description", "draft/config", "src/hooks/a.js", "lib/config"))
        .allSatisfy(name -> assertThat(creating(name)).as(name).isEqualTo("allowed"));
    assertThat(verdict("mirror/hooks", Act.REPLACE)).isEqualTo("floor.vcs");
    assertThat(verdict("mirror/hooks/update", Act.REMOVE)).isEqualTo("allowed");
  }
}
