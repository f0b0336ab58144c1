package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Everyday git gives the same output and history through the gate as without it. */
class GitDailyTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String PRELUDE =
      """
      set -e; exec 2>&1
      export GIT_AUTHOR_DATE='2020-01-01 00:00 +0000' GIT_COMMITTER_DATE='2020-01-01 00:00 +0000'
      save() { echo "$2" > "$1"; git add "$1"; git commit -m "$1 $2"; }
      """;
  private static final String STATE =
      "\ngit status --short --branch; git log --all --format='%h %d %s'";

  static Stream<String> scripts() {
    return Stream.of(
        """
        git checkout -b work; mkdir -p sub/deep; cd sub/deep; echo a > 'a ü'; echo b > b; git add .
        echo 'from stdin' | git commit -F -; git mv b ../c; git rm 'a ü'; cd ..; git commit -am moved
        git commit --amend -m amended; git tag -a v1 -m one; git tag; git commit -m empty || echo "status $?"
        echo x >> c; git restore c; echo y >> c; git checkout -- c; echo z >> c; git add c
        git restore --staged c; git reset --hard; git reset --soft HEAD~; git reset; git clean -fd
        git branch -m work renamed; git switch nowhere || echo "status $?"
        """,
        """
        git switch -c one; save a 1; git switch -c two main; save b 1; save c 1; git rebase one
        git switch one; save d 1; git merge --no-edit two; git revert --no-edit HEAD~; git switch -
        git cherry-pick one~2; git commit --allow-empty --fixup HEAD
        GIT_SEQUENCE_EDITOR='sed -i.old 2s/^pick/reword/' GIT_EDITOR='sed -i.old 1s/^/new-/' git rebase -qi --autosquash main
        """,
        """
        git switch -c one; save tracked.txt 1; git switch -c two main; save tracked.txt 2
        git merge one || git merge --abort; git cherry-pick one || git cherry-pick --abort
        git rebase one || git rebase --abort; git rebase one || git checkout --theirs tracked.txt
        git add -u; git -c core.editor=true rebase --continue; git commit --amend -m still-own
        """,
        """
        git switch -c work; echo two >> tracked.txt; echo new > new; git stash -u -m kept; git stash list
        git stash apply -q; git reset -q --hard; git clean -qf; git stash pop -q; git stash -q; git stash drop -q
        git worktree add linked -b side; (cd linked; save a 1); git worktree remove linked
        git worktree add -q second; git -C second commit --allow-empty -m there
        """,
        """
        git init -q fresh; cd fresh; git init -q; git config user.name Other; git branch -M main; save a 1; cd ..
        git clone -q fresh copy; (cd fresh; git switch -qc topic; save b 1; git switch -q main; save c 1)
        cd copy; git pull -q; git switch topic; git switch -c work origin/main; save d 1
        (cd ../fresh; save e 1); git pull -q --rebase; git push -qu origin work; save f 1; git push -q
        git fetch --prune; git config branch.work.merge
        """,
        """
        export GIT_DIR=$(mktemp -d) GIT_WORK_TREE=$PWD; git init -q; save a 1; git ls-files
        unset GIT_DIR GIT_WORK_TREE; GIT_DIR=.git git init -q named; git -C named status -sb
        """);
  }

  @Test
  @NeedsBroker
  void aWorktreeNamedByItsGitFileLeavesOutHiddenFiles() {
    Folder project = HOME.newProject();
    project.bare("git worktree add -q aside");
    String profile = HOME.profile("[filesystem]\nhide = ['aside/tracked.txt']");
    project.write("aside/tracked.txt", "private\n");
    String diff = "cd aside; git --git-dir=.git diff";

    Result result = project.contained(diff, "--profile", profile);

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out()).isEmpty();
    assertThat(project.bare(diff)).contains("private");
  }

  @Test
  void aGitDirectoryThatAVariablePutsInTheWorkspaceIsRefusedAndNoOtherIsMade() {
    Folder project = HOME.newProject();
    for (String attempt :
        List.of(
            "git --git-dir=data init fresh",
            "mkdir -p fresh; cd fresh; GIT_DIR=data git init --bare",
            "GIT_WORK_TREE=tree git clone . fresh")) {
      Result result = project.contained(attempt);

      assertThat(result.err()).as("%s", result).contains("git.option", "git init [--bare]");
      assertThat(project.bare("find . -name HEAD -not -path './.git/*'")).isEmpty();
    }
    assertThat(project.bare("cd fresh; GIT_DIR=data git init -q --bare; ls data")).contains("HEAD");
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void matchesBareGit(String script) {
    assumeTrue(
        Home.hasBroker() || !script.matches("(?s).*--(hard|abort).*"),
        "without a broker, every discard asks");
    Folder project = HOME.newProject();
    project.bare("cp -a . $PWD-twin");
    Folder twin = HOME.at(Path.of(project.path() + "-twin"));

    Result gated = project.contained(PRELUDE + script + STATE);

    assertThat(gated).isEqualTo(new Result(0, twin.bare(PRELUDE + script + STATE), ""));
    project.bare("git fsck");
  }

  @Test
  void readsRunDirectlyAndQuietly() {
    Folder project = HOME.newProject();
    project.bare("git config alias.last 'log -1 --format=%s'; touch -t 202001010000 tracked.txt");
    Map<String, String> before = project.snapshot(".git");
    Result result =
        project.contained(
            "git status -s; git diff; git branch; git last; git config user.name; git stash list",
            "--mode",
            "plan");
    assertThat(result).isEqualTo(new Result(0, "* main\nfirst\nTest\n", ""));
    assertThat(project.snapshot(".git")).isEqualTo(before);
  }

  @Test
  void aliasesAndTheAbsolutePathReachTheGate() {
    Folder project = HOME.newProject();
    project.bare(
        "git config alias.new 'switch -qc'; git config alias.save '!git commit -q --allow-empty -m'");
    assertThat(project.contained("git new work && git save aliased"))
        .isEqualTo(new Result(0, "", ""));
    assertThat(project.bare("git log -1 --format=%s work")).isEqualTo("aliased\n");

    Result absolute = project.contained("/usr/bin/git commit -q --allow-empty -m absolute");
    boolean covered = project.contained("test -d /dev/plinth").status() == 0;
    assertThat(absolute.status() == 0).as("%s", absolute).isEqualTo(covered);
    assertThat(project.bare("git log -1 --format=%s"))
        .isEqualTo(covered ? "absolute\n" : "aliased\n");
  }

  @Test
  void aLinkedWorktreeCanBeTheWorkspace() {
    Folder project = HOME.newProject();
    project.bare("git worktree add -q $PWD-linked -b side");
    Result result =
        HOME.at(Path.of(project.path() + "-linked"))
            .contained("echo two >> tracked.txt; git add -A; git commit -qm linked");
    assertThat(result).isEqualTo(new Result(0, "", ""));
    assertThat(project.bare("git log -1 --format=%s side")).isEqualTo("linked\n");
  }

  @Test
  void aRepositoryInTempNeedsNoGate() {
    Result result =
        HOME.newProject()
            .contained(
                "set -e; git clone -q . $TMPDIR/copy; cd $TMPDIR/copy; git config core.editor true\n"
                    + "git commit -q --amend -m rewritten; git gc -q; git log --format=%s");
    assertThat(result).isEqualTo(new Result(0, "rewritten\n", ""));
  }

  @Test
  void submodulesAreUpdatedAtEveryDepth() {
    Folder inner = HOME.newProject();
    Folder middle = HOME.newProject();
    Folder outer = HOME.newProject();
    String git = "git -c protocol.file.allow=always ";
    middle.bare(git + "submodule add -q " + inner.path() + " inner; git commit -qm inner");
    outer.bare(
        git
            + "submodule add -q "
            + middle.path()
            + " lib/middle; git commit -qm middle; git clone -q . $PWD-clone");

    Result result =
        HOME.at(Path.of(outer.path() + "-clone"))
            .contained(
                git
                    + "submodule update -q --init --recursive; cat lib/middle/inner/tracked.txt\n"
                    + git
                    + "clone -q --recurse-submodules . again; cat again/lib/middle/inner/tracked.txt");

    assertThat(result).isEqualTo(new Result(0, "one\none\n", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git switch agent",
        "git checkout agent -- .",
        "git merge agent",
        "git reset --hard agent",
        "git cherry-pick agent",
        "git rebase agent",
        "git pull -q --ff-only . agent",
        "git stash pop"
      })
  void aChangeToTheFloorIsRefusedBeforeAnythingChanges(String command) {
    Folder project = HOME.newProject();
    project.bare(
        """
        change() { echo two > tracked.txt; echo {} > .mcp.json; git add -A; }
        change; git stash -q; git switch -qc agent; change; git commit -qm agent; git switch -qc work main
        """);

    Result result = project.contained(command);

    assertThat(result.status()).as("%s", result).isNotZero();
    assertThat(result.err())
        .contains("(.mcp.json)", "The person can run: git -C " + project.path());
    assertThat(project.bare("git status -sb; ls -A; git log --format=%s"))
        .isEqualTo("## work\n.git\ntracked.txt\nfirst\n");
  }

  @Test
  void someonesWorkCannotBeDiscardedByWayOfAStash() {
    Folder project = HOME.newProject();
    project.bare("git switch -qc work; echo mine >> tracked.txt");
    Result result =
        project.contained(
            "git stash -q; git stash drop; git stash clear; git stash pop -q; git reset --hard; git restore .\n"
                + "git add -u; git checkout -f; git switch -f main; git rm -f tracked.txt; git checkout HEAD tracked.txt",
            "--mode",
            "yolo");
    assertThat(project.read("tracked.txt")).as("%s", result).isEqualTo("one\nmine\n");
  }

  @Test
  @NeedsBroker
  void aRepositoryThatPlinthMadeIsRemovedWholeOrNotAtAll() {
    Folder project = HOME.newProject();
    project.bare("git init -q theirs");
    assertThat(project.contained("git clone -q . copy; git clone -q . used").status()).isZero();
    project.bare("git -C used commit -q --allow-empty -m person");
    Map<String, String> whole = project.snapshot("copy/.git");

    Result edits =
        project.contained(
            "rm -r copy/.git/HEAD copy/.git/refs; echo x >> copy/.git/config || echo refused");
    assertThat(edits.out()).isEqualTo("refused\n");
    assertThat(edits.err()).contains("removed whole");
    assertThat(project.snapshot("copy/.git")).isEqualTo(whole);

    assertThat(project.contained("rm -rf copy")).isEqualTo(new Result(0, "", ""));
    project.contained("rm -rf theirs used/.git .git");
    assertThat(project.bare("ls -d .git/HEAD */.git/HEAD"))
        .isEqualTo(".git/HEAD\ntheirs/.git/HEAD\nused/.git/HEAD\n");
  }

  @Test
  @NeedsBroker
  void aPatchEditsThePersonsWorkButNeitherDeletesItNorMakesItPlinths() {
    Folder project = HOME.newProject();
    project.write("notes", "old\n");
    project.write("edit.patch", "--- a/notes\n+++ b/notes\n@@ -1 +1 @@\n-old\n+new\n");
    project.write(
        "delete.patch",
        """
        diff --git a/notes b/notes
        deleted file mode 100644
        --- a/notes
        +++ /dev/null
        @@ -1 +0,0 @@
        -new
        """);

    assertThat(project.contained("git apply edit.patch").err()).isEmpty();
    for (String deletion : List.of("git apply delete.patch", "perl -e 'unlink q(notes)'")) {
      assertThat(project.contained(deletion).err()).contains("ask.delete");
      assertThat(project.read("notes")).isEqualTo("new\n");
    }
    assertThat(project.bare("git apply delete.patch; ls")).doesNotContain("notes");
  }
}
