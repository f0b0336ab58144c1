package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Commands that no plan foresees, and tools that drive git in their own way. */
class GitEffectsTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void bisectAndRebaseRunAScriptAsAnOrdinaryCommand() {
    Folder project = HOME.newProject();
    project.write("probe", "echo > ran; (echo > .git/escaped) 2>/dev/null; [ $(cat n) -lt 3 ]");

    Result result =
        project.contained(
            """
            set -e
            git switch -qc work; for n in 1 2 3; do echo $n > n; git add n; git commit -qm c$n; done
            git bisect start HEAD HEAD~2 >&2; git bisect run sh probe >&2
            git log -1 --format=%s refs/bisect/bad; git bisect reset >&2; rm ran
            git rebase -q --exec 'sh probe; cat n' HEAD~ 2>/dev/null | tail -1
            """);

    assertThat(result.out()).as("%s", result).isEqualTo("c3\n3\n");
    assertThat(project.has("ran")).isTrue();
    assertThat(project.has(".git/escaped")).isFalse();
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void unlistedSwitchesAndPlumbingAreJudgedByWhatTheyChange() {
    Folder project = HOME.newProject();
    project.bare(
        "git switch -qc theirs; echo a > a; git add a; git commit -qm theirs; git tag kept; echo mine >> a");

    Result result =
        project.contained(
            """
            set -e
            git switch -qc work; echo two >> tracked.txt; echo y | git add -p tracked.txt >&2; git commit -qm patch
            git format-patch -1 --stdout > $TMPDIR/mail; git reset -q --keep HEAD~; git am -q $TMPDIR/mail
            git update-ref refs/heads/plumbed $(git commit-tree -p HEAD -m plumbed HEAD^{tree})
            git notes add -m note; git gc -q; git rerere status
            git clone -q --template= -c advice.detachedHead=false . c; git -C c config pull.rebase true
            git -C c sparse-checkout set none
            git log --format=%s plumbed
            set +e
            git update-ref refs/heads/theirs main; git update-ref -d refs/tags/kept; git update-ref shallow HEAD
            git update-ref --no-deref -d HEAD; git mv -n --no-dry-run -f tracked.txt .git/refs/tags/kept
            echo y | git checkout -p a >&2; git checkout-index -f a; git commit --amen -m x
            """);

    assertThat(result.out()).as("%s", result).isEqualTo("plumbed\npatch\ntheirs\nfirst\n");
    assertThat(
            project.bare(
                "git log -1 --format=%s theirs; git describe --tags theirs; cat a; git notes show work"))
        .isEqualTo("theirs\nkept\na\nmine\nnote\n");
    assertThat(project.has(".git/shallow")).isFalse();
  }

  @Test
  @Tag("once")
  void aPausedRebaseCannotEndWithoutSomeonesCommits() {
    Folder project = HOME.newProject();
    project.bare("git switch -qc theirs; git commit -q --allow-empty -m theirs");

    Result result =
        project.contained(
            """
            git commit -q --allow-empty -m own
            GIT_SEQUENCE_EDITOR='echo break >>' git rebase -qi HEAD~
            git switch -q --detach main || git checkout -q --detach main; git rebase --continue
            """);

    assertThat(result.err()).contains("git.rewrite");
    assertThat(project.bare("git log --format=%s theirs")).contains("theirs");
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void anEditThatAHookSetsAsideComesBackAndStaysThePersons() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git switch -qc work; echo mine >> tracked.txt
        printf '#!/bin/sh\\ngit diff > $TMPDIR/p; git checkout -- .; cat tracked.txt > seen; [ -e forget ] || git apply $TMPDIR/p' > .git/hooks/pre-commit
        chmod +x .git/hooks/pre-commit
        """);

    for (String before : List.of("", "touch forget; ")) {
      Result result =
          project.contained(before + "git commit -q --allow-empty -m x && git restore tracked.txt");

      assertThat(project.read("seen")).as("%s", result).isEqualTo("one\n");
      assertThat(result.err()).contains("git.discard");
      assertThat(project.read("tracked.txt")).isEqualTo("one\nmine\n");
    }
  }

  @Test
  void aPartialCloneFetchesWhatAReadNeeds() {
    Folder project = HOME.newProject();
    project.bare(
        """
        echo two > tracked.txt; git commit -qam second; git clone -q --bare . $PWD.git
        git -C $PWD.git config uploadpack.allowFilter true
        rm -rf .git tracked.txt; git clone -q --filter=blob:none file://$PWD.git .
        """);

    Result result = project.plinth("run", "--mode", "auto", "-c", "git show HEAD~:tracked.txt");

    assertThat(result.out()).as("%s", result).isEqualTo("one\n");
  }

  @Test
  void aHiddenFileIsLeftOutOfWhatIsStaged() {
    Folder project = HOME.newProject();
    project.bare(
        "git switch -qc work; echo A=1 | tee .env > .key; git add .env; git commit -qm env; echo B=2 >> .env");

    Result result =
        project.contained(
            "set -e; echo 2 > tracked.txt; git status --short; git commit -qam a; echo > b; git add -A; git commit -qm b",
            "--profile",
            HOME.profile("[filesystem]\nhide = ['.env', '.key']\n"));

    assertThat(result.out()).as("%s", result).isEqualTo(" M tracked.txt\n");
    assertThat(project.bare("git status --short")).as("%s", result).isEqualTo(" M .env\n?? .key\n");
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void aCommitOfThePersonsEditsIsNotDroppedUnasked() {
    Folder project = HOME.newProject();
    project.bare("echo mine >> tracked.txt");

    Result result =
        project.contained(
            """
            git switch -qc work; git commit -qam edits; git reset -q --soft main; echo $?
            git commit -qm again; git commit -q --amend -m amended
            git switch -qc own main; echo a > a; git add a; git commit -qm a; git rebase -q own work; echo $?
            git reset -q --hard main; echo $?
            git reset -q --soft main; echo $?
            git switch -qc plain main; echo two >> tracked.txt; git commit -qam plain; git switch -q main
            git branch -qD work; echo $?
            git update-ref refs/heads/work main || echo refused
            git branch -qD plain own; echo $?
            """);

    assertThat(result.out()).as("%s", result).isEqualTo("0\n0\n126\n126\n126\nrefused\n0\n");
    assertThat(project.bare("git show work:tracked.txt")).isEqualTo("one\nmine\n");
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void aCommitOfThePersonsEditsIsNotLeftBehindInPart() {
    Folder project = HOME.newProject();
    project.bare("echo mine >> tracked.txt; echo mine > new.txt");

    Result result =
        project.contained(
            """
            git switch -q --detach; git add -A; git commit -qm edits
            git switch -q --orphan empty; echo $?
            git rebase -q main main; echo $?
            git switch -qc work; git checkout -q main -- tracked.txt; git reset -q main; echo $?
            """);

    assertThat(result.out()).as("%s", result).isEqualTo("126\n126\n126\n");
    assertThat(project.bare("git show work:tracked.txt")).isEqualTo("one\nmine\n");
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void aCloneThatAloneHoldsThePersonsEditsIsNotRemoved() {
    Folder project = HOME.newProject();
    project.contained("git clone -q . committed; git clone -q . stashed");
    project.bare("echo mine | tee committed/tracked.txt stashed/tracked.txt");

    Result result =
        project.contained(
            """
            cd committed; git switch -qc work; git commit -qam edits; git switch -q main; cd ..
            git -C stashed stash -q; rm -rf committed stashed
            """);

    assertThat(
            project.bare(
                "git -C committed show work:tracked.txt; git -C stashed show stash:tracked.txt"))
        .as("%s", result)
        .isEqualTo("mine\nmine\n");
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void submodulesAndSubtreesCanBeAdded() {
    Folder project = HOME.newProject();
    Folder library = HOME.newProject();
    library.bare("git commit -q --amend -m library");

    Result result =
        project
            .with("LIBRARY", library.path().toString())
            .contained(
                """
                set -e; git switch -qc work; add="git -c protocol.file.allow=always submodule add -q"
                git subtree add -q --squash -P vendor $LIBRARY main >&2
                echo two >> vendor/tracked.txt; git commit -qam two; git subtree split -q -P vendor -b split >&2
                $add -b main --name named $LIBRARY lib; git commit -qm lib
                set +e; rm .gitmodules; ln -s .git/info/exclude .gitmodules; $add $LIBRARY
                """);

    assertThat(result.err()).containsOnlyOnce("plinth:").contains("git.link");
    assertThat(project.bare("git show split:tracked.txt; git -C lib branch; cat lib/.git"))
        .isEqualTo("one\ntwo\n* main\ngitdir: ../.git/modules/named\n");
    assertThat(project.read(".git/info/exclude")).doesNotContain("submodule");
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void aBareRepositoryWorksAndItsConfigAndHooksAreClosed() {
    Folder project = HOME.newProject();

    Result result =
        project.contained(
            """
            set -e; git clone --mirror . copy.git; git init --bare deep/empty
            git switch -qc work; git push -q deep/empty work; git -C copy.git fetch -q
            git -C copy.git branch; git -C deep/empty branch; rm -r deep; ls -A
            set +e; echo '[alias]' >> copy.git/config; echo > copy.git/hooks/update
            mkdir -p own/objects; cp copy.git/HEAD own; git init --bare own/refs
            mv copy.git/objects away; echo '[alias]' >> copy.git/config; mv away copy.git/objects
            """);

    assertThat(result.out())
        .as("%s", result)
        .isEqualTo("* main\n  work\n  work\n.git\ncopy.git\ntracked.txt\n");
    assertThat(project.read("copy.git/config")).containsOnlyOnce("[alias]");
    assertThat(List.of("copy.git/hooks/update", "copy.git/objects", "own/refs"))
        .noneMatch(project::has);
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void aSubcommandThatIsNotListedOnlyAddsObjectsAndMovesApprovedRefs() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git branch theirs; git tag kept; git remote add origin https://me:correct-horse-battery@host.invalid/x
        echo lost | git hash-object -w --stdin > lost; git cat-file -p $(cat lost) > /dev/null
        """);
    Map<String, String> refs = project.snapshot(".git/refs/tags");

    Result result =
        project.contained(
            """
            import() { printf "$2commit refs/$1\\ncommitter A <a@b> 1 +0000\\ndata 4\\nnew\\n" | git fast-import --quiet --force $3 2>&-; }
            git switch -q --orphan new; import heads/new; git switch -q main; git branch -c new copy; git log --format=%s copy
            git repack -qad && git pack-refs --all && git commit-graph write --reachable && git gc -q --prune=now && echo kept
            echo tracked.txt > list; echo two > tracked.txt; git restore --pathspec-from-file=list; cat tracked.txt
            import heads/theirs; import tags/kept; import replace/$(git rev-parse main)
            for file in index packed-refs refs/tags/kept shallow objects/info/grafts; do
              import heads/new '' --export-marks=.git/$file; import heads/new "option git export-pack-edges=.git/$file\\n"
            done
            ln -s .git/config link; git checkout --pathspec-from-file=link; git checkout --pathspec-from-file=.git/config
            """);

    assertThat(result.out()).as("%s", result).isEqualTo("new\nkept\none\n");
    assertThat(result.err()).doesNotContain("correct-horse");
    assertThat(project.snapshot(".git/refs/tags")).isEqualTo(refs);
    assertThat(
            project.bare(
                "git log --format=%s theirs; git replace -l; git ls-files; git cat-file -p $(cat lost)"))
        .isEqualTo("first\ntracked.txt\nlost\n");
    assertThat(List.of(".git/shallow", ".git/objects/info/grafts")).noneMatch(project::has);
  }
}
