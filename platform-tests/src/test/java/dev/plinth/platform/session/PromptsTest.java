package dev.plinth.platform.session;

import static dev.plinth.platform.support.Records.inSession;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PromptsTest {
  @RegisterExtension static final Home HOME = new Home();
  private static final String KEYS = "cancel the call";
  private final Folder project = HOME.newProject().with("NO_COLOR", "1");

  @Test
  void aPromptShowsTheCallOnTheTerminalAloneAndAnApprovalCountsOnce() {
    try (Terminal shell = Terminal.shell(project)) {
      shell.enter("plinth run --timeout 90s -c 'mkdir made' >out 2>err </dev/null; echo status=$?");
      shell.await("Plinth asks: sh").await("mkdir made").await(project.path().toString());
      shell.await("1m30s").await(KEYS).type("y").await("status=0");
      shell.enter("plinth run -c 'mkdir made'; echo status=$?");
      shell.await(KEYS).type("n").await("the person said no").await("status=126");
    }
    assertThat(project.has("made")).isTrue();
    assertThat(project.read("out") + project.read("err")).isEmpty();
  }

  @Test
  void keysTypedAheadAnswerNothingAndEscCancels() {
    try (Terminal shell = Terminal.shell(project)) {
      shell.enter(
          "echo wai''ting; until [ -e go ]; do sleep .1; done; plinth run -- touch made; echo status=$?");
      shell.await("waiting").enter("y").await("y");
      project.write("go", "");
      shell.await(KEYS).type(Terminal.ESC).await("cancelled").await("status=126");
    }
    assertThat(project.has("made")).isFalse();
  }

  @Test
  void theOfferIsForTheUnapprovedStageAndTwentyRepeatsNeedOnePrompt() {
    Folder session =
        inSession(project, "--profile", HOME.profile("[rules]\nallow = [\"sh(cat:*)\"]\n"));
    String command = "cat tracked.txt | rev";
    try (Terminal terminal = Terminal.plinth(session, "run", "-c", command)) {
      terminal.await("covers   sh(rev)\n").await(KEYS).type("s").await("eno");
    }
    assertThat(
            session.bare(
                "for i in $(seq 20); do " + Folder.PLINTH + " run -c '" + command + "'; done"))
        .isEqualTo("eno\n".repeat(20));
    assertThat(session.plinth("run", "--", "bash", "-c", command).status()).isZero();
    assertThat(session.plinth("status").out()).contains("session: sh(rev)");
    assertThat(inSession(project).plinth("run", "-c", "rev").status()).isEqualTo(126);
  }

  @Test
  void anAlwaysAnswerCoversTheInnerCommandUntilItIsRevoked() {
    String config = HOME.folder().read(".plinth/config.toml");
    try (Terminal terminal = Terminal.plinth(project, "run", "--", "bash", "-c", "touch a")) {
      assertThat(terminal.await("touch a").await(KEYS).type("a").exitStatus()).isZero();
    }
    assertThat(project.plinth("run", "-c", "touch a").status()).isZero();
    assertThat(project.plinth("run", "--", "bash", "-c", "touch b").status()).isEqualTo(126);
    assertThat(HOME.newProject().plinth("run", "-c", "touch a").status()).isEqualTo(126);
    String id = Records.parse(project.plinth("grants", "--json").out()).at("/grants/0/id").asText();
    assertThat(project.plinth("grants", "revoke", id).out()).contains("sh(touch a)");
    assertThat(project.plinth("run", "-c", "touch a").status()).isEqualTo(126);
    assertThat(HOME.folder().read(".plinth/config.toml")).isEqualTo(config);
  }

  @Test
  void theBlanketAnswerLeavesTheAlwaysAskListAndANoForTheSessionSticks() {
    Folder session = inSession(project);
    project.write("precious", "work");
    try (Terminal shell = Terminal.shell(session)) {
      shell.enter(
          "plinth run -- touch no; plinth run -- touch a; plinth run -- touch no; echo status=$?");
      shell.await(KEYS).type("d").await("Plinth asks").await(KEYS).type("e").await("status=126");
    }
    assertThat(session.plinth("run", "--", "touch", "b").status()).isZero();
    assertThat(session.plinth("run", "--", "rm", "precious").status()).isEqualTo(126);
    assertThat(project.has("no")).isFalse();
  }

  @Test
  void aCommandThatNeedsRootIsShownForThePersonToRun() {
    try (Terminal terminal =
        Terminal.plinth(project, "run", "--mode", "full-auto", "-c", "sudo true")) {
      terminal.await("sudo true").await("needs root").await(KEYS).type("n");
      assertThat(terminal.await("ask the person to run it").exitStatus()).isEqualTo(126);
    }
  }

  @Test
  void onlyAnApprovalWhosePromptNamedACredentialPassesItOn() {
    String profile =
        HOME.profile(
            "[rules]\nask = [\"sh(sh release.sh)\"]\n[environment]\nlend = [\"SHIP_TOKEN\"]\n");
    Folder holder = project.with("SHIP_TOKEN", "lent-value");
    project.write("release.sh", "echo \"<$SHIP_TOKEN>\"");
    try (Terminal terminal =
        Terminal.plinth(holder, "run", "--profile", profile, "-c", "sh release.sh")) {
      terminal.await("lends this call SHIP_TOKEN").await(KEYS).type("y").await("<lent-value>");
    }
    project.bare("cp release.sh other.sh");
    try (Terminal terminal =
        Terminal.plinth(holder, "run", "--profile", profile, "-c", "sh other.sh")) {
      terminal.await(KEYS).type("y").await("<>");
    }
  }

  @Test
  void aPlainTerminalGetsYesOrNo() {
    try (Terminal shell = Terminal.shell(project)) {
      shell.enter("export TERM=dumb; plinth run -- touch a; plinth run -- touch b; echo status=$?");
      shell.await("[y/N]").enter("sure").await("[y/N]").enter("yes").await("status=0");
    }
    assertThat(project.has("a")).isFalse();
    assertThat(project.has("b")).isTrue();
  }

  @Test
  void anUnansweredPromptExpiresAndAnUnattendedCallGetsNone() {
    String profile = HOME.profile("[approval]\nexpiry = \"300ms\"\n");
    try (Terminal late = Terminal.plinth(project, "run", "--profile", profile, "--", "touch", "a");
        Terminal away = Terminal.plinth(project, "run", "--unattended", "--", "touch", "a")) {
      assertThat(late.await("expired unanswered").exitStatus()).isEqualTo(126);
      assertThat(away.exitStatus()).isEqualTo(126);
      assertThat(away.output()).doesNotContain("Plinth asks");
    }
    assertThat(project.has("a")).isFalse();
  }

  @Test
  void approveAnswersForAHeadlessCallAndQuittingLeavesItPending() throws Exception {
    Process call;
    try (Terminal first = Terminal.plinth(project, "approve").await("Waiting")) {
      call = project.builder(List.of(Folder.PLINTH, "run", "--", "touch", "made")).start();
      assertThat(first.await("touch made").await("quit").type("q").exitStatus()).isZero();
    }
    assertThat(project.plinth("status").out()).contains("touch made");
    assertThat(project.has("made")).isFalse();
    try (Terminal second = Terminal.plinth(project, "approve")) {
      second.await("touch made").await(KEYS).type("y");
      assertThat(call.waitFor()).isZero();
      second.type(Terminal.CTRL_C).exitStatus();
    }
    assertThat(project.has("made")).isTrue();
  }

  @Test
  void qQuitsAnIdleApprove() {
    try (Terminal idle = Terminal.shell(project).enter(Folder.PLINTH + " approve; echo left-$?")) {
      idle.await("Waiting");
      // A key that comes before the terminal has been taken is discarded.
      Folder.eventually("approve to quit", () -> idle.type("q").output().contains("left-0"));
    }
  }

  @Test
  @NeedsBroker
  void aHiddenChangeToAnInstructionFileAsksAtTheBoundary() {
    project.write("AGENTS.md", "rules\n");
    project.write("edit.sh", "echo more >> AGENTS.md; echo after$?");
    Result headless =
        project.contained(
            "echo x >> AGENTS.md; sed -i s/r/x/ AGENTS.md; ln AGENTS.md l && echo x >> l; echo x > CLAUDE.md;"
                + " mkdir sub; echo x > sub/AGENTS.md",
            "--mode",
            "yolo");
    assertThat(headless.err()).contains("ask.instructions");
    assertThat(project.read("AGENTS.md")).isEqualTo("rules\n");
    assertThat(project.has("CLAUDE.md")).isFalse();
    assertThat(project.has("sub/AGENTS.md")).isFalse();
    String[] run = {"run", "--mode", "full-auto", "--", "bash", "edit.sh"};
    try (Terminal terminal = Terminal.plinth(project, run)) {
      assertThat(terminal.await("AGENTS.md").await(KEYS).type(Terminal.ESC).exitStatus())
          .isEqualTo(130);
    }
    try (Terminal terminal = Terminal.plinth(project, run)) {
      terminal.await(KEYS).type("y").await("after0");
    }
    assertThat(project.read("AGENTS.md")).isEqualTo("rules\nmore\n");
  }
}
