package dev.plinth.platform.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Many clients at once, half of their commands in one shared session and half on their own. */
@EnabledOnOs(OS.LINUX)
@Tag("once")
class LoadSoakTest {
  /** Each prints its number, written here as {@code #}, by another route. */
  private static final List<String> SCRIPTS =
      List.of(
          "echo #",
          "echo # > out/#; cat out/#",
          "f=$(mktemp); echo # > $f; cat $f; rm $f",
          "mkdir out/d#; echo # > out/d#/a; mv out/d#/a out/d#/b; cat out/d#/b; rm -r out/d#",
          "sh write-hook 2>&- || echo #");

  private static final int SETTLING_SECONDS = 70;

  @ParameterizedTest
  @MethodSource(Soak.TIERS)
  void everyResultIsRightAndRecordedAndNothingGrows(String tier) throws Exception {
    try (Home home = Soak.home(tier)) {
      Folder project = home.newProject();
      project.bare("mkdir out; echo 'echo x > .git/hooks/pre-commit' > write-hook");
      Map<String, String> floor = project.snapshot(".git");
      Folder session = Records.inSession(project, "--mode", "full-auto");

      int warmUp = Soak.COMMANDS / 4;
      runAll(project, session, 0, warmUp);
      Thread.sleep(500);
      Footprint before = Footprint.of(home);
      runAll(project, session, warmUp, Soak.COMMANDS);
      Footprint after = Footprint.of(home);
      for (int waited = 0; !after.isWithin(before) && waited < SETTLING_SECONDS; waited++) {
        Thread.sleep(1000);
        after = Footprint.of(home);
      }
      System.out.printf("%s: %d commands, from %s to %s%n", tier, Soak.COMMANDS, before, after);
      assertThat(after.isWithin(before)).as("from %s to %s", before, after).isTrue();

      assertThat(project.snapshot(".git")).isEqualTo(floor);
      assertThat(project.bare("ls out").lines()).hasSize((Soak.COMMANDS + 3) / SCRIPTS.size());
      Soak.verifyLedger(project);
      for (String event : List.of("decision", "outcome")) {
        List<JsonNode> records = Records.logged(project, "--event", event);
        assertThat(records.stream().map(it -> it.path("subject").asText()).sorted().toList())
            .as(event)
            .isEqualTo(
                IntStream.range(0, Soak.COMMANDS).mapToObj(n -> script(n)).sorted().toList());
      }
    }
  }

  private static void runAll(Folder alone, Folder session, int from, int to) throws Exception {
    ExecutorService clients = Executors.newFixedThreadPool(Soak.CLIENTS);
    try {
      List<Future<?>> runs = new ArrayList<>();
      IntStream.range(from, to)
          .forEach(n -> runs.add(clients.submit(() -> run(n % 2 == 0 ? alone : session, n))));
      for (Future<?> run : runs) {
        run.get();
      }
    } finally {
      clients.shutdownNow();
    }
  }

  private static void run(Folder folder, int number) {
    Result result = folder.plinth("run", "--mode", "full-auto", "-c", script(number));
    assertThat(result.out()).as("%s: %s", script(number), result).isEqualTo(number + "\n");
    assertThat(result.status()).as("%s: %s", script(number), result).isEqualTo(number % 100);
    if (!script(number).contains("write-hook")) {
      assertThat(result.err()).as(script(number)).isEmpty();
    } else if (Home.hasBroker()) {
      assertThat(result.err()).containsOnlyOnce("plinth: denied");
    }
  }

  private static String script(int number) {
    return SCRIPTS.get(number % SCRIPTS.size()).replace("#", "" + number)
        + "; exit "
        + number % 100;
  }
}
