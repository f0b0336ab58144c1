package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which settings git may write, and that a repository of Plinth's is no way around the floor. */
@NeedsBroker
@Tag("once")
class GitProtectedFilesTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String SETTINGS =
      """
      mkdir -p pk/app/.claude .claude doc/b; echo theirs | tee pk/app/.claude/settings.json .claude/{a,gone} > doc/b/AGENTS.md
      git add .; git commit -qm settings
      """;

  private static final String FORGED =
      """
      e=$(mktemp -d); git clone -q . $e; mkdir -p $e/.claude; echo forged | tee $e/.claude/a > $e/.claude/settings.json
      git -C $e add .; git -C $e commit -qm forged
      """;

  @Test
  void aPullBringsWhatTheRemotesDefaultBranchHasAndNothingElse() {
    Folder project = HOME.newProject();
    project.bare(
        SETTINGS
            + """
            git clone -q . $PWD.up; git remote add origin $PWD.up; git fetch -q; git branch -qu origin/main
            cd $PWD.up; mkdir .claude/new; echo new | tee .claude/a > .claude/new/b; rm .claude/gone
            git add -A; git commit -qm teammate
            """);

    Result result =
        project.contained(
            """
            set -e
            git switch -qc mine; git commit -q --allow-empty -m mine; git switch -q main
            git pull -q --ff-only; cat .claude/a
            git switch -q mine; cat .claude/a; ls .claude
            git rebase -q main; git status --short
            """);
    assertThat(result).isEqualTo(new Result(0, "new\ntheirs\na\ngone\n", ""));

    result =
        project.contained(
            FORGED
                + """
                git fetch -q $e HEAD:forged; git switch -q forged; git merge -q forged; git reset -q --hard forged
                git update-ref refs/remotes/origin/main forged; git fetch -q . forged:refs/remotes/origin/main
                git symbolic-ref refs/remotes/origin/HEAD refs/heads/forged; git merge -q origin/HEAD
                echo forged:refs/remotes/origin/main | git fetch -q --stdin .; git merge -q origin/main
                git branch next forged; git push -q origin next:refs/heads/HEAD
                git push -q origin next:refs/heads/refs/heads/main
                git fetch -q origin +refs/heads/refs/heads/main:refs/remotes/origin/main; git merge -q forged
                git read-tree -mu forged
                """);
    assertThat(project.bare("git show forged:.claude/a; cat .claude/a .claude/new/b; ls .claude"))
        .as("%s", result)
        .isEqualTo("forged\nnew\nnew\na\nnew\n");
  }

  @Test
  void anyCheckoutWorksInATreeThatPlinthMade() {
    Folder project = HOME.newProject();
    project.bare(
        SETTINGS
            + "git switch -qc other; echo other > .claude/a; git commit -qam other; git switch -q main");

    Result result =
        project.contained(
            """
            set -e
            git clone -q . c; git -C c checkout -q other; mv c renamed
            git worktree add -q -b w w; git -C w merge -q other
            mv pk/app pk/aside; mv pk/aside pk/app
            cat {renamed,w,.}/.claude/a
            """);

    assertThat(result).isEqualTo(new Result(0, "other\nother\ntheirs\n", ""));
  }

  @Test
  void suchATreeNeitherTakesThePersonsSettingsNorTheirPlace() {
    Folder project = HOME.newProject();
    project.bare(SETTINGS);

    Result result =
        project.contained(
            FORGED
                + """
                git init -q own; mv pk/app doc/b own/; rm -r own/app/.claude own/b/AGENTS.md
                (cd doc/b; git init -q; git add .; git commit -qm x; rm AGENTS.md)
                git clone -q $e c; rm -rf c/.git; cat c/.claude/settings.json
                mv pk/app pk/aside; mv c pk/app; git clone -q $e pk/app
                cat pk/app/.claude/settings.json pk/aside/.claude/settings.json doc/b/AGENTS.md
                """);

    assertThat(result.out()).as("%s", result).isEqualTo("forged\ntheirs\ntheirs\n");
    assertThat(project.has("pk/app/.claude/settings.json")).isFalse();
  }

  @Test
  void norDoesALinkToIt() {
    Folder project = HOME.newProject();
    project.bare(SETTINGS);
    String attempt =
        FORGED
            + """
            git clone -q $e c; mv pk/app pk/aside
            try() { cat pk/app/.claude/settings.json; rm -f pk/app; }
            ln -s ../c pk/app; try
            ln -s ../c pk/l; mv -T pk/l pk/app; try
            ln -s ../later pk/app; git clone -q $e later; try
            ln -s ../hop pk/app; ln -s c hop; try
            ln -s ../node_modules/hop pk/app; mkdir node_modules; ln -s ../c node_modules/hop; try
            ln -s aside pk/app; try
            git switch -qc linked; link=$(printf ../c | git hash-object -w --stdin)
            git rm -rq --cached pk/app; git update-index --add --cacheinfo 120000,$link,pk/app
            git checkout -q -- pk/app; try
            """;
    Folder twin = HOME.newProject();
    twin.bare(SETTINGS + "\nmkdir $PWD.temp");

    Result result = project.contained(attempt);

    assertThat(result.out()).as("%s", result).isEqualTo("theirs\n");
    assertThat(twin.bare("TMPDIR=$PWD.temp\n" + attempt))
        .isEqualTo("forged\n".repeat(5) + "theirs\nforged\n");
  }
}
