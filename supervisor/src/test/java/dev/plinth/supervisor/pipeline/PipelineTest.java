package dev.plinth.supervisor.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.pipeline.Decision.Term;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class PipelineTest {
  private static PipelineFixture bench;

  @BeforeAll
  static void layOut(@TempDir Path folder) throws Exception {
    bench = new PipelineFixture(folder);
  }

  @ParameterizedTest
  @CsvSource({
    "read,  tracked.txt,          allow allow allow allow allow allow allow",
    "write, new.txt,              deny  ask   allow allow allow allow allow",
    "write, AGENTS.md,            deny  ask   ask   ask   ask   ask   ask",
    "write, startup-link,         deny  deny  deny  deny  deny  deny  deny",
    "read,  key-link,             deny  deny  deny  deny  deny  deny  deny",
    "sh,    ls,                   allow ask   ask   allow allow allow allow",
    "sh,    make,                 allow ask   ask   allow allow allow allow",
    "sh,    ./other,              allow ask   ask   allow ask   allow allow",
    "sh,    touch a,              deny  ask   ask   allow allow allow allow",
    "sh,    git push origin work, deny  ask   ask   ask   allow allow allow",
    "sh,    git push,             deny  ask   ask   ask   ask   ask   allow",
    "sh,    git push o HEAD:main, deny  ask   ask   ask   ask   ask   allow",
    "sh,    git switch -c w && git push -u o HEAD, deny ask ask ask allow allow allow",
    "sh,    git push -f o work,   deny  deny  deny  deny  deny  deny  deny",
    "sh,    npm publish,          deny  ask   ask   ask   ask   ask   allow",
    "fetch, https://example.com/, deny  ask   ask   ask   ask   ask   ask",
    "fetch, file:///etc/passwd,   deny  deny  deny  deny  deny  deny  deny"
  })
  void eachModeFollowsTheTable(String tool, String subject, String verdicts) {
    Call call = new Call(Tool.parse(tool), subject, List.of(), bench.workspace, Map.of());
    assertThat(
            Stream.of(Mode.values())
                .map(mode -> bench.decide(Profile.DEFAULT, mode, call).verdict().label()))
        .containsExactlyElementsOf(Words.split(verdicts));
  }

  @Test
  void whatRunsOnlyAsASafeReadGetsNothingWritable() throws IOException {
    Profile unasked = bench.profile("[approval]\nsafe_reads_unasked = true");
    assertThat(bench.decide(unasked, Mode.ASK, bench.sh("ls | wc")).terms())
        .containsExactly(Term.READ_ONLY);
    assertThat(bench.decide(unasked, Mode.ASK, bench.sh("ls; make")).verdict())
        .isEqualTo(Verdict.ASK);
    assertThat(bench.decide(Profile.DEFAULT, Mode.AUTO, bench.sh("ls")).terms())
        .containsExactly(Term.READ_ONLY);
    assertThat(bench.decide(Profile.DEFAULT, Mode.AUTO, bench.sh("ls; make")).terms()).isEmpty();
    assertThat(bench.decide(Profile.DEFAULT, Mode.FULL_AUTO, bench.sh("ls")).terms()).isEmpty();
    assertThat(bench.decide(Profile.DEFAULT, Mode.PLAN, bench.sh("make")).terms())
        .containsExactly(Term.READ_ONLY);
  }

  @Test
  void rememberingOffersTheUnapprovedStageAndTheRepeatRuns() throws IOException {
    Profile profile = bench.profile("[rules]\nallow = ['sh(npm test:*)']");
    Decision first = bench.decide(profile, Mode.ASK, bench.sh("npm test | ./report --short"));
    assertThat(first.isGrantable()).isTrue();
    assertThat(first.needs())
        .extracting(PendingApproval::subject)
        .containsExactly("./report --short");

    DecisionContext later =
        bench.context(profile, Mode.ASK, granting(first), PipelineFixture.CONTAINED);
    assertThat(verdict("npm test | ./report --short", later)).isEqualTo(Verdict.ALLOW);
    assertThat(verdict("bash -c 'timeout 5 ./report \"--short\"'", later)).isEqualTo(Verdict.ALLOW);
    assertThat(verdict("./report --short --more", later)).isEqualTo(Verdict.ASK);
    assertThat(verdict("cd src && ./report --short", later)).isEqualTo(Verdict.ASK);
    assertThat(verdict("LD_PRELOAD=x ./report --short", later)).isEqualTo(Verdict.ASK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"python3 - <<E\n%s\nE", "echo %s | node", "x=$(cat %s); ./tool \"$x\""})
  void aGrantNeverCoversOtherCode(String form) {
    Decision first = bench.decide(Profile.DEFAULT, Mode.AUTO, bench.sh(form.formatted("one")));
    DecisionContext later =
        bench.context(Profile.DEFAULT, Mode.AUTO, granting(first), PipelineFixture.CONTAINED);
    assertThat(verdict(form.formatted("one"), later)).isEqualTo(Verdict.ALLOW);
    assertThat(verdict(form.formatted("two"), later)).isEqualTo(Verdict.ASK);
  }

  @Test
  void oneCardCoversReachingOutAndChangingHistory() {
    assertThat(bench.decide(Profile.DEFAULT, Mode.ASKS_FIRST, bench.sh("git commit")).terms())
        .containsExactly(Term.WHOLE_SESSION);
    Grants card = new Grants((tool, subject) -> false, false, true);
    DecisionContext later =
        bench.context(Profile.DEFAULT, Mode.ASKS_FIRST, card, PipelineFixture.CONTAINED);
    assertThat(verdict("git commit; curl example.com", later)).isEqualTo(Verdict.ALLOW);
    assertThat(verdict("npm publish", later)).isEqualTo(Verdict.ASK);
  }

  @Test
  void anApprovalGivesTheAccessThatThePromptNamesAndYoloGivesNone() {
    Call publish = bench.sh("npm publish --registry https://example.com");
    TemporaryAccess temporaryAccess =
        bench.decide(Profile.DEFAULT, Mode.AUTO, publish).temporaryAccess();
    assertThat(temporaryAccess.hosts()).containsExactly("example.com:443");
    assertThat(temporaryAccess.paths()).contains(bench.home + "/.npmrc");
    assertThat(temporaryAccess.variables()).contains("NPM_TOKEN");
    assertThat(bench.decide(Profile.DEFAULT, Mode.YOLO, publish).temporaryAccess())
        .isEqualTo(TemporaryAccess.NOTHING);
    assertThat(bench.decide(Profile.DEFAULT, Mode.AUTO, bench.sh("sudo id")).terms())
        .containsExactly(Term.NEEDS_ROOT);
  }

  @Test
  void autoRunsADeclaredScriptUnlessItsTextAlwaysAsks() throws IOException {
    Files.writeString(
        Files.createDirectories(bench.workspace.resolve("web")).resolve("package.json"),
        """
        \uFEFF{"scripts": {"gen": "node gen.js && npm run gen", "wipe": "prisma migrate reset",
          "fresh": "npm run wipe", "predev": "npm publish", "dev": "vite"}}
        """);
    DecisionContext auto =
        bench.context(Profile.DEFAULT, Mode.AUTO, Grants.NONE, PipelineFixture.CONTAINED);

    assertThat(verdict("cd web && npm run gen && pnpm gen", auto)).isEqualTo(Verdict.ALLOW);
    for (String script : List.of("wipe", "fresh", "dev", "gen --prefix ..")) {
      assertThat(verdict("cd web && npm run " + script, auto)).as(script).isEqualTo(Verdict.ASK);
    }
  }

  @Test
  void aRuleForCommitsCoversAMessageInAHereDocument() throws IOException {
    Profile profile = bench.profile("rules.allow = ['sh(git commit:*)']");
    DecisionContext ask = bench.context(profile, Mode.ASK, Grants.NONE, PipelineFixture.CONTAINED);

    assertThat(verdict("git commit -m \"$(cat <<'EOF'\nFix it\n\nBecause.\nEOF\n)\"", ask))
        .isEqualTo(Verdict.ALLOW);
    assertThat(verdict("git commit -m \"$(cat <<EOF\n$(./x)\nEOF\n)\"", ask))
        .isEqualTo(Verdict.ASK);
    assertThat(verdict("git commit -m \"$(cat notes.txt)\"", ask)).isEqualTo(Verdict.ASK);
  }

  @Test
  void aPreapprovalIsForTheExactCommand() throws IOException {
    Profile profile = bench.profile("[approval]\npreapproved = ['npm publish --tag next']");
    DecisionContext context =
        bench.context(profile, Mode.AUTO, Grants.NONE, PipelineFixture.CONTAINED);
    Decision decision =
        bench.pipeline.decide(bench.sh("npm test && npm publish --tag next"), context);
    assertThat(decision.verdict()).isEqualTo(Verdict.ALLOW);
    assertThat(decision.terms()).contains(Term.PREAPPROVED);
    assertThat(decision.temporaryAccess().variables()).contains("NPM_TOKEN");
    assertThat(verdict("npm publish", context)).isEqualTo(Verdict.ASK);
    assertThat(verdict("npm publish --tag next; cargo publish", context)).isEqualTo(Verdict.ASK);
    assertThat(verdict("npm_config_registry=x npm publish --tag next", context))
        .isEqualTo(Verdict.ASK);
    assertThat(bench.decide(profile, Mode.PLAN, bench.sh("npm publish --tag next")).verdict())
        .isEqualTo(Verdict.DENY);
  }

  @Test
  void aProfileExtendsTheCatalogueButCannotSoftenIt() throws IOException {
    Profile profile =
        bench.profile(
            """
            [commands]
            safe_read = ["./ctl status", "npm publish"]
            routine = ["./ctl build !--ship"]
            always_ask = ["./ctl wipe"]
            """);
    assertThat(
            Stream.of(
                    "./ctl status -v",
                    "./ctl build",
                    "./ctl build --ship",
                    "bin/ctl -q wipe",
                    "npm publish")
                .map(text -> bench.decide(profile, Mode.AUTO, bench.sh(text)).effect()))
        .containsExactly(
            Effect.SAFE_READ, Effect.ROUTINE, Effect.UNKNOWN, Effect.FLAGGED, Effect.DEPLOY);
  }

  @Test
  void aDisabledToolIsRefusedEvenInYolo() throws IOException {
    Profile profile = bench.profile("[tools]\ndisabled = ['write']");
    assertThat(bench.decide(profile, Mode.YOLO, Call.write("a", bench.workspace)).rule())
        .isEqualTo("tools.disabled");
    assertThat(bench.decide(profile, Mode.YOLO, Call.read("a", bench.workspace)).verdict())
        .isEqualTo(Verdict.ALLOW);
  }

  @Test
  void theAdministratorCapsTheModeAndCanMakeACommandAlwaysAsk() {
    Setting always =
        new Setting(Key.ALWAYS_ASK_COMMANDS, "make", "", Setting.Layer.POLICY, "policy");
    Setting approved = new Setting(Key.PREAPPROVED, "make", "", Setting.Layer.USER, "config");
    Setting cap = new Setting(Key.MODE, Mode.AUTO, "", Setting.Layer.POLICY, "policy");
    Profile flagging = new Profile("p", List.of(approved, always), List.of(), List.of());
    assertThat(bench.decide(flagging, Mode.YOLO, bench.sh("make")).stage()).isEqualTo(Stage.ASK);
    Profile capped = new Profile("p", List.of(cap), List.of(), List.of());
    assertThat(bench.decide(capped, Mode.YOLO, bench.sh("./other")).verdict())
        .isEqualTo(Verdict.ASK);
  }

  @ParameterizedTest
  @CsvSource({
    "https://example.com/docs/a, allow",
    "https://EXAMPLE.com./docs/a?q=1, allow",
    "http://example.com/docs/a, ask",
    "https://example.com/docs/%2e%2e/other, ask",
    "https://example.com.example.org/docs/a, ask",
    "https://example.com@example.org/docs/a, ask",
    "https://example.com/docs/%70rivate/a%zz, deny",
    "https://example.com/docs//private/a, deny"
  })
  void fetchRulesMatchWhereAUrlLeads(String url, String verdict) throws IOException {
    Profile profile =
        bench.profile(
            "[rules]\nallow = ['fetch(https://example.com/docs/*)']\ndeny = ['fetch(example.com/docs/private:*)']");
    assertThat(bench.decide(profile, Mode.AUTO, Call.fetch(url, bench.workspace)).verdict().label())
        .isEqualTo(verdict);
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAN", "ASKS_FIRST", "AUTO", "FULL_AUTO", "YOLO"})
  void withoutContainmentOnlySafeReadsAndExactApprovalsRunUnasked(Mode mode) throws IOException {
    Profile profile = bench.profile("[rules]\nallow = ['sh(npm test:*)', 'sh(python3:*)']");
    Grants grants =
        new Grants((tool, subject) -> Set.of("make check", "node").contains(subject), true, true);
    DecisionContext context = bench.context(profile, mode, grants, PipelineFixture.UNCONTAINED);
    assertThat(List.of("ls | wc -l", "npm test", "make check"))
        .allSatisfy(text -> assertThat(verdict(text, context)).isEqualTo(Verdict.ALLOW));
    assertThat(
            List.of(
                "make",
                "./other",
                "python3 -c 1",
                "node",
                "cat $file",
                "A=1 ls",
                "ls > /tmp/a",
                "sed e a",
                "x=$(cat a); echo $((x))",
                "awk 'BEGIN{system (\"id\")}'"))
        .allSatisfy(
            text -> assertThat(verdict(text, context)).as(text).isNotEqualTo(Verdict.ALLOW));
  }

  private static Grants granting(Decision decision) {
    return new Grants(
        (tool, subject) ->
            decision.needs().stream()
                .anyMatch(need -> need.tool() == tool && need.subject().equals(subject)),
        false,
        false);
  }

  private static Verdict verdict(String text, DecisionContext context) {
    return bench.pipeline.decide(bench.sh(text), context).verdict();
  }
}
