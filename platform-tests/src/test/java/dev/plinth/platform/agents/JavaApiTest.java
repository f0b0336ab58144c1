package dev.plinth.platform.agents;

import static dev.plinth.api.AgentCommand.argv;
import static dev.plinth.api.AgentCommand.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.api.ApprovalHandler;
import dev.plinth.api.ApprovalRequest;
import dev.plinth.api.CheckResult;
import dev.plinth.api.Plinth;
import dev.plinth.api.PlinthSession;
import dev.plinth.api.RunOutput;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Java API, used from this JVM and from the manual's example. */
class JavaApiTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();
  private final Plinth plinth =
      Plinth.installedAt(Home.DISTRIBUTION).environment(project.environment()).mode("full-auto");

  @Test
  void theManualsExampleRunsOnTheJarsThatItNames() throws IOException {
    Path example =
        Home.CHECKOUT.resolve(
            "platform-tests/src/test/java/dev/plinth/platform/example/RunOne.java");
    String source = Files.readString(example);
    assertThat(Home.CHECKOUT.resolve("docs/java-api.md"))
        .content()
        .contains(source.substring(source.indexOf("import")));

    String output =
        project
            .with("PLINTH", Home.DISTRIBUTION.toString())
            .with("EXAMPLE", example.toString())
            .bare(
                """
            jars=$(printf '%s:' "$PLINTH"/lib/{plinth-api,plinth-profiles,jackson}-*.jar)
            echo y | java -cp "${jars%:}" "$EXAMPLE" "$PLINTH" 'echo hi | tee made'
            """);

    assertThat(output).isEqualTo("decision: ASK\nhi\nstatus: 0\n");
    assertThat(project.read("made")).isEqualTo("hi\n");
  }

  @Test
  void commandsAreContainedAndThisJvmIsLeftAlone() throws Exception {
    Object properties = System.getProperties().clone();
    String umask = project.bare("umask");
    project.write("tamper.sh", "echo ok > made; echo evil >> .git/config");
    try (PlinthSession session = plinth.open(project.path())) {
      assertThat(session.check(shell("echo > .git/config")).decision())
          .isEqualTo(CheckResult.Ruling.DENY);
      assertThat(session.run(argv("sh", "tamper.sh")).result().status()).isNotZero();
      assertThat(session.run(shell("umask")).stdout()).isEqualTo(umask);
      assertThat(session.run(shell("rm ~/.bashrc")).result().denials())
          .singleElement()
          .matches(denial -> denial.rule().equals("floor.startup"));
    }
    assertThat(project.read("made")).isEqualTo("ok\n");
    assertThat(project.read(".git/config")).doesNotContain("evil");
    assertThat(project.bare("umask")).isEqualTo(umask);
    assertThat(System.getProperties()).isEqualTo(properties);
  }

  @Test
  void bytesPassUnchangedAndCapturedOutputIsBounded() throws Exception {
    byte[] input = new byte[3 << 20];
    new Random(1).nextBytes(input);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (PlinthSession session = plinth.open(project.path())) {
      session.run(argv("cat").withInput(input), out, out);
      assertThat(session.run(argv("true").withInput(input)).result().status()).isZero();
      RunOutput flood = session.run(shell("yes | head -c 17000000"));
      assertThat(flood.truncated()).isTrue();
      assertThat(flood.stdout().length()).isEqualTo(16 << 20);
    }
    assertThat(out.toByteArray()).isEqualTo(input);
  }

  @Test
  void onlyAnOfferedApprovalCounts() throws Exception {
    List<ApprovalHandler> handlers =
        List.of(
            request -> ApprovalRequest.Choice.NO,
            request -> ApprovalRequest.Choice.ALTERNATIVE,
            request -> null,
            ApprovalRequest::yes);
    for (ApprovalHandler handler : handlers) {
      assertThat(project.has("made")).isFalse();
      try (PlinthSession session = plinth.mode("ask").approver(handler).open(project.path())) {
        session.run(argv("touch", "made"));
      }
    }
    assertThat(project.has("made")).isTrue();
  }

  @Test
  void aPlanOpensTheSession() throws Exception {
    try (PlinthSession session =
        plinth.planFirst().approver(ApprovalRequest::yes).open(project.path())) {
      assertThat(session.run(argv("touch", "made")).result().outcome()).isEqualTo("refused");
      assertThat(session.submitPlan("Make a file.")).isTrue();
      assertThat(session.run(argv("touch", "made")).result().status()).isZero();
    }
  }

  @Test
  void anInterruptCancelsTheCommand() throws Exception {
    try (PlinthSession session = plinth.open(project.path())) {
      FutureTask<RunOutput> run = new FutureTask<>(() -> session.run(shell("touch up; sleep 600")));
      Thread caller = new Thread(run);
      caller.start();
      Folder.eventually("it starts", () -> project.has("up"));
      caller.interrupt();
      assertThatThrownBy(run::get).hasCauseInstanceOf(InterruptedException.class);
      Folder.eventually(
          "it is gone",
          () ->
              !project
                  .plinth("session", "jobs", "--session", session.id())
                  .out()
                  .contains("sleep"));
    }
  }

  @Test
  void misuseIsNamed() throws Exception {
    PlinthSession session = plinth.open(project.path());
    assertThatIOException()
        .isThrownBy(() -> session.run(shell("x".repeat(9 << 20))))
        .withMessageContaining("8 MiB");
    session.close();
    assertThatIOException()
        .isThrownBy(() -> session.run(argv("true")))
        .withMessageContaining("has ended");
    assertThatIOException()
        .isThrownBy(() -> plinth.profile("absent").open(project.path()))
        .withMessageContaining("absent");
    assertThatIOException()
        .isThrownBy(() -> plinth.mode("fast").open(project.path()))
        .withMessageContaining("fast");
  }
}
