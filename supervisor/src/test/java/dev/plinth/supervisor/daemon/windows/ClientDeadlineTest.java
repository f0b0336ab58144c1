package dev.plinth.supervisor.daemon.windows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientDeadlineTest {
  @ParameterizedTest
  @CsvSource({
    "hook codex, 60 2",
    "run --timeout 1m30s -- make, 90 124",
    "run --timeout=2s -c make, 2 124",
    "run -- curl --timeout 5, none",
    "run --timeout soon -- make, none",
    "serve, none"
  })
  void onlyHooksAndTimedRunsHaveOne(String arguments, String expected) {
    assertThat(
            ClientDeadline.of(List.of(arguments.split(" ")))
                .map(deadline -> deadline.after().toSeconds() + " " + deadline.status())
                .orElse("none"))
        .isEqualTo(expected);
  }
}
