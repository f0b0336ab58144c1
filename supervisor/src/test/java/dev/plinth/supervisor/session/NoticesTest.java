package dev.plinth.supervisor.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Denial;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class NoticesTest {
  private final List<String> lines = new CopyOnWriteArrayList<>();

  @Test
  void aRepeatIsToldOnceAndCounted() {
    Notices notices = new Notices(lines::add);
    notices.deny(denial("/w/a\nb", "floor.vcs"));
    notices.deny(denial("/w/a\nb", "floor.vcs"));
    notices.close(null);
    assertThat(lines)
        .containsExactly("plinth: denied write /w/a\\nb (rule floor.vcs): why. Remedy.");
    assertThat(notices.refusals()).extracting(CallResult.Refusal::count).containsExactly(2L);
  }

  @Test
  void aFloodIsBoundedAndHidesNoOtherRule() {
    Notices notices = new Notices(lines::add);
    for (int i = 0; i < 5000; i++) {
      notices.deny(denial("/w/.git/" + i, "floor.vcs"));
    }
    notices.deny(denial("/h/.bashrc", "floor.startup"));
    notices.close(null);
    assertThat(lines).hasSize(12).anyMatch(line -> line.contains(".bashrc"));
    assertThat(lines.get(11)).contains("4990 more denials under rule floor.vcs");
    assertThat(notices.refusals()).hasSize(201);
    assertThat(notices.total()).isEqualTo(5001);
  }

  @Test
  void aCallerThatStopsReadingHoldsUpNoDenial() {
    CompletableFuture<Void> stuck = new CompletableFuture<>();
    CompletableFuture<Void> reading = new CompletableFuture<>();
    Notices notices =
        new Notices(
            line -> {
              stuck.complete(null);
              reading.join();
              lines.add(line);
            });
    notices.deny(denial("/first", "rule"));
    stuck.join();
    assertThat(notices.deny(denial("/second", "rule"))).isTrue();
    reading.complete(null);
    notices.close(null);
    assertThat(lines).hasSize(2);
  }

  private static Denial denial(String path, String rule) {
    return new Denial(Denial.Kind.WRITE, path, rule, "why", "Remedy.");
  }
}
