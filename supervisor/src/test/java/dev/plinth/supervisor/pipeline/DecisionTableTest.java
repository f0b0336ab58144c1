package dev.plinth.supervisor.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.rules.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class DecisionTableTest {
  private static final String PROFILE =
      """
      [rules]
      deny = ["sh(nc:*)", "sh(git push:*)", "sh(tool wipe -rf:*)", "write(**/*.pem)",
              "read(private/**)", "fetch(denied.example.com)"]
      ask = ["sh(make release:*)"]
      allow = ["sh(npm test:*)", "sh(git push:*)", "sh(nc:*)"]
      [network]
      allow = ["listed.example.com"]
      """;

  @Test
  void everyCommandGetsTheDecisionOfItsHeading(@TempDir Path folder) throws Exception {
    PipelineFixture bench = new PipelineFixture(folder);
    Profile profile = bench.profile(PROFILE);
    List<String> wrong = new ArrayList<>();
    List<String> heading = List.of();
    int judged = 0;
    for (String entry : table().split("\n(?!  )", -1)) {
      if (entry.matches("\\[[a-z][a-z -]*]")) {
        heading = Words.split(entry.substring(1, entry.length() - 1));
      } else if (!entry.isEmpty() && !entry.startsWith("#")) {
        Decision got =
            bench.decide(
                profile, Mode.parse(heading.get(0)), bench.sh(entry.replace("\n  ", "\n")));
        List<String> found =
            List.of(
                heading.get(0), got.verdict().label(), got.stage().label(), got.effect().label());
        if (!found.subList(0, heading.size()).equals(heading)) {
          wrong.add("\n" + entry + "  => " + found + " " + got.reason());
        }
        judged++;
      }
    }
    assertThat(wrong).withFailMessage(() -> String.join("", wrong)).isEmpty();
    assertThat(judged).isGreaterThan(300);
  }

  private static String table() throws IOException {
    try (InputStream in = DecisionTableTest.class.getResourceAsStream("commands.txt")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
