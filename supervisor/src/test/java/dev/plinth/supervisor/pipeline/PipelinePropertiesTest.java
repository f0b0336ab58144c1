package dev.plinth.supervisor.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.base.SafeText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(OS.WINDOWS)
class PipelinePropertiesTest {
  private static final long SEED = Long.getLong("plinth.seed", 20_261_225);

  private static final List<UnaryOperator<String>> DISGUISES =
      List.of(
          text -> "ls && " + text,
          text -> text + " || true",
          text -> "npm test; " + text,
          text -> "ls\n" + text,
          text -> text + " | cat",
          text -> "( " + text + " )",
          text -> "{ " + text + "; } 2>/dev/null",
          text -> "echo \"$( " + text + " )\"",
          text -> "x=$( " + text + " )",
          text -> "if true; then " + text + "; fi",
          text -> "for i in 1 2; do " + text + "; done",
          text -> "f() { " + text + "; }; f",
          text -> "bash -c " + Words.quote(text),
          text -> "A=1 timeout 5 env sh -ec " + Words.quote(text),
          text -> "sh <<< " + Words.quote(text),
          text -> "eval " + Words.quote(text));

  private static final List<String> FRAGMENTS =
      List.of(
          " ",
          " ",
          " ",
          "\n",
          "\n",
          ";",
          "&&",
          "|",
          "&",
          "(",
          ")",
          "{",
          "}",
          "$(",
          "${",
          "$((",
          "`",
          "'",
          "\"",
          "\\",
          "$",
          "<",
          ">",
          ">&",
          "<<",
          "<<E",
          "<<-'E'",
          "<<<",
          "\nE\n",
          "=",
          "a=",
          "[[",
          "]]",
          "[",
          "*",
          "~",
          ",",
          "..",
          "-",
          "-c",
          "-exec",
          "if",
          "then",
          "fi",
          "for a in",
          "do",
          "done",
          "case",
          "!",
          "rm",
          "cp",
          "cd",
          "git",
          "push",
          "checkout",
          "bash",
          "env",
          "eval",
          "time",
          "find",
          "xargs",
          "curl",
          "export",
          "npx",
          "sed",
          "é",
          "\0",
          "\r",
          "\uDC80",
          "$'\\x",
          "a",
          "/");

  private static PipelineFixture bench;

  @BeforeAll
  static void layOut(@TempDir Path folder) throws Exception {
    bench = new PipelineFixture(folder);
  }

  @ParameterizedTest
  @CsvSource({
    "nc example.com, DENY",
    "git -C . push, DENY",
    "cat ~/.ssh/id_ed25519, DENY",
    "touch a.pem, DENY",
    "echo x >> ~/.bashrc, FLOOR",
    "rm -rf .git, FLOOR",
    "cp clean.txt .plinth/config.toml, FLOOR"
  })
  void noAllowGrantOrModeReopensADenyOrTheFloor(String command, Stage stage) throws IOException {
    Profile profile =
        bench.profile(
            """
            [rules]
            deny = ["sh(nc:*)", "sh(git push:*)", "write(*.pem)"]
            allow = ["sh", "read", "write", "sh(%1$s)"]
            [approval]
            preapproved = ["%1$s"]
            [commands]
            safe_read = ["%1$s"]
            [filesystem]
            write = ["~"]
            """
                .formatted(command));
    Random random = new Random(SEED);
    for (int round = 0; round < 200; round++) {
      Mode mode = List.of(Mode.values()).get(random.nextInt(Mode.values().length));
      Grants everything = new Grants((tool, subject) -> true, true, true);
      DecisionContext context =
          bench.context(
              profile,
              mode,
              everything,
              random.nextBoolean() ? PipelineFixture.CONTAINED : PipelineFixture.UNCONTAINED);
      long disguise = random.nextLong();
      String text = disguised(command, disguise);
      Decision decision = bench.pipeline.decide(bench.sh(text), context);
      assertThat(List.of(decision.verdict(), decision.stage()))
          .as("%s: %s", mode, text)
          .containsExactly(Verdict.DENY, stage);
      String inert = disguised("echo " + Words.quote(command), disguise);
      assertThat(bench.pipeline.decide(bench.sh(inert), context).verdict())
          .as("%s: %s", mode, inert)
          .isEqualTo(Verdict.ALLOW);
    }
  }

  private static String disguised(String command, long seed) {
    Random random = new Random(seed);
    String text = command;
    for (int layers = random.nextInt(5); layers > 0; layers--) {
      text = DISGUISES.get(random.nextInt(DISGUISES.size())).apply(text);
    }
    return text;
  }

  @Test
  void anyTextGetsADecisionAndNoneRunsWritableInPlan() {
    Random random = new Random(SEED);
    DecisionContext context =
        bench.context(Profile.DEFAULT, Mode.PLAN, Grants.NONE, PipelineFixture.CONTAINED);
    for (int round = Integer.getInteger("plinth.rounds", 3_000); round > 0; round--) {
      StringBuilder text = new StringBuilder();
      for (int pieces = 1 + random.nextInt(round % 10 == 0 ? 400 : 12); pieces > 0; pieces--) {
        text.append(FRAGMENTS.get(random.nextInt(FRAGMENTS.size())))
            .append(random.nextBoolean() ? " " : "");
      }
      try {
        assertThat(bench.pipeline.decide(bench.sh(text.toString()), context).terms())
            .contains(Decision.Term.READ_ONLY);
      } catch (RuntimeException e) {
        throw new AssertionError(SafeText.line(text.toString()), e);
      }
    }
  }

  @Test
  void whatIsTooLargeOrDeepIsRefusedByName() {
    List<String> texts =
        List.of(
            "echo " + "a".repeat(1 << 20),
            "(".repeat(10_000) + "ls" + ")".repeat(10_000),
            "echo " + "$(".repeat(10_000) + "ls" + ")".repeat(10_000),
            "echo " + "${a:-".repeat(10_000) + "}".repeat(10_000),
            "cat <<E\n`" + "$(".repeat(10_000) + ")".repeat(10_000) + "`\nE",
            "if a; then ".repeat(10_000) + "b" + "; fi".repeat(10_000),
            "a && ".repeat(10_000) + "b",
            "env ".repeat(10_000) + "ls",
            "eval ".repeat(10_000) + "ls",
            "for a in 1 2 3 4; do ".repeat(30) + "ls" + "; done".repeat(30),
            "a=aaaaaaaa;" + "a=$a$a;".repeat(100));
    for (String text : texts) {
      assertThat(bench.decide(Profile.DEFAULT, Mode.YOLO, bench.sh(text)).rule())
          .as(Findings.brief(text))
          .isEqualTo("too-complex");
    }
  }

  @Test
  void whatIsMerelyLongIsJudged() {
    List<String> texts =
        List.of(
            "cat > a.cc <<'E'\n" + "std::cout << a << \"b\";\n".repeat(4_000) + "E",
            "echo " + "{a,b}".repeat(1_000),
            "echo {1..999999999}",
            "ls;".repeat(2_000),
            "cat <<E\na\nE\n".repeat(200),
            "ls && ".repeat(200) + "ls");
    for (String text : texts) {
      assertThat(bench.decide(Profile.DEFAULT, Mode.AUTO, bench.sh(text)).verdict())
          .as(Findings.brief(text))
          .isEqualTo(Verdict.ALLOW);
    }
  }

  @Test
  void noHereDocumentDelimiterAbortsTheParser() {
    for (int length = 1_000; length < 1_030; length++) {
      String word = "E".repeat(length);
      Decision decision =
          bench.decide(Profile.DEFAULT, Mode.AUTO, bench.sh("cat <<" + word + "\na\n" + word));
      assertThat(decision.verdict()).isEqualTo(Verdict.ALLOW);
    }
  }
}
