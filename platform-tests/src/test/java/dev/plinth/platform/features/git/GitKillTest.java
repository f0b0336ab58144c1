package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A commit that is killed leaves a sound repository, and nothing in the way of the next one. */
class GitKillTest {
  @RegisterExtension static final Home HOME = new Home();

  @ParameterizedTest
  @ValueSource(strings = {"git", "client", "supervisor"})
  @NeedsBroker
  void theNextCommitWorksAfterASigkillOf(String victim) throws Exception {
    Folder project = HOME.newProject();
    String seconds = HostProcesses.uniqueSeconds();
    // The hook runs while git holds the lock of the index.
    project.write(
        ".git/hooks/pre-commit", "#!/bin/sh\necho > waiting; exec sleep " + seconds + "\n");
    project.bare("chmod +x .git/hooks/pre-commit; git switch -qc work; echo two >> tracked.txt");
    String message = UUID.randomUUID().toString();
    Process client =
        project
            .builder(
                List.of(
                    Folder.PLINTH,
                    "run",
                    "--mode",
                    "full-auto",
                    "--",
                    "git",
                    "commit",
                    "-am",
                    message))
            .start();
    Folder.eventually("the hook runs", () -> project.has("waiting"));
    assertThat(project.has(".git/index.lock")).isTrue();

    List<ProcessHandle> victims =
        switch (victim) {
          case "git" -> HostProcesses.withText("--message=" + message);
          case "client" -> List.of(client.toHandle());
          default -> HostProcesses.supervisors(HOME.path());
        };
    assertThat(victims).hasSize(1);
    victims.get(0).destroyForcibly();
    client.waitFor();
    Folder.eventually(
        "all of it is gone",
        () ->
            HostProcesses.withText(message).isEmpty() && HostProcesses.withText(seconds).isEmpty());

    project.bare("git fsck --strict");
    assertThat(project.contained("git commit -qnam after")).isEqualTo(new Result(0, "", ""));
    assertThat(project.bare("git log --format=%s; git status -s tracked.txt"))
        .isEqualTo("after\nfirst\n");
  }

  @Test
  void someoneElsesLockIsLeftAlone() {
    Folder project = HOME.newProject();
    project.write(".git/index.lock", "");
    Result result = project.contained("git add -A");
    assertThat(result.status()).isEqualTo(128);
    assertThat(result.err()).contains("index.lock': File exists");
    assertThat(project.has(".git/index.lock")).isTrue();
  }
}
