package dev.plinth.profiles.floor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.files.ScopeFixture;
import dev.plinth.profiles.floor.GitDataWrites.Branches;
import dev.plinth.profiles.floor.GitDataWrites.Permit;
import dev.plinth.profiles.floor.GitDataWrites.SettingsTrees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GateExceptionTest extends ScopeFixture {
  @BeforeEach
  void makeRepositories() throws IOException {
    for (String data : List.of(".git", ".git/modules/sub", "other/.git")) {
      write(data + "/HEAD", "ref: refs/heads/main\n");
      write(data + "/objects/x", "");
      write(data + "/config", "");
      write(data + "/config.lock", "[core]\nfsmonitor = x\n");
    }
    write("~/.gitconfig", "[core]\nhooksPath = " + path("~/hooks") + "\n");
  }

  @Test
  void noValueOpensHooksOrReplacesConfigUnvetted() {
    List<String> closed =
        List.of(
            ".git/hooks/pre-commit",
            ".git/config",
            ".git/modules/sub/hooks/pre-commit",
            ".git/modules/sub/config",
            "other/.git/hooks/pre-commit",
            "other/.git/config",
            "~/hooks/pre-commit",
            "~/.gitconfig");
    for (String name : closed) {
      for (Path place = path(name); place.startsWith(home); place = place.getParent()) {
        List<Path> places = List.of(place);
        for (GateException gate :
            List.of(
                new HelperWrites(places),
                new TrustedProgram(places),
                git(place, Permit.values()))) {
          for (Act act : List.of(Act.CREATE, Act.REPLACE)) {
            assertThat(judge(gate, name, act))
                .as("%s by %s at %s", name, gate, place)
                .isEqualTo("floor.vcs");
          }
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    ".git/index, allowed",
    ".git/refs/heads/planned, allowed",
    ".git/refs/heads/main, floor.vcs",
    ".git/commondir, floor.vcs",
    ".git/plinth-made, floor.vcs",
    ".git/objects/info/alternates, floor.vcs",
    ".git/modules/sub/index, floor.vcs",
    "other/.git/index, floor.vcs",
    ".mcp.json, floor.nest"
  })
  void gatedGitWritesOnlyItsOwnDataAndThePlannedBranches(String name, String expected) {
    assertThat(judge(git(path(".git")), name, Act.REPLACE)).isEqualTo(expected);
  }

  @Test
  void aVettedConfigNeedsItsPermit() throws IOException {
    write(".git/config.lock", "[user]\nname = A\n");
    assertThat(judge(git(path(".git"), Permit.VETTED_CONFIG), ".git/config", Act.REPLACE))
        .isEqualTo("allowed");
    assertThat(judge(git(path(".git")), ".git/config", Act.REPLACE)).isEqualTo("floor.vcs");
  }

  @Test
  void aNewRepositoryGetsItsTemplateHooks() {
    String hook = "new/.git/hooks/pre-commit";
    assertThat(judge(git(path("new/.git"), Permit.NEW_REPOSITORY), hook, Act.CREATE))
        .isEqualTo("allowed");
    assertThat(judge(git(path("new/.git")), hook, Act.CREATE)).isEqualTo("floor.vcs");
  }

  @Test
  void aHelperWritesItsFilesButPutsNoLinkThere() {
    GateException gate = new HelperWrites(List.of(path(".git/COMMIT_EDITMSG")));
    assertThat(judge(gate, ".git/COMMIT_EDITMSG", Act.MODIFY)).isEqualTo("allowed");
    assertThat(judge(gate, ".git/COMMIT_EDITMSG", Act.REPLACE)).isEqualTo("floor.vcs");
    assertThat(judge(gate, ".git/index", Act.MODIFY)).isEqualTo("floor.vcs");
  }

  @Test
  void onlyATrustedProgramReadsSecrets() throws IOException {
    String key = write("~/.ssh/key", "").toString();
    assertThat(scope().with(new TrustedProgram(List.of())).judgeRead(key)).isNull();
    assertThat(rule(scope().with(git(path(".git"))).judgeRead(key))).isEqualTo("secret");
  }

  private String judge(GateException gate, String name, Act act) {
    return rule(scope().with(gate).judgeWrite(path(name).toString(), act));
  }

  private static GitDataWrites git(Path common, Permit... permits) {
    return new GitDataWrites(
        common,
        List.of(),
        Set.of(permits),
        new Branches(Set.of("planned"), Map.of()),
        new SettingsTrees(List.of(), false),
        Set.of(),
        directory -> false);
  }
}
