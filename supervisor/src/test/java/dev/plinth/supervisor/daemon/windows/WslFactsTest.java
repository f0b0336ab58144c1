package dev.plinth.supervisor.daemon.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the snapshot's script in a real login shell, with a stand-in wslpath. */
@EnabledOnOs(OS.LINUX)
class WslFactsTest {
  @TempDir Path home;

  @Test
  void findsTheLinuxPlinthOnTheLoginPath() throws Exception {
    program("windows/plinth", "");
    program("my tools/plinth", "");

    WslFacts snapshot = snapshot("C:\\a b", "C:\\$x");

    assertThat(snapshot.plinth()).isEqualTo(home + "/my tools/plinth");
    assertThat(snapshot.searchPath()).startsWith(home + "/windows:");
    assertThat(snapshot.translated()).containsExactly("/mnt/c/a b", "/mnt/c/$x");
    assertThatThrownBy(() -> snapshot("C:\\", "E:\\x"))
        .hasMessageContaining("E:\\x has no path inside Ubuntu");
  }

  @Test
  void aPlinthOnAWindowsDriveDoesNotCount() throws Exception {
    program("windows/plinth", "");

    assertThatThrownBy(() -> snapshot("C:\\")).hasMessageContaining("not installed inside Ubuntu");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void wslsOwnMessageIsReadInEitherEncoding(String encoding) throws IOException {
    byte[] message = "指定された名前はありません。\r\n".getBytes(encoding);

    assertThatThrownBy(() -> WslFacts.read(-1, message, List.of("C:\\")))
        .hasMessageContaining("(指定された名前はありません。)");
  }

  private WslFacts snapshot(String... paths) throws Exception {
    program(
        "my tools/wslpath",
        "case $1$2$3 in -w*/windows) echo C:;; -w*) echo //wsl;; -a-uC:*) echo \"/mnt/c/${3#???}\";; *) exit 1;; esac");
    Files.writeString(
        home.resolve(".profile"),
        "printf hello; PATH=\"$HOME/windows:.:$HOME/my tools:/usr/bin:/bin\"\n");
    ProcessBuilder builder =
        new ProcessBuilder(WslFacts.command(List.of(paths))).redirectErrorStream(true);
    builder.environment().putAll(Map.of("HOME", home.toString(), "WSL_DISTRO_NAME", "Ubuntu"));
    Process shell = builder.start();
    byte[] output = shell.getInputStream().readAllBytes();
    return WslFacts.read(shell.waitFor(), output, List.of(paths));
  }

  private void program(String name, String script) throws IOException {
    Path file = home.resolve(name);
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, "#!/bin/sh\n" + script).toFile().setExecutable(true))
        .isTrue();
  }
}
