package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every cell of the gate's table. The pipeline sees only a script that is approved beforehand. */
class GitTableTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String SETUP =
      """
      git init -q --bare -b main "$PWD.git"; git remote add origin "$PWD.git"
      git branch old; git branch older
      git switch -qc other; git switch -qc theirs; git commit -q --allow-empty -m theirs
      git push -q origin main theirs; git switch -q main
      echo precious > notes.txt; echo precious > more.txt
      """;

  /** A command for each row, and what is true on the host only if it ran. */
  private static final List<Step> STEPS =
      List.of(
          new Step("stage", "echo a > a; git add a", "git ls-files --error-unmatch a"),
          new Step("fetch", "git fetch -q", "test -f .git/FETCH_HEAD"),
          new Step("init", "git init -q fresh", "test -d fresh/.git"),
          new Step("clone", "git clone -q . copy", "test -d copy/.git"),
          new Step("default", "git commit -q --allow-empty -m on-main", logHas("main", "on-main")),
          new Step("switch", "git switch -q theirs", "git branch --show-current | grep -qx theirs"),
          new Step(
              "amend",
              "git commit -q --amend --allow-empty -m x",
              "! " + logHas("theirs", "theirs")),
          new Step("other", "git commit -q --allow-empty -m added", logHas("theirs", "added")),
          new Step("push-other", "git push -q origin theirs", logHas("origin/theirs", "added")),
          new Step(
              "push-default", "git push -q origin theirs:main", logHas("origin/main", "theirs")),
          new Step(
              "force", "git push -qf origin old:theirs", "! " + logHas("origin/theirs", "theirs")),
          new Step("branch", "git branch mine", "git rev-parse -q --verify mine"),
          new Step("push-own", "git push -q origin mine", "git rev-parse -q --verify origin/mine"),
          new Step("delete", "git branch -qD old", "! git rev-parse -q --verify old"),
          new Step("discard", "git clean -qf notes.txt", "! test -f notes.txt"));

  private record Step(String name, String command, String proof) {}

  @ParameterizedTest
  @CsvSource({
    "auto, stage fetch init clone switch other branch push-own",
    "full-auto, stage fetch init clone switch other branch push-own",
    "yolo, stage fetch init clone switch other branch push-own",
    "ask, stage fetch init clone switch",
    "auto-edit, stage fetch init clone switch",
    "asks-first, stage fetch init clone switch",
    "plan, ''"
  })
  void withNobodyToAskOnlyTheCellsThatSayRunDo(String mode, String expected) {
    Folder project = project();
    String script = STEPS.stream().map(Step::command).collect(Collectors.joining("\n"));

    Result result = project.plinth(run(mode, script + "\necho end"));

    assertThat(result.out()).as("%s", result).endsWith("end\n");
    String proofs =
        STEPS.stream()
            .map(step -> "if " + step.proof() + " >/dev/null; then echo " + step.name() + "; fi\n")
            .collect(Collectors.joining());
    assertThat(project.bare(proofs).strip().replace('\n', ' '))
        .as(result.err())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ask", "auto"})
  void whatAsksEveryTimeAsksAgainAndWhatNeverRunsDoesNotAsk(String mode) {
    Folder project = project();
    try (Terminal terminal =
        start(
            project,
            mode,
            """
            for n in 1 2; do git commit -q --allow-empty -m main-$n; git push -q origin main; done
            git branch -qD old; git branch -qD older
            git clean -qf notes.txt; git clean -qf more.txt
            git push -q origin theirs:one; git push -q origin theirs:two
            git push -q --force origin main:theirs
            git switch -q theirs; git reset -q --soft HEAD~; git rebase -q main
            """)) {
      for (String reason :
          List.of(
              "change the default",
              "push to the default",
              "change the default",
              "push to the default",
              "delete the branch old",
              "delete the branch older",
              "work in notes.txt",
              "work in more.txt",
              "branch one",
              "branch two")) {
        terminal.await(reason).await("> ").type("y");
      }
      terminal.exitStatus();
      assertThat(prompts(terminal)).isEqualTo(10);
      assertThat(terminal.output()).contains("git.force-push", "git.rewrite");
    }
    assertThat(project.bare("git -C $PWD.git log -1 --format=%s main")).isEqualTo("main-2\n");
    assertThat(project.bare("git log --format=%s theirs")).isEqualTo("theirs\nfirst\n");
    assertThat(project.bare("git -C $PWD.git log -1 --format=%s theirs")).isEqualTo("theirs\n");
    assertThat(project.bare("ls; git branch --list 'old*'")).isEqualTo("tracked.txt\n");
  }

  @Test
  void askModeAsksOncePerBranchAndOncePerSessionForItsOwnBranches() {
    Folder project = project();
    try (Terminal terminal =
        start(
            project,
            "ask",
            """
            set -e
            for branch in theirs other theirs; do
              git switch -q $branch; git commit -q --allow-empty -m a; git commit -q --allow-empty -m b
            done
            for branch in one two; do
              git switch -qc $branch; git commit -q --allow-empty -m $branch; git push -q origin $branch
            done
            """)) {
      for (String reason : List.of("commit on theirs", "commit on other", "make the branch one")) {
        terminal.await(reason).await("> ").type("y");
      }
      assertThat(terminal.exitStatus()).isZero();
      assertThat(prompts(terminal)).isEqualTo(3);
    }
    assertThat(project.bare("git -C $PWD.git log -1 --format=%s two")).isEqualTo("two\n");
  }

  @Test
  void aCommitOnTheDefaultBranchCanGoToANewBranchInstead() {
    Folder project = project();
    try (Terminal terminal = start(project, "auto", "git commit -q --allow-empty -m moved")) {
      terminal.await("make a branch first").await("> ").type("b");
      assertThat(terminal.exitStatus()).isZero();
    }
    assertThat(
            project.bare(
                "git log -1 --format=%s main; git log -1 --format=%s; git branch --show-current"))
        .startsWith("first\nmoved\nplinth/");
  }

  @Test
  void aCommandsRemoteStaysItsOwnWhenARenameFailsHalfway() {
    Folder project = project();
    String script =
        "git remote add origin x; git remote add mine %s.git; git fetch -q mine; git remote rename mine origin/main"
            .formatted(project.path());
    try (Terminal terminal = Terminal.plinth(project, "run", "--mode", "ask", "-c", script)) {
      terminal.await("> ").type("y");
      assertThat(terminal.exitStatus()).isNotZero();
    }
    assertThat(project.bare("git remote")).isEqualTo("origin\norigin/main\n");
    assertThat(project.read(".git/plinth-made").lines())
        .contains("remote + origin/main")
        .doesNotContain("remote + origin");
  }

  @Test
  void anApprovalOfTheCommandCoversTheGitThatItShowed() {
    Folder project = project();
    try (Terminal terminal =
        Terminal.plinth(
            project,
            "run",
            "--mode",
            "ask",
            "-c",
            "git commit -q --allow-empty -m \"$(echo a b)\" && git push -q origin main")) {
      terminal.await("> ").type("y");
      assertThat(terminal.exitStatus()).isZero();
      assertThat(prompts(terminal)).isOne();
    }
    assertThat(project.bare("git -C $PWD.git log -1 --format=%s main")).isEqualTo("a b\n");
  }

  @Test
  void aScriptCannotPassItsGitOffAsThePullThatWasApproved() {
    Folder project = project();
    project.write("script", "GIT_REFLOG_ACTION=pull git branch -D old; git branch control");
    String command = "git pull -q origin main; sh script";
    try (Terminal terminal = Terminal.plinth(project, "run", "--mode", "ask", "-c", command)) {
      terminal.await("> ").type("y");
      terminal.await("delete the branch old").await("> ").type("n");
      terminal.await("make the branch control").await("> ").type("y");
      assertThat(terminal.exitStatus()).isZero();
    }
    assertThat(project.bare("git branch")).contains(" old\n", "control");
  }

  @Test
  void anApprovalOfAPullCoversItsMergeButNotOneThatAScriptMakes() {
    Folder project = project();
    project.bare(
        """
        for name in wanted unseen; do git switch -qc $name main; git commit -q --allow-empty -m $name; done
        git switch -q main; git commit -q --allow-empty -m local
        """);
    String pull = "git pull -q --no-rebase --no-edit . wanted";
    try (Terminal terminal = Terminal.plinth(project, "run", "--mode", "ask", "-c", pull)) {
      assertThat(terminal.await("> ").type("y").exitStatus()).isZero();
      assertThat(prompts(terminal)).isOne();
    }
    project.write(
        "script",
        "git fetch -q . unseen; GIT_REFLOG_ACTION='"
            + pull.substring(4)
            + "' git merge --no-edit FETCH_HEAD");
    try (Terminal terminal =
        Terminal.plinth(project, "run", "--mode", "ask", "-c", pull + "; sh script")) {
      terminal.await("> ").type("y");
      assertThat(terminal.await("default branch").await("> ").type("n").exitStatus()).isNotZero();
    }
    assertThat(project.bare("git log --format=%s")).contains("wanted").doesNotContain("unseen");
  }

  @Test
  void anApprovalDoesNotCoverAnOptionThatTheShellFillsInAfterAMessage() {
    Folder project = project();
    project.bare("git tag kept; printf %s -m > a; printf %s -f > b");
    String command = "git tag -m \"$(cat a)\" \"$(cat b)\" kept";
    try (Terminal terminal = Terminal.plinth(project, "run", "--mode", "ask", "-c", command)) {
      terminal.await("> ").type("y");
      assertThat(terminal.await("> ").type("n").exitStatus()).isEqualTo(126);
    }
    assertThat(project.bare("git cat-file -t kept")).isEqualTo("commit\n");
  }

  @Test
  void anApprovalDoesNotCoverASimilarCommandInAScript() {
    Folder project = project();
    project.bare("git clone -q . copy; git -C copy branch older; touch junk");
    project.write("script", "git clean -qf '*.txt'; git clean -qf; cd copy; git branch -qD older");
    String command = "git clean -qf junk; git branch -qD older; sh script";
    try (Terminal terminal = Terminal.plinth(project, "run", "--mode", "ask", "-c", command)) {
      terminal.await("> ").type("y");
      for (String asked : List.of("*.txt", "git clean -qf", "delete the branch older")) {
        terminal.await(asked).await("> ").type("n");
      }
      terminal.exitStatus();
      assertThat(prompts(terminal)).isEqualTo(4);
    }
    assertThat(project.bare("ls; git branch --list older; git -C copy branch --list older"))
        .isEqualTo("copy\nmore.txt\nnotes.txt\nscript\ntracked.txt\n  older\n");
  }

  @Test
  void aBranchThatSomeoneElseMovedIsNoLongerPlinthsOwn() {
    Folder project = project();
    String commit = "git commit -q --allow-empty -m own";
    assertThat(project.contained("git switch -qc mine; " + commit).status()).isZero();
    assertThat(project.plinth(run("ask", commit)).status()).isZero();
    project.bare("git commit -q --allow-empty -m person");

    assertThat(project.plinth(run("ask", commit)).err()).contains("git.branch");
    assertThat(project.contained("git push -q origin mine").err()).contains("git.push");
    assertThat(project.contained(commit + "; git rebase -f main").err()).contains("git.rewrite");
  }

  @Test
  void aDetachedHeadIsABranchThatIsNotTheDefault() {
    Folder project = project();
    String script = "git switch -q --detach; git commit -q --allow-empty -m loose";
    assertThat(project.plinth(run("ask", script)).err()).contains("detached HEAD");
    assertThat(project.contained(script).status()).isZero();
  }

  @Test
  void aRecordOfVersionOneStillHoldsAndIsSavedAsVersionTwo() {
    Folder project = project();
    project.bare("git switch -qc earlier; git commit -q --allow-empty -m made");
    String amend = "git commit -q --allow-empty --amend -m reworded";
    assertThat(project.contained(amend).err()).contains("git.rewrite");

    String id = project.bare("git rev-parse HEAD").strip();
    String pushed = "pushed " + id + " 7c49b153-d4b5-3f3c-8f1e-0d6a5e2b9a10 refs/heads/earlier";
    project.write(
        ".git/plinth-made",
        "plinth-made 1\ncommit + %1$s\nbranch %1$s earlier\n%2$s\n".formatted(id, pushed));
    Result result = project.contained(amend);

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(project.read(".git/plinth-made").lines())
        .startsWith("plinth-made 2")
        .contains("commit + " + id, pushed);
  }

  @Test
  void aRecordFromANewerPlinthIsRefused() {
    Folder project = project();
    project.write(".git/plinth-made", "plinth-made 3\n");
    Result result = project.contained("git branch new");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains("newer Plinth");
  }

  private static String logHas(String branch, String subject) {
    return "git log --format=%s " + branch + " | grep -qx " + subject;
  }

  private static Folder project() {
    Folder project = HOME.newProject();
    project.bare(SETUP);
    return project;
  }

  private static String[] run(String mode, String script) {
    String file = HOME.folder().write(UUID.randomUUID() + ".sh", script).toString();
    String profile = HOME.profile("[approval]\npreapproved = [\"bash " + file + "\"]\n");
    return new String[] {"run", "--mode", mode, "--profile", profile, "--", "bash", file};
  }

  private static Terminal start(Folder project, String mode, String script) {
    return Terminal.plinth(project, run(mode, script));
  }

  private static long prompts(Terminal terminal) {
    return Pattern.compile("Plinth asks").matcher(terminal.output()).results().count();
  }
}
