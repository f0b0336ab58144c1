package dev.plinth.supervisor.daemon.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WslRequestTest {
  private static WslRequest read(String directory, String line) {
    return WslRequest.of(
        List.of(line.split(" ")), directory, path -> path.replace("W:", "\\\\wsl$\\Mapped"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "run -c --wsl",
        "run -- ls --wsl",
        "run ls --wsl",
        "run -- type \\\\wsl$\\Ubuntu\\x",
        "stop"
      })
  void otherCallsStayOnWindows(String line) {
    assertThat(read("C:\\work", line)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "\\\\wsl$\\Ubuntu\\srv, Ubuntu",
    "\\\\WSL.localhost\\Ubuntu-24.04, Ubuntu-24.04",
    "W:\\srv, Mapped"
  })
  void aFolderInsideADistributionPicksIt(String directory, String distribution) {
    assertThat(read(directory, "run -c ls").distribution()).isEqualTo(distribution);
    assertThat(read(directory, "session start").distribution()).isEqualTo(distribution);
  }

  @Test
  void onlyWindowsPathsAreMarkedForTranslation() {
    WslRequest request =
        read("C:\\work", "run --wsl --profile ci --workspace=.. --report /tmp/r -- cat D:/a b\\c");

    assertThat(request.distribution()).isNull();
    assertThat(request.arguments())
        .containsExactly(
            "run",
            "--profile",
            "ci",
            "--workspace",
            "C:\\",
            "--report",
            "/tmp/r",
            "--",
            "cat",
            "D:\\a",
            "b\\c");
    assertThat(request.windowsPaths()).containsExactly("C:\\work", "C:\\", "D:\\a");
  }

  @Test
  void whatTheDistributionCannotReachIsRefused() {
    assertThatThrownBy(() -> read("\\\\wsl$\\Ubuntu\\srv", "run --wsl=Debian -c ls"))
        .hasMessageContaining("--wsl=Ubuntu");
    assertThatThrownBy(() -> read("\\\\example.com\\share", "run --wsl -c ls"))
        .hasMessageContaining("cannot be reached");
    assertThatThrownBy(() -> read("C:\\", "run --wsl=--unregister -c ls"))
        .hasMessageContaining("not the name");
  }
}
