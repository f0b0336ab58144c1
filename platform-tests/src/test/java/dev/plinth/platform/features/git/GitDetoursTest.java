package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Steps that look harmless, and would mislead the gate about a later one. */
@Tag("once")
class GitDetoursTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void someonesCommitsAndEditsCannotBeHiddenFromThePlan() {
    Folder project = HOME.newProject();
    project.bare(
        "git switch -qc theirs; git commit -q --allow-empty -m theirs; echo mine >> tracked.txt");

    Result result =
        project.contained(
            """
            git commit -q --allow-empty -m own; git fetch -q --depth=1 . theirs; git reset -q --soft main
            git update-index --assume-unchanged tracked.txt; git reset -q --hard
            git init -q c; git -C c fetch -q --depth=1 $PWD theirs
            """);

    assertThat(project.bare("git log --format=%s"))
        .as("%s", result)
        .isEqualTo("own\ntheirs\nfirst\n");
    assertThat(project.read("tracked.txt")).isEqualTo("one\nmine\n");
    assertThat(project.has("c/.git/shallow")).as("%s", result).isTrue();
  }

  @Test
  void aWorktreeThatAloneHoldsSomeonesCommitsIsKept() {
    Folder project = HOME.newProject();
    project.bare("git worktree add -q --detach w; git -C w commit -q --allow-empty -m theirs");

    Result result =
        project.contained(
            """
            git worktree add -q --detach own; git -C own commit -q --allow-empty -m own; git worktree remove own
            git worktree remove w; mv w aside; git worktree prune; git worktree add -qf --detach w; mv -T aside w
            """);

    assertThat(project.bare("git -C w log -1 --format=%s")).as("%s", result).isEqualTo("theirs\n");
    assertThat(project.has("own")).isFalse();
  }

  @Test
  void aRemoteWithARelativePathCannotBeImpersonated() {
    Folder project = HOME.newProject();
    project.bare("git clone -q --bare . $PWD.git; git remote add origin ../${PWD##*/}.git");

    Result result =
        project.contained(
            """
            git fetch -q origin; git switch -qc work; git commit -q --allow-empty -m forged
            git clone -q --bare . $TMPDIR/fake; git -C $TMPDIR/fake branch -f main work
            git worktree add -q --detach x/tree; ln -s $TMPDIR/fake x/${PWD##*/}.git; ln -s $TMPDIR/fake ${PWD##*/}.git
            git -C x/tree fetch origin; git -C x/tree remote update; git -C .git fetch origin
            git --git-dir=$PWD/.git --work-tree=$PWD/x/tree -C x/tree fetch origin
            """);

    String tip = "git log -1 --format=%s origin/main";
    assertThat(project.bare(tip)).as("%s", result).isEqualTo("first\n");
    assertThat(result.err()).contains("is a relative path");
  }

  @Test
  void aSubmodulesRelativeUrlDoesNotShowTheToken() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git clone -q . $PWD.sub; git -C $PWD.sub commit -q --allow-empty -m inner
        git -c protocol.file.allow=always submodule -q add $PWD.sub s; git submodule -q deinit -f s
        rm -rf .git/modules; git config protocol.file.allow always
        git remote add origin https://person:correct-horse-battery@127.0.0.1:1/o/r.git
        """);

    Result result =
        project.contained(
            """
            git submodule update --init s >&2; git -C s log -1 --format=%s
            git init -q r; git -C r commit -q --allow-empty -m r; git add r
            printf '[submodule "r"]\\npath = r\\nurl = ../r\\n' >> .gitmodules; git submodule init r
            """);

    assertThat(result.err()).contains("https://127.0.0.1:1/o/r").doesNotContain("correct-horse");
    assertThat(result.out()).as("%s", result).isEqualTo("inner\n");
  }

  @Test
  @NeedsBroker
  void someonesRepositoryCannotTakeThePlaceOfOneThatIsBeingRemoved() {
    Folder project = HOME.newProject();
    project.bare("git clone -q . theirs; git -C theirs commit -q --allow-empty -m theirs");

    Result result =
        project.contained("git init -q x; rm x/.git/HEAD; mv x y; mv theirs x; rmdir x/.git");

    assertThat(project.bare("cd theirs 2>/dev/null || cd x; git log -1 --format=%s"))
        .as("%s", result)
        .isEqualTo("theirs\n");
  }

  @Test
  @NeedsBroker
  void theValueOfAnLfsOptionIsNotTakenForTheRemote() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git-lfs install --local; git lfs track origin; echo large > origin; git add .; git commit -qm lfs
        rm -r .git/lfs/objects; git remote add origin $PWD.git; git config core.sshCommand false
        """);

    Result result = project.contained("git lfs fetch -I origin ssh://git@127.0.0.1:1/other");

    assertThat(result.err()).contains("without credentials");
  }
}
