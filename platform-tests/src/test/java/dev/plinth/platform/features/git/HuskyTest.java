package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.RequiredTools;
import dev.plinth.platform.support.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real husky and lint-staged, from the folder that the property {@code plinth.npm} names. */
class HuskyTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final Path MODULES =
      Path.of(
          System.getProperty("plinth.npm", Home.CHECKOUT + "/platform-tests/target/npm"),
          "node_modules");

  /** Writes in capitals, and fails on a file that says "bad". */
  private static final String LINT = "perl -pi -e 's/lint/LINT/' \"$@\"; ! grep -q bad \"$@\"\n";

  private Folder project;

  @BeforeEach
  void install() {
    assumeTrue(
        Files.isDirectory(MODULES) || System.getenv("CI") != null, "husky is not in " + MODULES);
    RequiredTools.assumeThoseIn("node");
    project = HOME.newProject();
    project.write(
        "package.json",
        "{\"scripts\": {\"prepare\": \"husky\"}, \"lint-staged\": {\"*.txt\": \"sh lint.sh\"}}");
    project.write("lint.sh", LINT);
    project.write(".husky/pre-commit", "lint-staged\n");
    project.write("tracked.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    project.bare(
        "echo node_modules > .gitignore; ln -s "
            + MODULES
            + " node_modules; git add -A; git commit -qm set-up; git switch -qc work");
  }

  @Test
  void firstTimeSetupIsLeftToThePerson() {
    Result result = project.contained("node_modules/.bin/husky");
    assertThat(result.err())
        .contains(
            "the person can run: git -C " + project.path() + " config core.hooksPath .husky/_");
    assertThat(project.read(".git/config")).doesNotContain("hooksPath");
  }

  @Test
  @NeedsBroker
  void prepareSucceedsAgainButCannotChangeAHook() {
    project.bare("node_modules/.bin/husky");
    Map<String, String> hooks = project.snapshot(".husky/_");

    assertThat(project.contained("npm run --silent --no-update-notifier prepare"))
        .isEqualTo(new Result(0, "", ""));
    Result changed =
        project.contained(
            "git config core.hooksPath .husky/_; echo true > .husky/_/h; rm .husky/_/pre-push");

    assertThat(changed.err()).contains(".husky/_/h", ".husky/_/pre-push");
    assertThat(project.snapshot(".husky/_")).isEqualTo(hooks);
  }

  @Test
  @NeedsBroker
  void aPartlyStagedFileIsLintedAndKeepsThePersonsOtherChanges() {
    project.bare(
        "node_modules/.bin/husky; perl -pi -e s/1/lint/ tracked.txt; git add -u; echo unstaged >> tracked.txt");

    Result result = project.contained("git commit -qm linted");

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.err()).doesNotContain("plinth:");
    assertThat(project.bare("git show HEAD:tracked.txt")).startsWith("LINT\n").endsWith("9\n");
    assertThat(project.read("tracked.txt")).startsWith("LINT\n").endsWith("unstaged\n");
    assertThat(project.bare("git stash list")).isEmpty();
  }

  @Test
  void commitAllUsesTheIndexThatGitGaveTheHook() {
    project.bare("node_modules/.bin/husky");
    Result result = project.contained("echo lint >> tracked.txt; git commit -qam linted");
    assertThat(project.bare("git show HEAD:tracked.txt; git status -s"))
        .as("%s", result)
        .endsWith("LINT\n");
  }

  @Test
  @NeedsBroker
  void aFailingHookStopsTheCommitAndRestoresEverything() {
    project.bare(
        "node_modules/.bin/husky; perl -pi -e 's/1/lint bad/' tracked.txt; git add -u; echo unstaged >> tracked.txt");
    String state = "git log --format=%s; git diff; git diff --cached; git stash list";
    String before = project.bare(state);

    Result result = project.contained("git commit -qm linted");

    assertThat(result.status()).as("%s", result).isOne();
    assertThat(result.err()).contains("pre-commit script failed").doesNotContain("plinth:");
    assertThat(project.bare(state)).isEqualTo(before);
  }
}
