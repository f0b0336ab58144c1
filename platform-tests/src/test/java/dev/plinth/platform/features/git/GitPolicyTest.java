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

/** The person's [git] table, what counts as Plinth's own to remove, and what check foretells. */
@Tag("once")
class GitPolicyTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String POLICY =
      "[git]\ncommit = ['main']\npush = ['main']\nrewrite = ['agent/*', 'main']\n";

  @Test
  void listedBranchesNeedNoApprovalAndTheDefaultIsNeverRewritten() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git switch -qc agent/a; git commit -q --allow-empty -m theirs
        mkdir .claude; git switch -qc settings main; echo {} > .claude/settings.json; git add .; git commit -qm settings
        git switch -q main; git clone -q --bare . $PWD.git; git remote add origin $PWD.git; git fetch -q
        """);
    String work =
        """
        git commit -q --allow-empty -m second; git push -q origin main
        git switch -q agent/a; git rebase -q --keep-empty main; git push -q --force-with-lease origin agent/a
        """;
    String remote = "git -C $PWD.git log --format=%s main; git -C $PWD.git log --format=%s agent/a";

    assertThat(project.contained(work).err()).contains("git.commit", "git.rewrite");
    project.bare("git switch -q main");
    assertThat(project.bare(remote)).isEqualTo("first\ntheirs\nfirst\n");

    String profile = HOME.profile(POLICY);
    Result result =
        project.contained(
            work
                + """
                git push -qf origin main:agent/a; git push -q --force-with-lease origin main~:main
                git switch -q main; git reset -q --soft settings~; git commit -q --amend -m rewritten
                git push -q origin $(git commit-tree -p origin/main -m planted settings^{tree}):refs/heads/main
                """,
            "--profile",
            profile);

    assertThat(project.bare(remote))
        .as("%s", result)
        .isEqualTo("second\nfirst\ntheirs\nsecond\nfirst\n");
    assertThat(result.err()).contains("git.force-push", "git.rewrite", "protected files");
  }

  @Test
  @NeedsBroker
  void cleaningUpAsksOnlyForSomeonesWork() {
    Folder project = HOME.newProject();
    project.bare("git tag theirs");
    for (String command :
        List.of(
            "git switch -qc t && git commit -q --allow-empty -m t && git switch -q - && git branch -qD t",
            "git tag v9 && git tag -d v9",
            "echo s >> tracked.txt; git stash -q && git stash drop",
            "echo s >> tracked.txt; touch junk",
            "git reset -q --hard && git clean -qfd")) {
      Result result = project.plinth("run", "--mode", "full-auto", "-c", command);
      assertThat(result.status()).as("%s", result).isZero();
    }
    assertThat(project.bare("git status --short; git branch; git tag"))
        .isEqualTo("* main\ntheirs\n");

    project.bare("echo mine >> tracked.txt; echo mine > notes");
    for (String command : List.of("git reset --hard", "git clean -f", "git tag -d theirs")) {
      assertThat(project.plinth("run", "--mode", "full-auto", "-c", command).status())
          .isEqualTo(126);
    }
    assertThat(project.bare("git status --short; git tag"))
        .isEqualTo(" M tracked.txt\n?? notes\ntheirs\n");
  }

  @Test
  void checkSaysWhatTheGateWill() {
    Folder project = HOME.newProject();
    Map.of(
            "git bisect start", 0,
            "git switch -c new && git commit -m x", 0,
            "git add . && git commit -m \"$(date)\"", 3,
            "git config pull.rebase true", 3,
            "git config core.fsmonitor ./x", 1,
            "git commit --amend", 1,
            "git fetch --upload-pack=x", 1)
        .forEach(
            (command, status) ->
                assertThat(project.plinth("check", "--mode", "full-auto", "-c", command).status())
                    .as(command)
                    .isEqualTo(status));
  }
}
