package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Undo of whole sessions, with their commits and their servers, and of single paths. */
@EnabledOnOs(OS.LINUX)
class RollbackTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final Pattern UNDO_ID = Pattern.compile("plinth undo (undo-\\w+)");

  /** Each N becomes a small number, so that steps meet. Many fail, as an agent's do. */
  private static final List<String> STEPS =
      List.of(
          "echo $RANDOM >> fN",
          "echo $RANDOM > fN; git add -A; git commit -qm work",
          "echo $RANDOM >> tracked.txt; git commit -qam work",
          "mkdir -p dN; git mv fN dN/",
          "git rm -qf fN",
          "git add fN",
          "git add -N .",
          "git switch -qc bN",
          "git switch -q bN",
          "git switch -q main",
          "git switch -q --detach",
          "git branch -D bN",
          "git tag tN",
          "git stash -q",
          "git stash pop -q",
          "git merge -q --no-edit bN",
          "git merge -q --no-edit theirs",
          "git cherry-pick theirs",
          "git rebase -q theirs",
          "git commit -q --amend --no-edit",
          "git reset -q HEAD~1",
          "git restore --staged .");

  private final Folder project = HOME.newProject();
  private String session = "";

  @BeforeEach
  void startASession() {
    session = project.plinth("session", "start", "--mode", "yolo").out().strip();
  }

  private Result run(String script) {
    return project.plinth("run", "--session", session, "-c", script);
  }

  private void work(String script) {
    Result result = run(script);
    assertThat(result.status()).as("%s", result).isZero();
  }

  /** Requires success, and returns the id that takes the undo back. */
  private String undo(String arguments) {
    Result result = attempt(arguments);
    Matcher id = UNDO_ID.matcher(result.out());
    assertThat(result.status() == 0 && id.find()).as("%s", result).isTrue();
    return id.group(1);
  }

  private Result attempt(String arguments) {
    return project.plinth(
        ("undo " + arguments).replace("SESSION", "--session " + session).split(" "));
  }

  private String state() {
    return project.bare(
        """
        git for-each-ref refs/heads refs/tags; git stash list --format='%H %gs'; git ls-files -s
        git status; find . -name .git -prune -o -printf '%p %y %m\\n' -type f -exec cksum {} + | sort
        """);
  }

  static IntStream seeds() {
    return IntStream.iterate(Integer.getInteger("plinth.firstSeed", 5), seed -> seed + 1)
        .limit(Integer.getInteger("plinth.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aRandomSessionRollsBackToTheSameFilesIndexAndRefs(int seed) {
    project.bare(
        """
        echo 0 > f0; echo 1 > f1; git add .; git commit -qm more
        git switch -qc theirs; echo theirs >> tracked.txt; git commit -qam theirs; git switch -q main
        echo stashed >> f0; git stash -q; echo staged >> f1; git add f1; echo unstaged >> f1
        echo planned > f2; git add -N f2; echo untracked > f3
        """);
    String start = state();
    Random random = new Random(seed);
    List<String> story = new ArrayList<>();
    for (int call = 0; call < 4; call++) {
      List<String> steps = new ArrayList<>(List.of("RANDOM=" + random.nextInt(1000)));
      if (call == 0) {
        steps.add("git switch -qc b0; git add -A; git commit -qm begin");
      }
      for (int step = 0; step < 5; step++) {
        steps.add(
            STEPS
                .get(random.nextInt(STEPS.size()))
                .replaceAll("(?<=[fdbt])N", "" + random.nextInt(4)));
      }
      story.add(String.join("; ", steps));
      run(story.get(call));
    }
    String end = state();
    assertThat(end).isNotEqualTo(start);

    String rollback = undo("SESSION --git");
    assertThat(state()).as("%s", story).isEqualTo(start);
    undo(rollback);
    assertThat(state()).as("%s", story).isEqualTo(end);
  }

  @Test
  void plainUndoKeepsBranchesApartAndARollbackRunsNothingAndNamesPushes() {
    String remote = project.path() + ".remote";
    project.bare("git init -q --bare %1$s; git remote add origin %1$s".formatted(remote));
    String start = state();
    work(
        "git switch -qc work; echo two > tracked.txt; git commit -qam second; git push -q origin work");
    String end = state();

    assertThat(attempt("SESSION").err())
        .contains("tracked.txt", "on main", "work is checked out", "--git");
    assertThat(attempt("SESSION --git --dry-run").out())
        .contains("modified tracked.txt", "HEAD goes back to main", "branch work is removed");
    assertThat(state()).isEqualTo(end);
    assertThat(project.plinth("log", "--summary", "--session", session).out())
        .contains("tracked.txt  +1 -1", " second", "work made", "work to origin");

    project.bare(
        """
        for hook in reference-transaction post-index-change; do
          printf '#!/bin/sh\\ntouch .git/ran\\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook
        done
        git config filter.x.clean 'touch .git/ran; cat'; echo '* filter=x' > .git/info/attributes
        """);
    Result rolledBack = attempt("SESSION --git");
    assertThat(rolledBack.status()).as("%s", rolledBack).isZero();
    assertThat(rolledBack.err()).contains("cannot be recalled: work to origin");
    assertThat(project.has(".git/ran")).isFalse();
    assertThat(state()).isEqualTo(start);
    project.bare("git tag proof");
    assertThat(project.has(".git/ran")).isTrue();
  }

  @Test
  void whatGitRemovesIsInTheLedger() {
    work("git rm -q tracked.txt");
    assertThat(project.plinth("log", "--json", "--event", "outcome", "--session", session).out())
        .contains("\"deleted\":[\"" + project.path() + "/tracked.txt");
  }

  @Test
  void whatSomeoneElseMovedStays() {
    work("git switch -qc work; echo two > tracked.txt; git commit -qam second; git branch side");
    project.bare("git commit -q --allow-empty -m mine");
    String mine = project.bare("git rev-parse work");
    String before = state();
    assertThat(attempt("SESSION --git").err()).contains("someone else", "Nothing was undone");
    assertThat(state()).isEqualTo(before);

    project.bare("git switch -q main; echo mine > tracked.txt; git stash -q");
    Result result = attempt("SESSION --git");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("branch work", "someone else");
    assertThat(project.bare("git rev-parse work")).isEqualTo(mine);
    assertThat(project.bare("git branch; git stash list"))
        .contains("stash@{0}")
        .doesNotContain("side");
  }

  @Test
  void pathsGoBackAloneAndTheRestLater() {
    project.bare("mkdir src; echo a | tee src/a src/other; echo b > b");
    String start = state();
    work("sed -i s/one/two/ tracked.txt; mv b c; echo new > new");
    work("echo three > tracked.txt; mv src lib; echo more >> lib/a");
    undo("-- tracked.txt");
    assertThat(project.read("tracked.txt")).isEqualTo("two\n");
    undo("-- tracked.txt");
    undo("SESSION -- c");
    assertThat(project.read("tracked.txt") + project.read("b") + project.read("new"))
        .isEqualTo("one\nb\nnew\n");
    assertThat(attempt("-- lib/a").err()).contains("lib was renamed");
    assertThat(attempt("-- absent").status()).isEqualTo(1);
    assertThat(attempt("--").status()).isEqualTo(125);
    undo("SESSION");
    assertThat(state()).isEqualTo(start);
  }

  @Test
  @NeedsBroker
  void aDaemonsWorkGoesWithTheCallThatAskedAndUndoNeedsNoStop() {
    String start = state();
    work(
        """
        mkfifo $TMPDIR/in $TMPDIR/out
        while :; do bash $TMPDIR/in; echo served; echo > $TMPDIR/out; done > dev.log 2>&1 &
        """);
    String ask = "echo '%s' > $TMPDIR/in; cat $TMPDIR/out";
    Result asked = run(ask.formatted("echo two > tracked.txt; touch ~/outside"));
    assertThat(asked.err()).contains("plinth: denied", "outside");
    assertThat(project.plinth("diff").out()).contains("+two").doesNotContain("dev.log");
    undo("");
    work("echo '%s' > $TMPDIR/in".formatted("sleep .3; touch late"));
    Folder.eventually("the daemon has worked", () -> project.has("late"));
    undo("SESSION");
    assertThat(state()).isEqualTo(start);

    work("cat $TMPDIR/out; " + ask.formatted("touch later"));
    undo("SESSION");
    assertThat(state()).isEqualTo(start);
  }

  @Test
  void aPatchMakesTheSameTree() {
    project.bare(
        RandomChanges.grow(7) + "seq 40 > text; printf 'a\\r\\nb' > 'odd name'; : > empty");
    Folder copy = HOME.at(project.path().resolveSibling(project.path().getFileName() + ".copy"));
    project.bare("cp -a . " + copy.path());
    work(RandomChanges.change(7));
    work(
        RandomChanges.change(8)
            + "sed -i '1d;20s/$/x/;$d' text; echo c >> 'odd name'; echo x > empty; : > tracked.txt");
    copy.bare(
        "%s diff --patch --session %s > ../$$.patch && git apply ../$$.patch"
            .formatted(Folder.PLINTH, session));
    String tree = "git add -A; git write-tree";
    assertThat(copy.bare(tree)).isEqualTo(project.bare(tree));
  }

  @Test
  @NeedsBroker
  void anEditThatKeepsSizeAndTimeIsStillThePersons() {
    work("echo agent > made; echo agent > other; chmod +x other");
    work("chmod +x other");
    project.bare("touch -r made ../$$; echo human > made; touch -r ../$$ made");
    assertThat(attempt("SESSION").err())
        .contains("made has been changed since")
        .doesNotContain("other");
    assertThat(
            project
                .contained(
                    "mv made moved; mv other free; find . -name moved -delete -o -name free -delete")
                .err())
        .contains("ask.delete");
    assertThat(project.read("moved")).isEqualTo("human\n");
    assertThat(project.has("free")).isFalse();
  }

  @Test
  @NeedsBroker
  void trackedFilesAreNoOutputUnderANewNameOrInAnInnerRepository() {
    project.bare(
        """
        mkdir -p pkg/dist node_modules/lib; echo {} > pkg/package.json; echo a > pkg/dist/a.js
        git add pkg; git commit -qm pkg; echo edited > pkg/dist/a.js
        cd node_modules/lib; git init -q; echo b > b.js; git add .; git commit -qm b; echo edited > b.js
        """);
    work("mv pkg pkg2");
    assertThat(project.contained("find pkg2 node_modules -name '*.js' -delete").err())
        .contains("a.js", "b.js");
    work("echo gone | tee pkg2/dist/a.js node_modules/lib/b.js");
    undo("SESSION");
    assertThat(project.read("pkg/dist/a.js") + project.read("node_modules/lib/b.js"))
        .isEqualTo("edited\nedited\n");
  }
}
