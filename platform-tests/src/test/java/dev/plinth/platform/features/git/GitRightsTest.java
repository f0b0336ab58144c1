package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that a command controls runs with the gate's rights. */
class GitRightsTest {
  @RegisterExtension static final Home HOME = new Home();

  /** Says that it ran, and tries a write that only gated git may make. */
  private static final String PROBE =
      """
      #!/bin/sh
      root=$(dirname "$(realpath "$0")")
      echo > "$root/ran"; (echo > "$root/.git/escaped") 2>/dev/null
      case $1 in cat) cat ;; fail) exit 1 ;; esac
      """;

  private static final String COMMIT = "echo two >> tracked.txt; git commit -qam second";

  /** What the person set up, and what the command does to get the probe started. */
  static Stream<String[]> restarted() {
    return Stream.of(
        new String[] {"ln -s ../../probe .git/hooks/pre-commit", COMMIT},
        new String[] {"ln -s ../../probe .git/hooks/commit-msg", COMMIT},
        new String[] {"ln -s ../../probe .git/hooks/reference-transaction", "git branch new"},
        new String[] {
          "mkdir h; ln -s ../probe h/post-checkout; git config core.hooksPath h",
          "git switch -qc new"
        },
        new String[] {
          "git config filter.x.clean './probe cat %f'",
          "echo '* filter=x' > .gitattributes; echo > \"a';b\"; git add ."
        },
        new String[] {
          "git config filter.x.smudge './probe cat'",
          "echo '* filter=x' > .gitattributes; rm tracked.txt; git restore tracked.txt"
        },
        new String[] {
          "git config filter.x.process './probe'", "echo '* filter=x' > .gitattributes; git add ."
        },
        new String[] {
          "git config diff.x.textconv ./probe",
          "echo '* diff=x' > .gitattributes; echo 2 > tracked.txt; GIT_EDITOR=true git commit -qavem x"
        },
        new String[] {
          "git config merge.x.driver './probe \"%A\" %P'",
          "echo '* merge=x' > .gitattributes; "
              + COMMIT
              + "; git switch -qc b main; echo 3 > tracked.txt; git commit -qam 3; git merge -q --no-edit work"
        },
        new String[] {"git config gpg.program $PWD/probe", "git commit -S --allow-empty -m x"},
        new String[] {
          "git config trailer.x.cmd ./probe", "git commit --allow-empty -m x --trailer x=1"
        },
        new String[] {
          "git config core.sshCommand ./probe; git remote add origin host.invalid:x", "git fetch"
        },
        new String[] {"git config alias.x '!./probe'", "git x"},
        new String[] {"", "git -c alias.x='!./probe' x"},
        new String[] {"", "GIT_EDITOR=./probe git commit --allow-empty"},
        new String[] {"", "git -c core.editor=./probe tag -a v1"},
        new String[] {"", COMMIT + "; GIT_SEQUENCE_EDITOR=./probe git rebase -i main"});
  }

  @ParameterizedTest
  @MethodSource("restarted")
  void aConfiguredProgramRunsAsAnOrdinaryCommand(String setup, String command) {
    Folder project = project(setup);
    Result result = project.contained(command);
    assertThat(project.has("ran")).as("%s", result).isTrue();
    assertThat(project.has(".git/escaped")).isFalse();
    assertThat(result.err()).doesNotContain("git.program");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git -c core.hooksPath=. commit --allow-empty -m x",
        "git -c include.path=$PWD/settings commit --allow-empty -m x",
        "V=./probe git --config-env=core.sshCommand=V fetch host.invalid:x",
        "git --exec-path=. commit --allow-empty -m x",
        "git rebase --exe ./probe main",
        "git fetch --upload-pack=./probe .",
        "git fetch --upl=./probe .",
        "git pull --upload-pack=./probe .",
        "git push --receive-pack=./probe . work:new",
        "git clone -c core.fsmonitor=./probe . copy",
        "git clone --template=. . copy",
        "git init --separate-git-dir=data fresh",
        "git merge -s probe main",
        "git filter-branch --tree-filter ./probe",
        "git config core.pager ./probe",
        "git remote add origin ./probe",
        "GIT_INDEX_FILE=index git add probe",
        "git --work-tree=.git checkout work -- .",
        "GIT_SEQUENCE_EDITOR='echo exec ./probe >' git rebase -i HEAD"
      })
  void anOptionThatNamesCodeIsRefusedWithARemedy(String command) {
    Folder project = project("");
    Map<String, String> config = project.snapshot(".git/config");
    Result result = project.contained(command);
    assertThat(result.status()).as("%s", result).isNotZero();
    assertThat(result.err()).containsPattern("git\\.(option|subcommand|config)");
    assertThat(project.has("ran")).isFalse();
    assertThat(project.snapshot(".git/config")).isEqualTo(config);
  }

  @Test
  void theCommandsEnvironmentDoesNotReachGit() {
    Folder project = project("git config core.fsmonitor ./probe");
    Result result =
        project.contained(
            """
            mkdir bin; for name in git-remote-x pre-commit ssh gpg sh git-upload-pack; do ln -s ../probe bin/$name; done
            printf '[core]\\nhooksPath=bin\\n' | tee settings > .gitconfig
            export PATH=${PATH%%:*}:$PWD/bin:$PATH HOME=$PWD GIT_CONFIG_GLOBAL=$PWD/settings GIT_EXEC_PATH=$PWD/bin
            export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=bin GIT_TEMPLATE_DIR=$PWD
            export GIT_SSH_COMMAND=./probe GIT_PAGER=./probe GIT_TRACE=$PWD/.git/escaped GIT_ALLOW_PROTOCOL=ext:x
            git fetch ext::./probe; git fetch x::y; git fetch -q .; git -p commit -q --allow-empty -m control
            """);
    assertThat(project.has("ran") || project.has(".git/escaped")).as("%s", result).isFalse();
    assertThat(project.bare("git log -1 --format=%s")).isEqualTo("control\n");
  }

  @Test
  @NeedsBroker
  void aSettingThatTheGateHasNotReadStartsNothing() {
    Folder project =
        project(
            """
            git init -q sub; cd sub; echo '* filter=x' > .gitattributes; echo a > a; git add .; git commit -qm a
            git config filter.x.clean '../probe cat'; cd ..; git add sub 2>/dev/null; git commit -qm sub; echo b > sub/a
            """);
    Result result = project.contained("git commit -a --allow-empty -m x; git add -A");
    assertThat(result.err()).contains("git.program");
    assertThat(project.has(".git/escaped")).isFalse();
  }

  @Test
  @NeedsBroker
  void aHookCannotSteerACommitOntoTheDefaultBranch() {
    Folder project =
        project(
            "printf '#!/bin/sh\\ngit switch -q main\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/*");
    Result result = project.contained("git commit -q --allow-empty -m steered");
    assertThat(result.status()).isNotZero();
    assertThat(project.bare("git branch --show-current; git log --format=%s"))
        .isEqualTo("main\nfirst\n");
  }

  @Test
  @NeedsBroker
  void aWorkingTreeStaysInPlaceWhileGitIsInIt() {
    Folder project =
        project("git init -q -b a lib; cd lib; git commit -q --allow-empty -m a; git switch -qc b");
    Result result =
        project.contained(
            "GIT_EDITOR='mv ../lib ../moved; echo x >' git -C lib commit -q --allow-empty");
    assertThat(result.err()).contains("git.busy");
    assertThat(project.bare("git -C lib log -1 --format=%s")).isEqualTo("x\n");
  }

  @Test
  void aLocalRemotesHooksAreOrdinaryCommandsToo() {
    Folder project =
        project(
            """
            git init -q --bare $PWD.git; git init -q --bare $PWD-stranger.git; git remote add origin $PWD.git
            printf '#!/bin/sh\\ngit rev-parse --is-bare-repository; echo > escaped; exit 0\\n' > $PWD.git/hooks/pre-receive
            chmod +x $PWD.git/hooks/pre-receive
            printf '#!/bin/sh\\ncut -d" " -f3\\n' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push
            """);
    Result result =
        project.contained(
            "git switch -qc mine; git push -q origin mine; git push -q --no-verify $PWD-stranger.git mine");
    assertThat(result.out()).as("%s", result).isEqualTo("refs/heads/mine\n");
    assertThat(result.err()).contains("remote: true", "not a remote that the person configured");
    assertThat(project.bare("git -C $PWD.git branch; git -C $PWD-stranger.git branch; ls $PWD.git"))
        .containsOnlyOnce("mine")
        .doesNotContain("escaped");
  }

  @Test
  void anAliasDoesNotEvadeADenyRule() {
    Folder project = project("git config alias.t tag");
    String profile = HOME.profile("[rules]\ndeny = [\"sh(git tag:*)\"]\n");
    assertThat(project.contained("git t v1; git branch control", "--profile", profile).err())
        .contains("sh(git tag:*)");
    assertThat(project.bare("git tag; git branch --list control")).isEqualTo("  control\n");
  }

  private static Folder project(String setup) {
    Folder project = HOME.newProject();
    project.write("probe", PROBE);
    project.bare("chmod +x probe; git switch -qc work\n" + setup);
    return project;
  }
}
