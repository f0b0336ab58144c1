package dev.plinth.supervisor.base.windows;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PathSyntaxTest {
  private static final String HERE = "C:\\work\\project";

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".git\\config",
        ".git/config",
        "./x/../.git//config",
        ".git.\\config",
        ".git\\config. . ",
        "c:.git\\config",
        "\\work\\project\\.git\\config",
        "C:\\..\\work\\project\\.git\\config",
        ".git\\config::$DATA",
        ".git\\config:notes",
        ".git::$INDEX_ALLOCATION\\config",
        ".git:$I30:$INDEX_ALLOCATION\\config",
        "\\\\?\\C:\\work\\project\\.git\\config",
        "\\??\\C:\\work\\project\\.git\\config",
        "\\\\.\\c:\\work\\project\\.git\\config.",
        "//?/C:/work/project/.git/config",
        "\\\\localhost\\c$\\work\\project\\.git\\config",
        "\\\\?\\UNC\\127.0.0.1\\C$\\work\\project\\.git\\config"
      })
  void everySpellingNamesTheSameFile(String spelling) {
    assertThat(PathSyntax.parse(spelling, HERE))
        .isEqualTo(new WindowsLocation.Local(HERE + "\\.git\\config"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\\\\example.com\\share\\x",
        "//example.com/share/x",
        "\\/example.com\\share\\..\\x",
        "\\\\?\\UNC\\example.com\\share\\x",
        "\\\\.\\unc\\example.com\\share\\x",
        "\\??\\UNC\\example.com\\share\\x"
      })
  void aShareIsKnownFromItsSpellingAlone(String spelling) {
    assertThat(PathSyntax.parse(spelling, HERE))
        .isEqualTo(new WindowsLocation.Remote("\\\\example.com\\share\\x"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "D:x",
        "\\\\?\\GLOBALROOT\\Device\\Mup\\example.com\\x",
        "\\\\.\\PhysicalDrive0",
        "\\\\.\\pipe\\x",
        "\\\\.\\C:\\..\\UNC\\example.com\\x",
        "\\\\?\\C:\\work\\.git.",
        ".git..\\config",
        ".git \\config",
        ".. \\x",
        ".git.::$DATA",
        ".gi<",
        "\\\\example.com"
      })
  void whatCouldBeAnyFileIsUnknown(String spelling) {
    assertThat(PathSyntax.parse(spelling, HERE)).isInstanceOf(WindowsLocation.Unknown.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"nul", "NUL:", "\\\\.\\nul", "Nul."})
  void theNullDeviceIsNoFile(String spelling) {
    assertThat(PathSyntax.parse(spelling, HERE)).isEqualTo(new WindowsLocation.Device("NUL"));
  }

  @Test
  void aDeviceNameWithAnEndingIsAFileAsOnWindows11() {
    assertThat(PathSyntax.parse(".git\\con.txt", HERE))
        .isEqualTo(new WindowsLocation.Local(HERE + "\\.git\\con.txt"));
  }
}
