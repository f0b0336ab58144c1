package dev.plinth.platform.daemon;

import static dev.plinth.platform.support.Terminal.CTRL_C;
import static dev.plinth.platform.support.Terminal.CTRL_D;
import static dev.plinth.platform.support.Terminal.CTRL_Z;
import static dev.plinth.platform.support.Terminal.PROMPT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NotInMountsTier;
import dev.plinth.platform.support.Terminal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A command has a pty of its own, which the person cannot tell from their terminal. */
class TerminalRelayTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String RUN = "plinth run --mode full-auto -- bash script";

  private final Folder project = HOME.newProject();
  private Terminal terminal;

  // Not in the initializer, which also runs for a skipped test that would never close it.
  @BeforeEach
  void openTheTerminal() {
    terminal = Terminal.shell(project);
  }

  @AfterEach
  void hangUp() throws Exception {
    Home.closeAll(terminal);
  }

  @Test
  void onlyTerminalStreamsBecomeThePtyAndItIsNotThePersons() {
    project.write(
        "script", "[ -t 0 ] && [ ! -t 1 ] && [ -t 2 ] && perl -e 'print for (stat STDIN)[0, 6]'");
    terminal.enter("bash script > ../bare; " + RUN + " > ../contained; echo status $?");
    terminal.await("status 0\n");
    assertThat(project.read("../contained")).isNotEqualTo(project.read("../bare"));
  }

  @Test
  void linesAreEchoedOnceAndEndAsUsual() {
    run("echo go; tr a-z A-Z", "").await("go\n").enter("one").await("ONE\n");
    terminal.type("two" + CTRL_D + CTRL_D).await("TWO").await(PROMPT);
    assertThat(terminal.rawOutput()).contains("go\r\none\r\nONE\r\ntwoTWO");
  }

  @Test
  void aPasswordIsNotEchoed() {
    run("read -rsp 'secret? ' word; echo \"length ${#word}\"", "").await("secret? ");
    terminal.enter("swordfish").await("length 9");
    assertThat(terminal.output()).doesNotContain("swordfish");
  }

  @Test
  void rawModeDeliversControlKeysAndIsUndoneAfterwards() {
    project.write("script", "stty raw -echo; echo go; head -c3 | od -An -tx1 | tr -d ' '");
    terminal.enter("was=$(stty -g); " + RUN + "; [ $was = $(stty -g) ]; echo restored $?");
    terminal.await("go\n").type(CTRL_C + CTRL_Z + "\r").await("031a0d").await("restored 0");
  }

  @Test
  void theTerminalIsRestoredWhenTheSupervisorDies() {
    project.write("script", "stty raw -echo; echo go; sleep 600");
    terminal.enter("was=$(stty -g); " + RUN + "; [ $was = $(stty -g) ]; echo restored $?");
    terminal.await("go\n");
    HostProcesses.supervisors(HOME.path()).get(0).destroyForcibly();
    terminal.await("supervisor ended").await("restored 0");
  }

  @Test
  @NotInMountsTier
  void aDenialEndsItsLineOnARawTerminalToo() {
    run("stty raw; echo go; echo x 2>&- >> .git/config; head -c1", "").await("denied").await("\n");
    assertThat(terminal.rawOutput()).endsWith("\r\n");
  }

  @Test
  void theSizeFollowsTheTerminal() {
    run("trap 'stty size; exit' WINCH; stty size; while :; do sleep 0.1; done", "").await("24 80");
    terminal.resize(40, 132).await("40 132");
  }

  @Test
  void ctrlCEndsTheCommandAndTheLoopAroundIt() {
    project.write("script", "echo started; exec sleep 600");
    terminal.enter("for i in 1 2; do " + RUN + "; done").await("started\n");
    terminal.type(CTRL_C).await(PROMPT).enter("echo status $?").await("status 130");
  }

  @Test
  void ctrlZSuspendsAndFgContinues() {
    run("echo go; read -r word; echo \"got $word\"", "").await("go\n");
    terminal.type(CTRL_Z).await("Stopped").await(PROMPT);
    terminal.enter("fg").await("script\n").enter("more").await("got more");
  }

  @Test
  void aCommandInRawModeCanSuspendItself() {
    run("stty -icanon; echo go; kill -TSTP 0; echo continued", "").await("Stopped").await(PROMPT);
    terminal.enter("fg").await("continued");
  }

  @Test
  void aBackgroundJobLeavesTheKeysToTheShell() {
    run("echo go; read -r word; echo \"got $word\"", " &").await("go\n");
    terminal.enter("echo $((6 * 7))").await("42\n");
    terminal.enter("fg").await("script\n").enter("more").await("got more");
  }

  @Test
  void aPagerDownThePipeGetsTheKeys() {
    project.write(
        "pager", "read -r; exec </dev/tty; read -rn3 -p 'keys? ' k; echo \"<$k>\"; : >end");
    run("echo; until [ -e end ]; do sleep 0.1; done", " | bash pager").await("keys? ");
    terminal.type("abc").await("<abc>").await(PROMPT);
  }

  @Test
  void helpIsColouredUnlessNoColorIsSet() {
    terminal.enter("NO_COLOR=1 plinth run --help").await("Examples").await(PROMPT);
    assertThat(terminal.output()).doesNotContain(Terminal.ESC);
    terminal.enter("plinth run --help").await(Terminal.ESC + "[");
  }

  private Terminal run(String script, String suffix) {
    project.write("script", script);
    return terminal.enter(RUN + suffix);
  }
}
