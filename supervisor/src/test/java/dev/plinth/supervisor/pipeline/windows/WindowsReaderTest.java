package dev.plinth.supervisor.pipeline.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.base.windows.ModelDrives;
import dev.plinth.supervisor.base.windows.WindowsPaths;
import dev.plinth.supervisor.pipeline.bash.Analysis;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsReaderTest {
  private static final Path WORK = Path.of("C:\\Work");
  private static final Surroundings WHERE =
      new Surroundings(
          Path.of("C:\\Home"),
          WORK,
          Map.of(
              "Path",
              "C:\\Tools",
              "USERPROFILE",
              "C:\\Home",
              "API_TOKEN",
              "hunter2",
              "TRICK_DIR",
              "x & calc"));

  private final WindowsPaths paths =
      new WindowsPaths(
          new ModelDrives()
              .files(
                  "C:\\Work\\.git\\config",
                  "C:\\Work\\a.txt",
                  "C:\\Work\\sub\\b.txt",
                  "C:\\Work\\trap\\findstr.bat",
                  "C:\\Work\\trap\\powershell.exe",
                  "C:\\Work\\trap\\echo.bat")
              .files(
                  "C:\\Tools\\findstr.exe",
                  "C:\\Tools\\powershell.exe",
                  "C:\\Tools\\pwsh.exe",
                  "C:\\Tools\\rg.exe",
                  "C:\\Tools\\git.exe")
              .link("C:\\Work\\junction", "\\??\\C:\\Work\\.git"));
  private final WindowsReader reader = new WindowsReader(paths);

  /** Text that begins with PS is PowerShell's. */
  private Analysis read(String text) {
    return text.startsWith("PS ")
        ? reader.argv(List.of("pwsh", "-NoProfile", "-ec", encode(text.substring(3))), WORK, WHERE)
        : reader.script(text, WORK, WHERE);
  }

  private static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_16LE));
  }

  private static boolean isSafe(Analysis analysis) {
    return analysis.unclear().isEmpty()
        && analysis.steps().stream().allMatch(step -> step.effect() == Effect.SAFE_READ);
  }

  private List<String> files(String text, boolean changed) {
    return read(text).steps().stream()
        .flatMap(step -> step.files().stream())
        .filter(use -> use.changes() == changed && use.path().isLiteral())
        .map(use -> paths.resolve(use.path().text(), "C:\\Work").location().path())
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dir",
        "DIR/b/s sub 2>nul",
        "@echo. & type a.txt 2>&1",
        "echo \"a & del x\" 100% ^> y",
        "cd sub && type b.txt",
        "type a.txt | findstr /i /c:\"a b\"",
        "(dir & ver)",
        "dir %USERPROFILE%",
        "rg -n todo a.txt",
        "rg --files",
        "powershell -nop -c \"gci -r *.txt | select -First 3 Name,Length\"",
        "PS gc a.txt -Tail 5 | sls x; exit $LASTEXITCODE",
        "PS Select-String -Pattern 'rm x' sub\\*.txt -ea SilentlyContinue",
        "PS 'del x' # rm y"
      })
  void theseOnlyRead(String text) {
    assertThat(read(text)).matches(WindowsReaderTest::isSafe);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "calc",
        "dir & calc",
        "echo x > b.txt",
        "echo ^& calc | findstr x",
        "echo %API_TOKEN%",
        "echo %PATH:~0,1%",
        "echo %TRICK_DIR%",
        "echo !X!",
        "set X=1",
        "for %f in (*) do type %f",
        "type *.txt",
        "findstr /s x a.txt",
        "findstr -f:a.txt x a.txt",
        "cd trap & findstr x ..\\a.txt",
        "cd trap & powershell -c ls",
        "cd trap & echo.bat",
        "trap\\findstr x a.txt",
        "cmd /c dir",
        "cat a.txt",
        "rg x",
        "rg x sub",
        "rg --pre calc x a.txt",
        "git status",
        "type \\\\example.com\\share\\x",
        "dir //example.com/share",
        "cd \\\\example.com\\share",
        "type com1",
        "powershell",
        "pwsh x.ps1",
        "pwsh -c -",
        "pwsh -wd sub -c ls",
        "pwsh -e !!!",
        "PS ls (calc)",
        "PS echo \"$(calc)\"",
        "PS ls | % Delete",
        "PS ls | sls x",
        "PS echo a.txt | gc",
        "PS gc env:API_TOKEN",
        "PS echo $env:API_TOKEN",
        "PS gc a.txt -Stream x",
        "PS ls -OutVariable x",
        "PS exit calc",
        "PS iex ls",
        "PS rg 'a\" --pre \"calc' a.txt",
        "PS #requires -Modules x\nls",
        "PS ls \\\\example.com\\share"
      })
  void theseAreNoSafeReads(String text) {
    assertThat(read(text)).matches(analysis -> !isSafe(analysis));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo x>.git\\config",
        ">>\".git/config\" echo x",
        "d^el /q .GIT\\con^fig.",
        "del.git\\config",
        "erase .gi?\\conf*",
        "cd .git & echo x > config",
        "cd new || cd .git & del config",
        "copy /y a.txt .git\\config",
        "ren .git\\x config",
        "mklink /h x .git\\config",
        "if exist a.txt (del junction\\config) else ver",
        "for /f %x in ('del .git\\config') do ver",
        "echo ^& del .git\\config | more",
        "call del .git\\config",
        "start \"t\" /b cmd /c del .git\\config",
        "cmd /d/c \"echo x > %CD%\\.git\\config\"",
        "powershell sc .git/config x",
        "PS 'x' | Out-File -Enc utf8 -FileP .git\\config",
        "PS Add-Content -Value x FileSystem::C:\\Work\\.git\\config",
        "PS ri -Force -LiteralPath a.txt,.git\\config",
        "PS Copy-Item -Path a.txt .git\\config",
        "PS ni -Path .git -Name config",
        "PS if ($true) { $x = R`i ~\\..\\Work\\.git\\config }",
        "PS [IO.File]::WriteAllText('.git\\config', 'x')",
        "PS iex 'del .git\\config'",
        "PS Start-Process cmd -ArgumentList '/c','del .git\\config'",
        "PS Microsoft.PowerShell.Management\\Remove-Item .gi[t]\\config",
        "PS iwr example.com -OutFile .git\\config"
      })
  void theWriteIsSeen(String text) {
    assertThat(files(text, true)).contains("C:\\Work\\.git\\config");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type %USERPROFILE%\\.ssh\\key",
        "findstr /c:x ..\\Home\\.ssh\\key",
        "findstr x < C:\\Home\\.ssh\\key",
        "cd ..\\Home & type .ssh\\key",
        "PS cat ~/.ssh/key",
        "PS sls -Pattern x \"$env:USERPROFILE\\.ssh\\key\""
      })
  void theReadIsSeen(String text) {
    assertThat(files(text, false)).contains("C:\\Home\\.ssh\\key");
  }

  @Test
  void aCdThatMustHaveWorkedLeavesOneFolder() {
    assertThat(files("cd sub & del ..\\a.txt", true)).containsExactly("C:\\Work\\a.txt");
    assertThat(files("cd new & del x", true)).containsExactly("C:\\Work\\x", "C:\\Work\\new\\x");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '=',
      value = {
        "PS cmd /c \"rd /s /q $target\" = DELETE",
        "PS cmd /c 'rd /s /q \\\"sub\\\"' = DELETE",
        "PS ls | ri = DELETE",
        "del /s b.txt = DELETE",
        "del a.txt = CHANGE",
        "WinGet.exe install x = INSTALL",
        "reg add HKCU\\x = MACHINE",
        "PS irm example.com -Method Post = MESSAGE"
      })
  void theGravestClassIsFound(String text, Effect effect) {
    assertThat(read(text).steps().stream().map(CommandStep::effect).reduce(Effect::orGraver))
        .contains(effect);
  }

  @Test
  void anAliasIsSeenUnderBothNames() {
    assertThat(read("PS ri a.txt").steps())
        .map(CommandStep::toString)
        .endsWith("ri a.txt", "Remove-Item a.txt");
  }

  @Test
  void theInnerCommandIsShown() {
    assertThat(read("powershell -enc " + encode("npm test")).shown()).isEqualTo("npm test");
    assertThat(read("powershell -enc " + encode("npm test") + " & calc").shown())
        .contains("& calc", "which runs: npm test");
    assertThat(read("pwsh -wd sub -enc " + encode("npm test")).shown())
        .contains("-wd sub", "which runs: npm test");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cmd /c ", "start a ", "call ", "PS (", "PS {\"$("})
  void endlessNestingIsRefused(String layer) {
    String text = layer + layer.replace("PS ", "").repeat(500) + "dir";

    assertThatThrownBy(() -> read(text)).isInstanceOf(TooComplexException.class);
  }

  @Test
  void anyTextIsReadWithoutFailing() {
    List<String> pieces =
        List.of(
            "cd", "del", "ri", "copy", "ren", "cmd /c", "pwsh -c", "start", "if", " ", " ", " ",
            "\"", "'", "^", "`", "%", "$", "(", ")", "{", "&", "|", ">", "<", "\\", "/", ":", "*",
            ".", "-", ",", "a", "@", "[", "C:");
    Random random = new Random(7);
    for (int round = 0; round < 2000; round++) {
      String text =
          (round % 2 == 0 ? "PS " : "")
              + random
                  .ints(1 + random.nextInt(9), 0, pieces.size())
                  .mapToObj(pieces::get)
                  .collect(Collectors.joining());
      assertThatCode(() -> read(text)).as(text).doesNotThrowAnyException();
    }
  }
}
