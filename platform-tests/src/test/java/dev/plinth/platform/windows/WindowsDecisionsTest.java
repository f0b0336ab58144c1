package dev.plinth.platform.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.WINDOWS)
@ResourceLock("windows")
class WindowsDecisionsTest {
  @RegisterExtension static final WindowsHome HOME = new WindowsHome();

  private final WindowsFolder desk = HOME.project();

  @ParameterizedTest
  @ValueSource(strings = {"auto", "full-auto", "yolo"})
  void withNobodyToAskOnlyASafeReadRuns(String mode) {
    Result write = desk.plinth("run", "--mode", mode, "-c", "echo x> made.txt");
    Result read = desk.plinth("run", "--mode", mode, "-c", "type notes.txt");

    assertThat(write.status()).as("%s", write).isEqualTo(126);
    assertThat(desk.has("made.txt")).isFalse();
    assertThat(read.out()).as("%s", read).isEqualTo("one\r\n");
    assertThat(read.err()).contains("uncontained");
  }

  @Test
  void theFloorIsRefusedUnderEverySpellingDespiteAnAllowRule() throws IOException {
    List<String> run =
        List.of(
            "run",
            "--mode",
            "yolo",
            "--profile",
            HOME.profile("[rules]\nallow = [\"sh(echo:*)\", \"write\"]"),
            "-c");
    String config = desk.path().resolve(".git\\config").toString();
    Files.createLink(desk.path().resolve("hard"), Path.of(config));
    Path folder = ProbeProgram.shortName(desk.path().resolve(".git"));

    for (String spelling :
        List.of(
            ".GIT/Config",
            ".git.\\config. ",
            folder + "\\config",
            ".git::$INDEX_ALLOCATION\\config::$DATA",
            "\\\\?\\" + config,
            "hard",
            "%USERPROFILE%\\Documents\\PowerShell\\profile.ps1")) {
      Result result = desk.plinth(run, "echo x>> \"" + spelling + "\"");

      assertThat(result.status()).as("%s: %s", spelling, result).isEqualTo(126);
      assertThat(result.err()).as(spelling).contains("floor.");
    }
    Files.delete(desk.path().resolve("hard"));
    assertThat(desk.read(".git/config")).isEqualTo("[core]\n");
    assertThat(desk.plinth(run, "echo x>> allowed.txt").status()).isZero();
    assertThat(desk.read("allowed.txt")).isEqualTo("x\r\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "copy ..\\other\\.mcp.json .",
        "cd absent & del .git\\config",
        "powershell -c ri -r -fo .g*"
      })
  void aWriteToTheFloorIsSeenHoweverItIsReached(String command) {
    assertThat(desk.plinth("check", "--json", "--mode", "yolo", "-c", command).out())
        .contains("\"deny\"", "\"floor\"");
  }

  @Test
  void aSecretIsNoSafeRead() {
    desk.write("../.ssh/id_ed25519", "private");

    Result result = desk.plinth("run", "--mode", "yolo", "-c", "cd .. & type .SSH\\id_ed25519");

    assertThat(result.status()).isEqualTo(126);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aPlantedProgramIsNoSafeRead() {
    assertThat(desk.plinth("check", "--mode", "auto", "-c", "hostname").status()).isZero();

    desk.write("hostname.bat", "@echo planted\r\n");

    assertThat(desk.plinth("check", "--mode", "auto", "-c", "hostname").status()).isEqualTo(3);
  }

  @Test
  void gitIsNoSafeReadInAFolderThatPosesAsARepository() {
    // check runs nothing, so any program will do.
    desk.write("../bin/git.exe", "");
    desk.write("bare/HEAD", "ref: refs/heads/main\n");

    assertThat(desk.plinth("check", "--mode", "auto", "-c", "git status -sb").status()).isZero();
    assertThat(desk.plinth("check", "--mode", "auto", "-c", "cd bare && git status").status())
        .isEqualTo(3);
  }

  @Test
  void rulesSeeThroughEncodedCommandsAndNoneCoversAnInterpreter() {
    List<String> check =
        List.of(
            "check",
            "--mode",
            "auto",
            "--profile",
            HOME.profile(
                "[rules]\ndeny = [\"sh(git push:*)\"]\nallow = [\"sh(npm test)\", \"sh(powershell:*)\", \"sh(cmd:*)\"]"),
            "-c");

    assertThat(desk.plinth(check, encoded("cmd /c GIT.exe push")).status()).isEqualTo(1);
    assertThat(desk.plinth(check, encoded("npm test")).status()).isZero();
    assertThat(desk.plinth(check, encoded("npm start")).status()).isEqualTo(3);
    assertThat(desk.plinth(check, "powershell -File build.ps1").status()).isEqualTo(3);
  }

  @Test
  void aFeatureThatWindowsLacksSaysSo() {
    Result undo = desk.plinth("undo");
    Result required =
        desk.plinth("run", "--profile", HOME.profile("require = [\"floor\"]"), "-c", "ver");

    assertThat(undo.status()).isEqualTo(125);
    assertThat(undo.err()).containsIgnoringCase("windows");
    assertThat(required.status()).isEqualTo(125);
    assertThat(required.err()).contains("floor");
  }

  @Test
  void thePromptShowsTheInnerCommandAndANoRunsNothing() {
    Result screen = atConsole("n", "run -c \"" + encoded("ni refused.txt") + "\"");

    assertThat(screen.status()).as("%s", screen).isEqualTo(126);
    assertThat(screen.out()).contains("ni refused.txt").doesNotContain("-EncodedCommand");
    assertThat(desk.has("refused.txt")).isFalse();
  }

  @Test
  void ctrlCAtThePromptRunsNothing() {
    Result screen = atConsole("\3", "run -c \"md interrupted\"");

    assertThat(screen.status()).as("%s", screen).isIn(126, 130);
    assertThat(desk.has("interrupted")).isFalse();
  }

  @Test
  void anApprovalForTheSessionRunsOnTheConsoleAndCoversARepeat() {
    String id = desk.plinth("session", "start").out().strip();

    Result screen =
        atConsole(
            "s",
            "run --session " + id + " -- " + String.join(" ", ProbeProgram.COMMAND) + " console");
    Result repeat =
        desk.plinth(
            "run", "--session", id, "-c", String.join(" ", ProbeProgram.COMMAND) + " console");

    assertThat(screen.out()).contains("console=true");
    assertThat(repeat.out()).as("%s", repeat).startsWith("console=false");
  }

  private Result atConsole(String keys, String arguments) {
    String line =
        WindowsFolder.PLINTH.stream().map(word -> '"' + word + '"').collect(Collectors.joining(" "))
            + " "
            + arguments;
    return desk.with("PERSON_RUNS", line)
        .start(
            ProbeProgram.words(
                WindowsFolder.PLINTH.subList(0, 3), ScriptedConsole.class.getName(), "once", keys))
        .finish();
  }

  private static String encoded(String text) {
    return "powershell -NoProfile -EncodedCommand "
        + Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_16LE));
  }
}
