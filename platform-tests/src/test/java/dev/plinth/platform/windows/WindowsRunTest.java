package dev.plinth.platform.windows;

import static dev.plinth.platform.windows.WindowsFolder.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Commands that an allow rule lets run, as on a build machine. */
@EnabledOnOs(OS.WINDOWS)
@ResourceLock("windows")
class WindowsRunTest {
  @RegisterExtension static final WindowsHome HOME = new WindowsHome();

  private static List<String> run;

  private final WindowsFolder desk = HOME.project();

  @BeforeAll
  static void allowTheProbe() {
    run =
        List.of(
            "run",
            "--profile",
            HOME.profile(
                "[limits]\nmemory = \"8GiB\"\nprocesses = 64\n[rules]\nallow = ["
                    + ProbeProgram.RULE
                    + ", \"sh(forward:*)\", \"sh(missing)\"]"));
    HOME.project()
        .write(
            "../bin/forward.cmd",
            "@" + String.join(" ", ProbeProgram.COMMAND) + " arguments %*\r\n");
  }

  @Test
  void argumentsArriveExactly() {
    List<String> words =
        List.of(
            "",
            "a b",
            "x\"y",
            "ends\\",
            "both \\\" \\",
            "*",
            "%OS%",
            "a&b|c",
            "é漢😀",
            "two\nlines");

    assertThat(desk.plinth(run, "--", ProbeProgram.COMMAND, "arguments", words).out())
        .isEqualTo(ProbeProgram.encode(words));
  }

  @Test
  void aBatchFileActsOnNothingInItsArguments() {
    List<String> words = List.of("a b", "x&echo>made", "(|)");

    Result result = desk.plinth(run, "--", "forward", words);

    assertThat(result.out()).as("%s", result).isEqualTo(ProbeProgram.encode(words));
    desk.plinth(run, "--", "forward.cmd. .", "a\"&echo>made&rem");
    assertThat(desk.has("made")).isFalse();
    assertThat(desk.plinth(run, "--", "forward", "%OS%").err()).contains("cmd would expand");
  }

  @Test
  void streamsAndTheExitCodeAreIntactAndTheResultSaysUncontained() {
    Result result =
        desk.start(
                ProbeProgram.words(
                    WindowsFolder.PLINTH,
                    run,
                    "--report",
                    "report.json",
                    "--",
                    ProbeProgram.COMMAND,
                    "copy",
                    3000))
            .finish((byte) 0, (byte) 0x1A, (byte) '\n', (byte) 0xFF);

    assertThat(result.status()).isEqualTo(3000);
    assertThat(result.out()).isEqualTo("\0\u001a\n\u00ff");
    assertThat(result.err()).contains("to the error stream", "uncontained");
    assertThat(desk.read("report.json")).containsPattern("\"contained\" ?: ?false");
  }

  @Test
  void aProgramInTheCurrentFolderIsNotFoundByItsBareName() {
    desk.write("missing.cmd", "@echo ran\r\n");

    Result result = desk.plinth(run, "--", "missing");

    assertThat(result.status()).isEqualTo(127);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void whatACommandLeavesBehindEndsWithItsRun() {
    assertThat(desk.plinth(run, "--", ProbeProgram.COMMAND, "leave", "left").status()).isZero();

    assertThat(isAlive("left")).isFalse();
  }

  @Test
  void aTimeoutEndsTheCommand() {
    assertThat(
            desk.plinth(run, "--timeout", "1s", "--", ProbeProgram.COMMAND, "sleep", "timed")
                .status())
        .isEqualTo(124);
  }

  @Test
  void killingTheClientEndsTheTree() {
    WindowsFolder.Started client = startTree("orphan");

    client.process().destroyForcibly();

    eventually("the grandchild has ended", () -> !isAlive("orphan"));
  }

  @Test
  void killingTheSupervisorEndsTheTree() {
    WindowsFolder.Started client = startTree("abandoned");

    process("abandoned")
        .flatMap(ProcessHandle::parent)
        .flatMap(ProcessHandle::parent)
        .orElseThrow()
        .destroyForcibly();

    assertThat(client.finish().status()).isEqualTo(125);
    eventually("the grandchild has ended", () -> !isAlive("abandoned"));
  }

  @Test
  void aSessionKeepsItsProcessesUntilItEnds() {
    String id = desk.plinth("session", "start", run.subList(1, 3)).out().strip();

    assertThat(
            desk.with("PLINTH_SESSION", id)
                .plinth("run", "--", ProbeProgram.COMMAND, "leave", "server")
                .status())
        .isZero();
    assertThat(isAlive("server")).isTrue();
    assertThat(desk.plinth("session", "end", id).status()).isZero();
    assertThat(isAlive("server")).isFalse();
  }

  @Test
  void aCommandCannotCallItsSupervisor() {
    Result result =
        desk.with("TYPED", "\"" + WindowsHome.CHECKOUT.resolve("plinth.cmd") + "\" mode yolo")
            .plinth(run, "--", ProbeProgram.COMMAND, "cmd");

    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains("cannot be used from a command");
  }

  @Test
  void bothLaunchScriptsPassArgumentsAndTheExitCodeOn() {
    for (Path script :
        List.of(
            WindowsHome.CHECKOUT.resolve("plinth.cmd"),
            WindowsHome.DISTRIBUTION.resolve("bin/plinth.cmd"))) {
      Result result =
          desk.typed("\"" + script + "\" run --mode auto -c \"type notes.txt & exit 7\"");

      assertThat(result.status()).as("%s", result).isEqualTo(7);
      assertThat(result.out()).isEqualTo("one\r\n");
    }
  }

  @Test
  void homeMayLieOutsideTheCodePage() throws IOException {
    WindowsFolder abroad =
        desk.with("USERPROFILE", Files.createDirectory(HOME.path().resolve("Дом 家")).toString());
    try {
      Result result = abroad.plinth("run", "--mode", "auto", "-c", "type notes.txt");

      assertThat(result.out()).as("%s", result).isEqualTo("one\r\n");
    } finally {
      abroad.plinth("stop");
    }
  }

  @Test
  void aCopyOutsideTheCodePageSaysWhyItCannotStart() throws IOException {
    Path copy = HOME.path().resolve("Плинт 台");
    try (Stream<Path> files = Files.walk(WindowsHome.DISTRIBUTION)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(WindowsHome.DISTRIBUTION.relativize(file)));
      }
    }

    Result result = desk.typed("\"" + copy.resolve("bin/plinth.cmd") + "\" status");

    assertThat(result.status()).as("%s", result).isEqualTo(125);
    assertThat(result.err()).contains("outside the code page", "Move it");
  }

  @Test
  void theCheckoutsScriptBuildsWhatIsMissing() throws IOException {
    Path checkout = Files.createDirectory(HOME.path().resolve("checkout"));
    String line =
        "\""
            + Files.copy(WindowsHome.CHECKOUT.resolve("plinth.cmd"), checkout.resolve("plinth.cmd"))
            + "\" status";
    assertThat(desk.typed(line).err()).contains("building needs Maven");

    desk.write(
        "../bin/mvn.cmd",
        "@mkdir supervisor\\target\\plinth\\bin\r\n@echo @echo built> supervisor\\target\\plinth\\bin\\plinth.cmd\r\n");

    assertThat(desk.typed(line).out()).isEqualToIgnoringNewLines("built");
  }

  private WindowsFolder.Started startTree(String idFile) {
    WindowsFolder.Started client =
        desk.start(
            ProbeProgram.words(
                WindowsFolder.PLINTH, run, "--", ProbeProgram.COMMAND, "await", idFile));
    eventually("the grandchild runs", () -> desk.has(idFile) || !client.process().isAlive());
    assertThat(isAlive(idFile)).isTrue();
    return client;
  }

  private Optional<ProcessHandle> process(String idFile) {
    return ProcessHandle.of(Long.parseLong(desk.read(idFile)));
  }

  private boolean isAlive(String idFile) {
    return process(idFile).filter(ProcessHandle::isAlive).isPresent();
  }
}
