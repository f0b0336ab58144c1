package dev.plinth.supervisor.approval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.supervisor.host.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsentsTest {
  private static final Path HERE = Path.of("here");
  private final Path saved;
  private final GrantFile file;
  private final Consents consents;

  ConsentsTest(@TempDir Path home) {
    saved = home.resolve(".plinth/state/grants.json");
    file = new GrantFile(new Nest(home));
    consents = new Consents(file, HERE);
  }

  @Test
  void aSessionAnswerIsExactInMemoryAndNotShared() {
    consents.remember(about("make"), Answer.SESSION);
    assertThat(consents.recall(about("make"))).isEqualTo(Answer.SESSION);
    assertThat(consents.recall(about("make install"))).isNull();
    assertThat(new Consents(file, HERE).recall(about("make"))).isNull();
    assertThat(saved).doesNotExist();
  }

  @Test
  void anAlwaysAnswerHoldsInItsWorkspaceUntilRevoked() {
    consents.remember(about("ls *"), Answer.ALWAYS);
    assertThat(new Consents(file, HERE).recall(about("ls *"))).isEqualTo(Answer.ALWAYS);
    assertThat(consents.recall(about("ls x"))).isNull();
    assertThat(new Consents(file, Path.of("there")).recall(about("ls *"))).isNull();
    file.revoke(file.entries());
    assertThat(consents.recall(about("ls *"))).isNull();
  }

  @Test
  void noYesSettlesAQuestionThatIsAlwaysAsked() {
    List.of(Answer.SESSION, Answer.ALWAYS, Answer.SESSION_SHELL)
        .forEach(answer -> consents.remember(about("npm publish"), answer));
    assertThat(consents.recall(Question.of("sh", "npm publish", "why", "publish"))).isNull();
  }

  @Test
  void aNoForTheSessionBeatsEveryYes() {
    consents.remember(about("make"), Answer.NO_FOR_SESSION);
    consents.remember(about("make"), Answer.ALWAYS);
    consents.remember(about("ls"), Answer.SESSION_SHELL);
    assertThat(consents.recall(about("make"))).isEqualTo(Answer.NO_FOR_SESSION);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"version\":1,\"grants\":[|damaged",
        "''|damaged",
        "{\"version\":1,\"grants\":[{\"id\":\"a\"}]}|incomplete",
        "{\"version\":2,\"grants\":[]}|newer Plinth"
      })
  void anUnusableFileIsNamedAndKept(String content, String cause) throws IOException {
    Files.createDirectories(saved.getParent());
    Files.writeString(saved, content);
    List<String> trouble = new ArrayList<>();
    assertThat(consents.granted(trouble::add)).isEmpty();
    assertThat(trouble).singleElement().asString().contains("grants.json", cause);
    assertThatThrownBy(() -> consents.remember(about("make"), Answer.ALWAYS))
        .hasMessageContaining(cause);
    assertThat(saved).hasContent(content);
  }

  @Test
  void aFileSavedWithABomAndCrlfReadsTheSame() throws IOException {
    consents.remember(about("make"), Answer.ALWAYS);
    Files.writeString(saved, "\uFEFF" + Files.readString(saved).replace("\n", "\r\n"));
    assertThat(consents.recall(about("make"))).isEqualTo(Answer.ALWAYS);
  }

  private static Question about(String command) {
    return Question.of("sh", command, "why", "other")
        .remembered(Question.Memory.CHOSEN, List.of(new Grant("sh", command)));
  }
}
