package dev.plinth.platform.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@DisabledOnOs(OS.WINDOWS)
class ExportTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void printsTheProfilesPolicyWithPathsEscaped() {
    HOME.folder().write("a\")\n(allow default)/file", "");
    Folder project = HOME.folder().in("a\")\n(allow default)");
    Result result =
        project.plinth(
            "profile", "export", "--target", "macos", HOME.profile("[network]\nlisten = [3000]"));
    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out())
        .startsWith("(version 1)\n(deny default")
        .contains(
            "(allow file-write* (subpath \"" + HOME.path() + "/a\\\")\\x0a(allow default)\"))",
            "localhost:3000")
        .doesNotContain("\n(allow default)");
  }

  @Test
  void planModeExportsNothingWritableButHereDocuments() {
    Result result =
        HOME.newProject()
            .plinth("profile", "export", "--target", "macos", HOME.profile("mode = \"plan\""));
    assertThat(result.out()).startsWith("(version 1)");
    assertThat(result.out().lines().filter(line -> line.contains("(allow file-write* ")))
        .singleElement()
        .asString()
        .contains("^/private/tmp/sh-thd-[0-9]+$");
  }

  @Test
  void anotherTargetIsRefused() {
    Result result = HOME.newProject().plinth("profile", "export", "--target", "linux");
    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains("--target macos");
  }
}
