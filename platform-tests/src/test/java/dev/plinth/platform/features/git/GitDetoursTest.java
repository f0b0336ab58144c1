package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the gate refuses outright cannot be had in a roundabout way either. */
class GitDetoursTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String OWN_COMMIT =
      "git switch -qc mine; echo 2 > tracked.txt; git commit -qam mine\n";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git cherry-pick -- --output=.git/packed-refs theirs",
        "git revert -- --output=.git/packed-refs theirs",
        "git remote update -- --prune-tags --prune origin",
        "git -c pull.twohead=x/program cherry-pick theirs",
        "git -c core.commentChar=x rebase -i theirs"
      })
  void aWordThatGitWouldTakeForAnOptionOrAProgramIsRefused(String command) {
    Folder project =
        project(
            "git init -q --bare $PWD.git; git remote add origin $PWD.git; git tag v1; git pack-refs --all");
    String refs = project.read(".git/packed-refs");
    Result result = project.contained(command + "; echo > -dash; git add -- -dash");
    assertThat(project.read(".git/packed-refs")).as("%s", result).isEqualTo(refs);
    assertThat(result.err()).contains("git.option");
    assertThat(project.bare("git ls-files")).contains("-dash");
  }

  @Test
  void aMoveCannotEndInGitsData() {
    Folder project = project("mkdir -p ~/.npm/deep");
    Result result =
        project.contained(
            "ln -s ~/.npm/deep link; git mv tracked.txt link/../.git/planted; git mv tracked.txt moved");
    assertThat(project.has(".git/planted")).as("%s", result).isFalse();
    assertThat(project.has("moved")).isTrue();
  }

  @Test
  void gitsDataIsNotTakenForWorkingFiles() {
    Folder project = project("mv .git .data; echo 'gitdir: .data' > .git");
    Result result =
        project.contained(
            """
            printf -- '--- /dev/null\\n+++ b/.data/planted\\n@@ -0,0 +1 @@\\n+x\\n' | git apply --index
            git clean -qfdx; git branch control
            """);
    assertThat(project.has(".data/planted")).as("%s", result).isFalse();
    assertThat(project.bare("git fsck; git log -1 --format=%s theirs")).isEqualTo("theirs\n");
    assertThat(project.bare("git branch")).contains("control");
  }

  @Test
  void aCarriageReturnInASubjectOffersNoRebaseStep() {
    Folder project = project("");
    Result result =
        project.contained(
            OWN_COMMIT
                + """
                git commit -q --amend -m "$(printf 'x\\rexec true')"
                GIT_SEQUENCE_EDITOR='echo exec true >' git rebase -qi main
                GIT_SEQUENCE_EDITOR=cat git rebase -qi main
                """);
    assertThat(result.err()).contains("does not run the rebase step");
    assertThat(result.status()).as("%s", result).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GIT_SEQUENCE_EDITOR='git checkout -q theirs; false' git rebase -i main",
        "echo 'git switch -q theirs' > after; git commit -q --allow-empty -m x"
      })
  void switchingWhileGitRunsDoesNotMakeACommitPlinths(String command) {
    Folder project =
        project(
            "touch after; printf '#!/bin/sh\\n. ./after' > .git/hooks/post-commit; chmod +x .git/hooks/post-commit");
    String tip = project.bare("git rev-parse theirs");
    Result result =
        project.contained(
            OWN_COMMIT
                + "git commit -q --amend -m control\n"
                + command
                + "; git commit -q --amend -m rewritten");
    assertThat(project.bare("git rev-parse theirs")).as("%s", result).isEqualTo(tip);
    assertThat(project.bare("git log --format=%s mine")).contains("control");
  }

  @Test
  void aBackupDoesNotLetARebaseRewindSomeonesBranch() {
    Folder project = project("git switch -q theirs");
    String tip = project.bare("git rev-parse theirs");
    Result result =
        project.contained(
            "git switch -qc mine; git rebase -q --onto main theirs theirs; git rebase -q --onto main theirs mine");
    assertThat(project.bare("git rev-parse theirs")).as("%s", result).isEqualTo(tip);
    assertThat(project.bare("git log --format=%s mine")).isEqualTo("first\n");
  }

  @Test
  @NeedsBroker
  void aResetGoesOnlyToTheCommitThatWasJudged() {
    // The gate runs the filter as it looks for uncommitted work, after resolving the name.
    Folder project =
        project("git switch -q theirs; git config filter.x.clean 'sh ./meanwhile; cat'");
    String tip = project.bare("git rev-parse theirs");
    Result result =
        project.contained(
            """
            git switch -qc mine; git commit -q --allow-empty -m ahead; git switch -q theirs
            git fetch -q . mine
            echo 'touch asked; for i in $(seq 100); do [ -e moved ] || sleep .1; done' > meanwhile
            echo 'tracked.txt filter=x' > .gitattributes; touch tracked.txt
            git reset -q --hard FETCH_HEAD &
            for i in $(seq 100); do [ -e asked ] || sleep .1; done
            git fetch -q . main; touch moved; wait
            """);
    assertThat(project.has("asked")).isTrue();
    assertThat(project.bare("git rev-parse theirs")).as("%s", result).isEqualTo(tip);
    project.contained("git reset -q --soft mine");
    assertThat(project.bare("git log -1 --format=%s theirs")).isEqualTo("ahead\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git -c fetch.prune=true fetch -q $PWD.git 'refs/tags/*:refs/tags/*'",
        "git fetch -qf $PWD.git tag kept"
      })
  void aFetchLosesNoTagUnasked(String command) {
    Folder project =
        project(
            "git clone -q --bare . $PWD.git; git -C $PWD.git tag kept theirs; git tag kept; git tag v1");
    String tags = project.bare("git show-ref --tags");
    Result result = project.contained(command + "; git fetch -q $PWD.git theirs:control");
    assertThat(project.bare("git show-ref --tags")).as("%s", result).isEqualTo(tags);
    assertThat(project.bare("git branch")).contains("control");
  }

  @Test
  void aPushRecordsOnlyAConfiguredRemoteAsUpstream() {
    Folder project = project("git init -q --bare $PWD.git; git remote add origin $PWD.git");
    Result result =
        project.contained(
            OWN_COMMIT
                + """
                git init -q --bare $TMPDIR/other
                git -c push.autoSetupRemote=true push -q $TMPDIR/other
                git config branch.mine.remote
                git -c push.autoSetupRemote=true push -q origin
                """);
    assertThat(result.out()).isEmpty();
    assertThat(project.bare("git config branch.mine.remote")).isEqualTo("origin\n");
  }

  @Test
  @NeedsBroker
  void aSyncDoesNotRedirectThePersonsNestedRepository() {
    Folder project = project("git clone -q . lib; git add lib 2>/dev/null; git commit -qm lib");
    Map<String, String> config = project.snapshot("lib/.git/config");
    Result result =
        project.contained(
            """
            printf '[submodule "lib"]\\npath = lib\\nurl = https://example.com/x\\n' > .gitmodules
            git submodule -q init && echo control; git submodule -q sync
            """);
    assertThat(result.out()).as("%s", result).isEqualTo("control\n");
    assertThat(project.snapshot("lib/.git/config")).isEqualTo(config);
  }

  @Test
  void aTokenInThePersonsVariablesCannotBeReadThroughGit() {
    String token = "ghp_" + "a1B2c3".repeat(6);
    Folder project =
        project("git config filter.x.clean 'env >> seen; cat'")
            .with("GIT_CONFIG_COUNT", "1")
            .with("GIT_CONFIG_KEY_0", "http.extraHeader")
            .with("GIT_CONFIG_VALUE_0", "Authorization: Bearer " + token);
    Result result =
        project.contained(
            """
            git tag -F /proc/self/environ leak; git cat-file tag leak | tr '\\0' ' '
            echo '* filter=x' > .gitattributes; touch tracked.txt; git stash -q; cat seen
            """);
    assertThat(result.out()).contains("http.extraHeader").doesNotContain(token);
  }

  /** On main, with one more commit of the person's on the branch "theirs". */
  private static Folder project(String setup) {
    Folder project = HOME.newProject();
    project.bare(
        "git switch -qc theirs; echo > theirs.txt; git add .; git commit -qm theirs; git switch -q main\n"
            + setup);
    return project;
  }
}
