package dev.plinth.supervisor.approval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionGrantsTest {
  private static final Path HERE = Path.of("here");
  private final Path saved;
  private final GrantFile file;
  private final SessionGrants sessionGrants;

  SessionGrantsTest(@TempDir Path home) {
    saved = home.resolve(".plinth/state/grants.json");
    file = new GrantFile(new Nest(home));
    sessionGrants = new SessionGrants(file, HERE);
  }

  @Test
  void aSessionAnswerIsExactInMemoryAndNotShared() {
    sessionGrants.remember(about("make"), Answer.SESSION);
    assertThat(sessionGrants.recall(about("make"))).isEqualTo(Answer.SESSION);
    assertThat(sessionGrants.recall(about("make install"))).isNull();
    assertThat(new SessionGrants(file, HERE).recall(about("make"))).isNull();
    assertThat(saved).doesNotExist();
  }

  @Test
  void anAlwaysAnswerHoldsInItsWorkspaceUntilRevoked() {
    sessionGrants.remember(about("ls *"), Answer.ALWAYS);
    assertThat(new SessionGrants(file, HERE).recall(about("ls *"))).isEqualTo(Answer.ALWAYS);
    assertThat(sessionGrants.recall(about("ls x"))).isNull();
    assertThat(new SessionGrants(file, Path.of("there")).recall(about("ls *"))).isNull();
    file.revoke(file.entries());
    assertThat(sessionGrants.recall(about("ls *"))).isNull();
  }

  @Test
  void noApprovalSettlesAQuestionThatIsAlwaysAsked() {
    List.of(Answer.SESSION, Answer.ALWAYS, Answer.SESSION_SHELL)
        .forEach(answer -> sessionGrants.remember(about("npm publish"), answer));
    assertThat(sessionGrants.recall(Question.of("sh", "npm publish", "why", "publish"))).isNull();
  }

  @Test
  void aNoForTheSessionBeatsEveryApproval() {
    sessionGrants.remember(about("make"), Answer.NO_FOR_SESSION);
    sessionGrants.remember(about("make"), Answer.ALWAYS);
    sessionGrants.remember(about("ls"), Answer.SESSION_SHELL);
    assertThat(sessionGrants.recall(about("make"))).isEqualTo(Answer.NO_FOR_SESSION);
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
    assertThat(sessionGrants.granted(trouble::add)).isEmpty();
    assertThat(trouble).singleElement().asString().contains("grants.json", cause);
    assertThatThrownBy(() -> sessionGrants.remember(about("make"), Answer.ALWAYS))
        .hasMessageContaining(cause);
    assertThat(saved).hasContent(content);
  }

  @Test
  void aFileSavedWithABomAndCrlfReadsTheSame() throws IOException {
    sessionGrants.remember(about("make"), Answer.ALWAYS);
    Files.writeString(saved, "\uFEFF" + Files.readString(saved).replace("\n", "\r\n"));
    assertThat(sessionGrants.recall(about("make"))).isEqualTo(Answer.ALWAYS);
  }

  private static Question about(String command) {
    return Question.of("sh", command, "why", "other")
        .remembered(Question.Memory.CHOSEN, List.of(new Grant("sh", command)));
  }
}
