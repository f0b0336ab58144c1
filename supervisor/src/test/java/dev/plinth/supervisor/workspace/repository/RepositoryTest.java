package dev.plinth.supervisor.workspace.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.profiles.OsText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "its fixtures are shell scripts")
class RepositoryTest {
  @TempDir Path top;

  private Repository repository(String options, String script) throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "command -v git").start().waitFor() == 0,
        "git is not installed");
    String setup =
        "git init -q " + options + " . && echo one > f && git add f && git commit -qm first";
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", setup + "\n" + script);
    shell.environment().keySet().retainAll(Set.of("PATH"));
    shell.environment().put("HOME", top.toString());
    for (String who : List.of("AUTHOR", "COMMITTER")) {
      shell.environment().put("GIT_" + who + "_NAME", "Test");
      shell.environment().put("GIT_" + who + "_EMAIL", "test@example.invalid");
    }
    Process process = shell.directory(top.toFile()).redirectErrorStream(true).start();
    String output = OsText.decode(process.getInputStream().readAllBytes());
    assertThat(process.waitFor()).as(output).isZero();
    return Repository.enclosing(top.resolve("absent/below"));
  }

  @Test
  void readsLooseAndPackedRefs() throws Exception {
    Repository repository = repository("-b master", "git pack-refs --all; git checkout -qb a/b");
    assertThat(repository.currentBranch()).isEqualTo("a/b");

    assertThat(repository.refsUnder("refs/heads/"))
        .containsOnlyKeys("refs/heads/master", "refs/heads/a/b")
        .containsValue(repository.idOf("HEAD"));
  }

  @Test
  void theRemoteNamesTheDefaultBranchAlsoInALinkedWorktree() throws Exception {
    repository(
        "-b main",
        "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev\n"
            + "git worktree add -q --detach linked");
    Repository linked = Repository.enclosing(top.resolve("linked"));
    assertThat(linked.currentBranch()).isNull();
    assertThat(linked.defaultBranchOf("origin")).isEqualTo("dev");
    assertThat(linked.canRestore(top.resolve("linked/f"))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "--object-format=sha256"})
  void restoresOnlyWhatTheIndexHolds(String options) throws Exception {
    Repository repository =
        repository(
            options,
            "echo a > dirty; ln -s f link; git add .; echo b > dirty; touch -t 202001010000 f\n"
                + "echo one > untracked; echo a > planned; git add -N planned");
    assertThat(Stream.of("f", "link", "dirty", "untracked", "planned", "absent"))
        .filteredOn(name -> repository.canRestore(top.resolve(name)))
        .containsExactly("f", "link");
  }

  @Test
  void neitherACommentNorAnOldTimeDeceivesIt() throws Exception {
    Repository repository =
        repository(
            "",
            """
            echo '# objectFormat = sha256' >> .git/config
            echo one > g; touch -t 202001010000 g; git add g; sleep 0.05; echo two > g
            touch -t 202001010000 f g
            """);
    assertThat(repository.canRestore(top.resolve("f"))).isTrue();
    assertThat(repository.canRestore(top.resolve("g"))).isFalse();
  }

  @Test
  void tellsAMissingRefFromOneThatCannotBeRead() throws Exception {
    Repository repository =
        repository(
            "-b main", "git -c core.preferSymlinkRefs=true symbolic-ref HEAD refs/heads/main");
    assertThat(repository.currentBranch()).isEqualTo("main");
    assertThat(Stream.of("absent", "main/below", "../../config", "x".repeat(300)))
        .noneMatch(name -> repository.hasRef("refs/heads/" + name));
    Files.writeString(top.resolve(".git/packed-refs"), "damaged\n");
    assertThatThrownBy(() -> repository.hasRef("refs/heads/absent"))
        .isInstanceOf(UnreadableRepositoryException.class);
  }

  @Test
  void runsNothingThatTheRepositoryNamesAndWritesNothing() throws Exception {
    Repository repository =
        repository(
            "",
            """
            printf '#!/bin/sh\\ntouch "%s/ran"; exit 1\\n' "$PWD" > spy; chmod +x spy
            for key in core.fsmonitor filter.spy.clean core.pager; do git config $key "$PWD/spy"; done
            echo '* filter=spy' > .gitattributes; touch -t 202001010000 f
            git status > /dev/null 2>&1; rm ran; touch -t 202101010000 f
            """);
    byte[] index = Files.readAllBytes(top.resolve(".git/index"));
    Path file = top.resolve("f");
    assertThat(repository.canRestore(file)).isTrue();
    assertThat(repository.hasCommitted(file, repository.blobId(file))).isTrue();
    assertThat(repository.holds(file, repository.blobId(top.resolve("spy")))).isFalse();
    assertThat(top.resolve("ran")).doesNotExist();
    assertThat(top.resolve(".git/index")).hasBinaryContent(index);
  }
}
