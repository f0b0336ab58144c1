package dev.plinth.platform.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What common tools expect of their surroundings holds with no profile. */
@EnabledOnOs(OS.LINUX)
class UnconfiguredToolsTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();

  @Test
  @NeedsBroker
  void logsAreMentionedOnlyWhenTheCommandFails() {
    project.bare("mkdir -p ~/.tool/logs");
    project.write("job.sh", "{ echo x > ~/.tool/logs/a; } 2>/dev/null; exit $1");

    assertThat(project.contained("sh job.sh 0")).isEqualTo(new Result(0, "", ""));
    assertThat(project.contained("sh job.sh 1").err()).contains(".tool/logs/a (rule outside)");
    assertThat(HOME.folder().has(".tool/logs/a")).isFalse();
  }

  @Test
  void aSingleRunSaysThatItEndedABackgroundJob() {
    assertThat(
            project.plinth("run", "--mode", "full-auto", "-c", "sleep 60 >/dev/null 2>&1 &").err())
        .contains("background job", "plinth session start");
    assertThat(project.plinth("run", "--mode", "full-auto", "-c", "true & wait"))
        .isEqualTo(new Result(0, "", ""));
  }

  @Test
  @NeedsBroker
  void aLaterCallLearnsWhichProcessHoldsAPort() {
    project.write(
        "server.py",
        """
        import os, socket, time
        server = socket.create_server(('127.0.0.1', 0))
        with open('draft', 'w') as f: f.write('port %d is process %d' % (server.getsockname()[1], os.getpid()))
        os.rename('draft', 'expected')
        time.sleep(300)
        """);
    Folder session = Records.inSession(project, "--mode", "full-auto");
    session.plinth("run", "-c", "python3 server.py >/dev/null 2>&1 &");
    Folder.eventually("the server", () -> project.has("expected"));

    assertThat(session.plinth("run", "-c", "lsof -ti tcp").err())
        .contains(project.read("expected"));
    session.plinth("session", "end");
  }

  @Test
  void aFileThatOnlyTheHostsTempHasIsExplainedAndCanBeGranted() throws IOException {
    assumeTrue(project.contained("echo $TMPDIR").out().equals("/tmp\n"), "temp is shared here");
    Path file =
        Files.writeString(Files.createTempFile(Path.of("/tmp"), "plinth-host", null), "host");
    try {
      Folder session = Records.inSession(project, "--mode", "full-auto");
      assertThat(session.plinth("run", "-c", "cat " + file).err()).contains("--write " + file);
      session.plinth("allow", "--write", file.toString());
      assertThat(session.plinth("run", "-c", "cat " + file).out()).isEqualTo("host");
    } finally {
      Files.delete(file);
    }
  }

  @Test
  void aCommandHasItsCallersLimitsAndARuntimeFolder() {
    String script = "ulimit -Sn; nice; stat -c %a $XDG_RUNTIME_DIR; touch $XDG_RUNTIME_DIR/a";
    assertThat(
            project.bare(
                "ulimit -Sn 333; nice -n 40 "
                    + Folder.PLINTH
                    + " run --mode full-auto -c '"
                    + script
                    + "'"))
        .isEqualToIgnoringWhitespace("333 19 700");
  }

  @Test
  @NeedsBroker
  void varTmpTakesNewFilesAndKeepsTheHosts() throws IOException {
    Path file =
        Files.writeString(Files.createTempFile(Path.of("/var/tmp"), "plinth-host", null), "host");
    try {
      Result result =
          project.contained(
              "echo own > %1$s.new; cat %1$s.new; echo x >> %1$s; rm -f %1$s".formatted(file));

      assertThat(result.out()).isEqualTo("own\n");
      assertThat(file).hasContent("host");
      assertThat(Path.of(file + ".new")).doesNotExist();
    } finally {
      Files.delete(file);
    }
  }

  @Test
  @NeedsBroker
  void aLoaderReadsAHiddenDotenvAsEmpty() {
    project.write(".env", "A=fixture\n");
    project.write(
        "job.sh", "python3 -c 'print(repr(open(\".env\").read()))'; cat .env || echo refused");
    String profile = HOME.profile("[filesystem]\nhide = ['.env']");

    Result result = project.contained("sh job.sh", "--profile", profile);

    assertThat(result.out()).isEqualTo("''\nrefused\n");
    assertThat(result.err()).contains("read as empty");
    project.write("write.py", "open('.env', 'r+').write('lost')");
    project.write(
        "replace.py",
        "import os; open('new', 'w').write(open('.env').read()); os.replace('new', '.env')");
    project.contained("python3 write.py; python3 replace.py", "--profile", profile);
    assertThat(project.has("new")).isTrue();
    assertThat(project.read(".env")).isEqualTo("A=fixture\n");
    assertThat(project.contained("sh job.sh").out()).contains("A=fixture");
  }
}
