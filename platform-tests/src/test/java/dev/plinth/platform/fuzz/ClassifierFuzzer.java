package dev.plinth.platform.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.cli.JvmSetup;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Supervisor;

/** Any text gets a decision, and none hides a denied command on the line before. Nothing is run. */
public final class ClassifierFuzzer {
  private static Home home;
  private static Folder project;
  private static Supervisor supervisor;
  private static Session session;

  private ClassifierFuzzer() {}

  public static void fuzzerInitialize() {
    home = new Home();
    project = home.newProject();
    Nest nest = new Nest(home.path());
    Distribution distribution = new Distribution(Home.DISTRIBUTION);
    JvmSetup.apply(nest, distribution);
    supervisor = new Supervisor(nest, distribution);
    String profile = home.profile("[rules]\ndeny = ['sh(forbidden:*)']");
    session =
        supervisor.preview(
            new SessionOptions(project.path(), project.environment(), null, profile, Mode.AUTO));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    // No argument of a process can hold a NUL.
    String text = OsText.decode(input).replace('\0', '\n');
    decide(text);
    assertThat(decide("forbidden now\n" + text)).isEqualTo(Verdict.DENY);
  }

  public static void fuzzerTearDown() {
    if (supervisor != null) {
      supervisor.close();
    }
    home.close();
  }

  private static Verdict decide(String text) {
    return session.check(Call.script(text, project.path(), project.environment()), null).verdict();
  }
}
