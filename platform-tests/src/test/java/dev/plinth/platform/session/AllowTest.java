package dev.plinth.platform.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import dev.plinth.platform.support.WebServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test saves into a profile of its own, since they share a home. */
@DisabledOnOs(OS.WINDOWS)
class AllowTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();
  private final Folder home = HOME.folder();

  @Test
  @NeedsBroker
  void theCommandInADenialClearsItWhileJobsGoOn() {
    home.bare("mkdir \"it's data\"");
    project.write("job.sh", "echo x > ~/\"it's data\"/f");
    Folder session = Records.inSession(project, "--mode", "full-auto");
    run(session, "sleep 60 >/dev/null 2>&1 &");

    String denial = run(session, "sh job.sh").err().strip();
    assertThat(home.has("it's data/f")).isFalse();
    String command = denial.substring(denial.indexOf("plinth allow"));
    assertThat(run(session, command.replaceFirst("plinth", Folder.PLINTH)).status()).isNotZero();
    assertThat(run(session, "sh job.sh").status()).isNotZero();
    project.bare(command.replaceFirst("plinth", Folder.PLINTH));

    assertThat(run(session, "sh job.sh").status()).isZero();
    assertThat(home.read("it's data/f")).isEqualTo("x\n");
    assertThat(session.plinth("session", "jobs").out()).contains("sleep 60");
    assertThat(run(session, "cat \"$PLINTH_LIMITS\"").out())
        .contains(project.path().toString(), "~/it's data/f");
    assertThat(Records.logged(session))
        .anyMatch(record -> record.path("allow").asText().equals(command))
        .anyMatch(record -> record.path("value").asText().equals("~/it's data/f"));
    assertThat(project.contained("sh job.sh").status()).isNotZero();
  }

  @Test
  void neitherTheFloorNorASecretNorARuleIsOpened() {
    String profile = HOME.profile("[rules]\ndeny = ['fetch(example.org)']");
    Folder session = Records.inSession(project, "--mode", "full-auto", "--profile", profile);
    String config = project.read(".git/config");
    for (String path :
        new String[] {".git", ".git/config", "~/.bashrc", "~/.ssh", "~/.plinth", "/"}) {
      assertThat(session.plinth("allow", "--write", path).status()).as(path).isEqualTo(125);
    }
    assertThat(session.plinth("allow", "--host", "example.org").err())
        .contains("fetch(example.org)");
    assertThat(session.plinth("allow", "--listen", "9-1").err()).contains("5173-5180");
    assertThat(session.plinth("status").out()).doesNotContain("allowed");

    assertThat(session.plinth("allow", "--write", "..").status()).isZero();
    project.write("job.sh", "echo x >> .git/config");
    assertThat(run(session, "sh job.sh").status()).isNotZero();
    assertThat(project.read(".git/config")).isEqualTo(config);
  }

  @Test
  void aHostAndAVariableAreAllowedAndSavedWithTheCommentsKept() throws IOException {
    String text = "# mine\r\n[environment]\r\nset = { SECRET_KEY = 'stand-in' } # why\r\n";
    String profile = project.write("../saved.toml", text).normalize().toString();
    Folder session =
        Records.inSession(project, "--mode", "full-auto", "--profile", profile)
            .with("APP_TOKEN", "real")
            .with("SECRET_KEY", "real");
    try (WebServer server = WebServer.plain(project.path())) {
      String script =
          "echo $APP_TOKEN $SECRET_KEY; curl -sf " + server.authority() + "/tracked.txt";
      Result before = run(session, script);
      assertThat(before.out()).isEqualTo("stand-in\n");
      assertThat(before.err()).contains("--env APP_TOKEN");

      Result saved =
          session.plinth("allow", "--save", "--host", server.authority(), "--env", "APP_TOKEN");

      assertThat(saved.out()).contains("+pass = [\"APP_TOKEN\"]");
      assertThat(project.read("../saved.toml")).startsWith(text).contains(server.authority());
      assertThat(run(session, script)).isEqualTo(new Result(0, "real stand-in\none\n", ""));
      assertThat(project.contained(script, "--profile", profile).status()).isZero();
    }
  }

  @Test
  void aloneItGoesThroughWhatWasRefusedAndWhatTheProfileGained() {
    home.bare("mkdir wanted unwanted gained");
    String profile = project.write("../review.toml", "").normalize().toString();
    Folder session = Records.inSession(project, "--mode", "auto", "--profile", profile);
    project.write("job.sh", "echo ran");
    assertThat(run(session, "touch ~/wanted/f").err()).contains("--write ~/wanted/f");
    run(session, "touch ~/unwanted/f");
    assertThat(run(session, "sh job.sh").err()).contains("plinth allow --session");
    project.write("../review.toml", "[filesystem]\nwrite = ['~/gained']");
    assertThat(run(session, "true").err()).contains("has changed", "filesystem.write");
    assertThat(run(session, "true").err()).isEmpty();
    assertThat(session.plinth("allow").out()).contains("--write ~/unwanted/f", "sh job.sh");

    try (Terminal terminal = Terminal.plinth(session, "allow")) {
      terminal.await("~/wanted/f\" to filesystem.write? [y/N]").enter("y");
      terminal.await("~/unwanted/f\" to filesystem.write? [y/N]").enter("n");
      terminal.await("~/gained\" to filesystem.write? [y/N]").enter("y");
      terminal.await("sh(sh job.sh) for this session? [y/N]").enter("y");
      assertThat(terminal.exitStatus()).isZero();
    }

    assertThat(run(session, "sh job.sh").out()).isEqualTo("ran\n");
    assertThat(run(session, "echo > ~/gained/f").status()).isZero();
    assertThat(run(session, "echo > ~/unwanted/f").status()).isEqualTo(126);
    assertThat(session.plinth("status").out()).contains("~/wanted/f").doesNotContain("has changed");
  }

  @Test
  @NeedsBroker
  void learningSavesWhatItFound() {
    String profile = project.write("../learnt.toml", "# kept\n").normalize().toString();
    project.write("job.sh", "mkdir -p ~/.cache/some-tool/a");
    home.bare("mkdir -p .cache");
    project.plinth("profile", "learn", "--save", "--profile", profile, "--", "sh", "job.sh");

    assertThat(project.read("../learnt.toml")).contains("# kept", "\"~/.cache/some-tool\"");
    assertThat(project.contained("sh job.sh", "--profile", profile).status()).isZero();
  }

  @Test
  void aWaitingPromptRingsAndRunsOnlyThePersonsNotifier() {
    String notify = "[approval]\nnotify = ['sh', '-c', 'echo \"$0\" > %s']\n";
    home.write(".plinth/profiles/calling.toml", notify.formatted("called"));
    project.write(".plinth/config.toml", notify.formatted("planted"));
    project.plinth("profile", "trust");
    project.write("bin/sh", "#!/bin/sh\ntouch ~/planted\n");
    project.bare("chmod +x bin/sh");
    Folder steered =
        project.with("PATH", project.path() + "/bin:" + project.environment().get("PATH"));

    try (Terminal terminal =
        Terminal.plinth(steered, "run", "--profile", "calling", "--", "echo", "$(id)")) {
      terminal.await("yes, once");
      Folder.eventually("the notifier", () -> home.has("called") && !home.read("called").isEmpty());
      assertThat(terminal.rawOutput()).contains("\007");
      terminal.type("n");
      assertThat(terminal.exitStatus()).isEqualTo(126);
    }
    assertThat(home.read("called")).contains("Approval needed", "echo '$(id)'");
    assertThat(home.has("planted")).isFalse();
  }

  private static Result run(Folder session, String script) {
    return session.plinth("run", "-c", script);
  }
}
