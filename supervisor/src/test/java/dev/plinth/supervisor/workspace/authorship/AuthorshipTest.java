package dev.plinth.supervisor.workspace.authorship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "no backend there sees changes")
class AuthorshipTest {
  @TempDir Path home;

  @Test
  void marksOfVersionOneAreReadEvenIfAnotherSupervisorWritesThemLater() throws IOException {
    Nest nest = new Nest(home);
    String project = "/tmp/plinth-v1/project";
    assertThat(Authorship.of(nest, home).at(project + "/made").made()).isFalse();
    Path directory = Files.createDirectories(WorkspaceData.directory(nest, home));
    try (InputStream stored = getClass().getResourceAsStream("marks-1")) {
      Files.copy(stored, directory.resolve("marks-1"));
    }
    Authorship marks = Authorship.of(nest, home);
    assertThat(marks.at(project + "/made").made()).isTrue();
    assertThat(marks.at(project + "/notes").made()).isFalse();
    assertThat(marks.originOf(project + "/to")).isEqualTo(project + "/from");
  }

  @Test
  void aTreeOfManyFilesIsRememberedWhole() {
    DataLossCheck assessor = new DataLossCheck(new Nest(home), home);
    MarkUpdater author = new MarkUpdater(assessor);
    String tree = OsText.of(home) + "/t/";
    for (int i = 0; i < 200_000; i++) {
      author.created(tree + i);
      author.settle(tree + i, new FileStat(0100644, 1, i + 1, 1, 0, 0, 0));
    }
    author.finish();
    MarkUpdater.saveAll();
    for (int i = 0; i < 200_000; i += 100) {
      assertThat(assessor.marks().at(tree + i).made()).isTrue();
    }
    assertThat(assessor.hasForgotten()).isFalse();
  }
}
