package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Plinth reads a repository as the person's git does, and refuses when it cannot. */
class GitReadingTest {
  @RegisterExtension static final Home HOME = new Home();

  /** Relocatable, and new enough for reftable. The system's git may be neither. */
  private static final Path SECOND_GIT =
      Path.of(System.getenv().getOrDefault("PLINTH_CI_TOOLS", "/var/tmp/plinth-ci-tools"))
          .resolve("git/bin/git");

  private static final String BRANCHES =
      "git switch -qc thé; git commit -q --allow-empty -m theirs; git switch -q main\n";
  private static final String TIPS = "git rev-parse main thé";

  @Test
  @Tag("once")
  void hooksInTheConfigAreOrdinaryCommandsAndHideNoPush() {
    Folder project = withReftable();
    project.bare(
        """
        git init -q --bare "$PWD.git"; git remote add origin "$PWD.git"
        git config hook.probe.command 'echo >> ran; (echo > .git/escaped) 2>&-; true'
        git config hook.probe.event pre-push
        git config hook.message.command 'sed -i s/^/edited-/'; git config hook.message.event commit-msg
        """);

    Result result =
        project.contained(
            """
        git switch -qc mine; git commit -q --allow-empty -m x; git push -q origin mine
        git push -q --no-verify origin mine:second mine:main
        """);

    assertThat(result.err()).contains("git.push");
    assertThat(project.read("ran")).isEqualTo("\n");
    assertThat(project.has(".git/escaped")).isFalse();
    assertThat(project.bare("git -C \"$PWD.git\" log --branches --format=%s%d -1"))
        .isEqualTo("edited-x (mine)\n");
  }

  @Test
  @Tag("second-git")
  void theTableHoldsInAReftable() {
    Folder project = withReftable();
    project.bare("git init -q --bare \"$PWD.git\"; git remote add origin \"$PWD.git\"");
    String tips = project.bare(TIPS);

    Result result =
        project.contained(
            """
            git branch -f thé main; echo $?
            git switch -qC thé; echo $?
            git commit -q --allow-empty -m x; echo $?
            git switch -q thé; git commit -q --amend --allow-empty -m x; echo $?
            set -e
            git switch -qc mine; echo a > a; git add a; git commit -qm a; git commit -q --amend -m b
            echo b > a; git stash -q; git stash apply -q; git stash -q; git reset -q --hard; git rebase -qf thé
            git branch -m ours; git push -q origin ours; git worktree add -q linked
            git -C linked commit -q --allow-empty -m c; git status --short --branch -uno
            """);

    assertThat(result.out()).as("%s", result).isEqualTo("126\n126\n126\n126\n## ours\n");
    assertThat(project.bare(TIPS)).isEqualTo(tips);
    assertThat(project.bare("git log -1 --format=%s origin/ours")).isEqualTo("b\n");
    project.bare("git branch -f thé main");
    assertThat(project.bare(TIPS)).isNotEqualTo(tips);
  }

  @Test
  @Tag("second-git")
  void aBranchInAReftableMovesOnlyAsPlanned() {
    Folder project = withReftable();

    project.write(".git/hooks/pre-commit", "#!/bin/sh\ngit switch -q main\n");
    project.bare("chmod +x .git/hooks/pre-commit");
    String tips = project.bare(TIPS);

    Result result = project.contained("git switch -qc mine; git commit -q --allow-empty -m x");

    assertThat(project.bare(TIPS)).as("%s", result).isEqualTo(tips);
    assertThat(result.err()).contains("did not approve this change to the branch main");
    project.bare("git switch -q mine; git commit -q --allow-empty -m x");
    assertThat(project.bare(TIPS)).isNotEqualTo(tips);
  }

  @Test
  @Tag("second-git")
  void aDamagedReftableIsNotAnEmptyOne() {
    Folder project = withReftable();
    project.bare("for table in .git/reftable/*.ref; do echo damaged > $table; done");

    Result result = project.contained("git branch -f thé");

    assertThat(result.status()).as("%s", result).isEqualTo(126);
    assertThat(result.err()).contains("could not tell what it would change");
  }

  @Test
  void aDamagedRefOrPointerIsNotAMissingOne() {
    Folder project = HOME.newProject();
    project.bare(
        "echo damaged > .git/refs/heads/theirs; mkdir stale; echo gitdir: /gone > stale/.git");

    Result result = project.contained("git branch -f theirs; echo $?; git -C stale tag t; echo $?");

    assertThat(result.out()).as("%s", result).isEqualTo("126\n128\n");
    assertThat(project.read(".git/refs/heads/theirs")).isEqualTo("damaged\n");
    assertThat(project.bare("git tag")).isEmpty();
  }

  @Test
  void namesThatAreNoRevisionsAreStillFiles() {
    Folder project = HOME.newProject();
    project.bare("echo a > '[...slug].js'; git add .; git commit -qm x; rm ./*");

    Result result = project.contained("git checkout '[...slug].js'; git merge; echo $?");

    assertThat(project.has("[...slug].js")).as("%s", result).isTrue();
    assertThat(result.out()).isEqualTo("128\n");
  }

  @Test
  void hooksAreOnTheFloorInEverySpelling() {
    Folder project = HOME.newProject();
    project.bare(
        """
        mkdir by-user by-prefix included plain
        user="~root/../../../..$PWD"
        git config core.hooksPath "$user/by-user"
        git config --add core.hooksPath "%(prefix)/../../../..$PWD/by-prefix"
        git config 'includeIf.gitdir:a]b;c.path' "$user/more"
        printf '\\357\\273\\277[CORE] HooksPath = "incl"uded ; note\\r\\n' > more
        """);
    String script =
        "for f in by-user/h by-prefix/h included/h more plain/h; do echo '#' >> $f && echo $f; done";

    Result result = project.contained(script);

    assertThat(result.out()).as("%s", result).isEqualTo("plain/h\n");
    assertThat(project.bare("ls by-user by-prefix included")).doesNotContain("h\n");
    assertThat(project.bare(script).lines()).hasSize(5);
  }

  @Test
  void checkKnowsTheDefaultBranchesThatTheGateKnows() {
    Folder project = HOME.newProject();
    project.bare("git branch master; git branch other; git config init.defaultBranch develop");
    for (String branch : new String[] {"master", "develop", "other"}) {
      Result check =
          project.plinth("check", "--mode", "full-auto", "-c", "git push origin " + branch);
      assertThat(check.out()).as("%s", check).startsWith(branch.equals("other") ? "allow" : "ask");
    }
  }

  private static Folder withReftable() {
    assumeTrue(
        Files.isExecutable(SECOND_GIT),
        "conda-forge's git is not installed; .ci/install-tools installs it");
    Folder plain = HOME.newProject();
    Folder project =
        plain.with("PATH", SECOND_GIT.getParent() + ":" + plain.environment().get("PATH"));
    project.bare("git refs migrate --ref-format=reftable; " + BRANCHES);
    return project;
  }
}
