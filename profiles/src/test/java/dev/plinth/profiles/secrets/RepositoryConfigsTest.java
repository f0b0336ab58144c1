package dev.plinth.profiles.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepositoryConfigsTest {
  private static final String SECRET = "[remote \"a\"]\nurl = https://me:fixture@example.com/a\n";

  @TempDir Path home;

  @Test
  void aNearbyConfigCountsAsSoonAsItIsSaved() throws IOException {
    Path workspace = Files.createDirectories(home.resolve("src/app"));
    Path sibling = repository("src/other/.git", "[core]\n");
    RepositoryConfigs configs = RepositoryConfigs.around(home, workspace);
    assertThat(configs.find().withSecrets()).isEmpty();

    Files.writeString(sibling, SECRET);
    repository("src/app/fixtures/sample.git", SECRET);
    Path submodule = repository("src/app/.git/modules/libs/a", SECRET);
    repository("src/app/.git", "[core]\n");
    Path bare = repository("src/mirror.git", SECRET);
    assertThat(configs.find().withSecrets()).containsExactlyInAnyOrder(sibling, submodule, bare);
  }

  @Test
  void aCloneAmongManyFoldersCountsAtOnce() throws IOException {
    for (int folder = 0; folder < 100; folder++) {
      Files.createDirectories(home.resolve("src/app/" + folder));
      Files.createDirectories(home.resolve("src/" + folder));
    }
    RepositoryConfigs configs = RepositoryConfigs.around(home, home.resolve("src/app"));
    assertThat(configs.find().withSecrets()).isEmpty();
    Path nested = repository("src/app/z/.git", SECRET);
    Path sibling = repository("src/z/.git", SECRET);
    assertThat(configs.find().withSecrets()).containsExactlyInAnyOrder(nested, sibling);
  }

  @Test
  void theBackgroundSearchCoversALargeTree() throws IOException, InterruptedException {
    for (int folder = 0; folder < 600; folder++) {
      Files.createDirectories(home.resolve("src/app/" + folder));
    }
    Set<Path> expected =
        Set.of(
            repository("src/app/599/a/b/c/d/e/.git", SECRET), repository("work/a/b/.git", SECRET));
    RepositoryConfigs configs = RepositoryConfigs.around(home, home.resolve("src/app"));
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    while (!configs.find().withSecrets().equals(expected) && Instant.now().isBefore(deadline)) {
      Thread.sleep(20);
    }
    assertThat(configs.find().withSecrets()).isEqualTo(expected);
  }

  private Path repository(String name, String config) throws IOException {
    Path folder = Files.createDirectories(home.resolve(name));
    Files.writeString(folder.resolve("HEAD"), "ref: refs/heads/main\n");
    return Files.writeString(folder.resolve("config"), config);
  }
}
