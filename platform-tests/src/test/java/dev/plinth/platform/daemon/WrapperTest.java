package dev.plinth.platform.daemon;

import static dev.plinth.platform.support.Folder.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A command behaves under {@code plinth run} as it does without it. */
class WrapperTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject().with("P", Folder.PLINTH);

  @ParameterizedTest
  @CsvSource({"exit 0,0", "exit 42,42", "exit 255,255", "kill -9 $$,137", "kill -TERM $$,143"})
  void theExitStatusIsTheCommands(String script, int status) {
    assertThat(project.contained(script)).isEqualTo(new Result(status, "", ""));
  }

  @Test
  void aProgramThatCannotRunGivesTheShellsStatuses() {
    assertThat(shell("run no-such-program || echo $?; run ./tracked.txt || echo $?"))
        .isEqualTo("127\n126\n");
  }

  @ParameterizedTest
  @CsvSource({
    "run,exactly one command",
    "run -c true -- true,exactly one command",
    "run touch made,put -- before",
    "run --mode fullauto -- touch made,full-auto",
    "run --timeout soon -- touch made,soon",
    "run --mdoe plan -- touch made,--mdoe",
    "rnu -- touch made,'run'"
  })
  void misuseRunsNothing(String arguments, String advice) {
    Result result = project.plinth(arguments.split(" ", -1));
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(advice).doesNotContain("Exception");
    assertThat(project.has("made")).isFalse();
  }

  @Test
  void oneCallsOptionsDoNotCarryOverToTheNext() {
    shell("\"$P\" run --mode full-auto --report ../first.json -c true; rm ../first.json");
    assertThat(project.plinth("run", "--", "touch", "made").status()).isEqualTo(126);
    assertThat(project.has("../first.json")).isFalse();
  }

  @Test
  void streamsAreBinaryClean() {
    shell(
        """
        head -c 3000000 /dev/urandom > ../in
        cat ../in | run tee /dev/stderr 2> >(cat > ../err) | cmp - ../in
        run cat < ../in > ../out; cmp ../in ../out; wait; cmp ../in ../err
        """);
  }

  @Test
  void closedStreamsStayClosed() {
    String probe = "bash -c 'true 3<&0 || echo no input; true 3>&2 || echo no errors' <&- 2>&-";
    assertThat(shell("run " + probe)).isEqualTo("no input\nno errors\n").isEqualTo(shell(probe));
  }

  @Test
  void argumentsVariablesAndTheDirectoryMayHoldAnyBytes() {
    shell(
        """
        odd=$'\\xff\\xc3 \\n"\\xc3\\xa9'; export ODD=$odd
        if mkdir "$odd" 2>/dev/null; then cd "$odd"; fi
        words=("$odd" '' -- --help @tracked.txt '${HOME}' '"quoted"' -c)
        show='printf "%s|" "$@" "$ODD"; pwd -P'
        cmp <(run sh -c "$show" - "${words[@]}") <(sh -c "$show" - "${words[@]}")
        """);
    assertThat(shell("run sh -c 'echo $#' - $(seq 20000)")).isEqualTo("20000\n");
  }

  @Test
  void theUmaskIsTheCallers() {
    assertThat(shell("umask 027; run sh -c 'umask; : > made'; ls -l made | cut -c1-10"))
        .isEqualTo("0027\n-rw-r-----\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "HUP", "USR1"})
  void signalsReachTheCommand(String signal) throws Exception {
    Process client = start("trap 'exit 7' " + signal + "; echo; while :; do sleep 0.1; done");
    project.bare("kill -" + signal + " " + client.pid());
    assertThat(client.waitFor()).isEqualTo(7);
  }

  @Test
  void aTimeoutEndsTheWholeTreeAndKeepsTheOutput() {
    String seconds = HostProcesses.uniqueSeconds();
    Result result = project.contained(detachedSleeps(seconds), "--timeout", "2s");
    assertThat(result.status()).isEqualTo(124);
    assertThat(result.out()).isEqualTo("\n");
    assertThat(HostProcesses.withText(seconds)).isEmpty();
  }

  @Test
  void killingTheClientLeavesNoProcess() throws Exception {
    String seconds = HostProcesses.uniqueSeconds();
    Process client = start(detachedSleeps(seconds));
    eventually("both sleep", () -> HostProcesses.withText("sleep " + seconds).size() >= 2);
    client.destroyForcibly();
    eventually("they are gone", () -> HostProcesses.withText(seconds).isEmpty());
  }

  @Test
  void killingTheSupervisorLeavesNoProcessAndIsReported() throws Exception {
    String seconds = HostProcesses.uniqueSeconds();
    Process client = start(detachedSleeps(seconds));
    eventually("both sleep", () -> HostProcesses.withText("sleep " + seconds).size() >= 2);
    HostProcesses.supervisors(HOME.path()).get(0).destroyForcibly();
    assertThat(client.waitFor()).isEqualTo(125);
    assertThat(client.getErrorStream())
        .asString(StandardCharsets.UTF_8)
        .contains("supervisor ended");
    eventually("they are gone", () -> HostProcesses.withText(seconds).isEmpty());
    assertThat(shell("run echo again")).isEqualTo("again\n");
  }

  @Test
  void aClientThatStopsReadingHoldsUpNobodyElse() throws Exception {
    Process stuck = start("echo; yes");
    project.bare("kill -STOP " + stuck.pid());
    assertThat(shell("run echo served")).isEqualTo("served\n");
    stuck.destroyForcibly().waitFor();
  }

  @Test
  void plinthRefusesToRunInsideItself() {
    Result result = project.contained("\"$P\" run --mode yolo -- touch made; echo $?; \"$P\" stop");
    assertThat(result.out()).isEqualTo("125\n");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains("inside Plinth");
    assertThat(project.has("made")).isFalse();
  }

  private String shell(String script) {
    return project.bare("run() { \"$P\" run --mode full-auto -- \"$@\"; }\n" + script);
  }

  /** Returns once the script has printed an empty line. */
  private Process start(String script) throws IOException {
    project.write("script", script);
    List<String> argv =
        List.of(Folder.PLINTH, "run", "--mode", "full-auto", "--", "bash", "script");
    Process client = project.builder(argv).start();
    assertThat(client.getInputStream().read()).isEqualTo('\n');
    return client;
  }

  private static String detachedSleeps(String seconds) {
    return "(perl -MPOSIX -e 'setsid; exec @ARGV' sleep " + seconds + " &); echo; sleep " + seconds;
  }
}
