package dev.plinth.profiles.floor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.ScopeFixture;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "the shells have other names")
class SearchPathTest extends ScopeFixture {
  @Test
  void aWideGrantLeavesAFolderOnPathClosed() throws IOException {
    environment.put("PATH", "/usr/bin:" + path("~/.kit/bin"));
    link("~/.kit/bin/tool", "~/.kit/global/tool.js");
    link("~/.kit/bin/mine", "cli.js");
    FileRules answered = scope().granting(List.of("~/.kit"));
    assertThat(rule(answered.judgeWrite(path("~/.kit/bin/a").toString(), Act.CREATE)))
        .isEqualTo("outside");

    profile("filesystem.write = ['~']");
    assertThat(creating("~/.kit/bin/a")).isEqualTo("outside");
    assertThat(creating("~/.kit/global/tool.js")).isEqualTo("outside");
    assertThat(verdict("~/.kit", Act.MOVE_AWAY)).isEqualTo("outside");
    assertThat(creating("~/.kit/install/a")).isEqualTo("allowed");
    assertThat(creating("cli.js")).isEqualTo("allowed");
  }

  @Test
  void aProgramThatIsLinkedIntoAGrantOrACacheStaysClosed() throws IOException {
    environment.put("PATH", path("~/.local/bin").toString());
    link("~/.local/bin/t", "~/tools/current/t");
    link("~/tools/current", "~/tools/x");
    link("~/.local/bin/cached", "~/.npm/c/cli.js");
    link("~/.local/bin/mine", "cli.js");
    profile("filesystem.write = ['~/tools']");
    assertThat(creating("~/tools/x/t")).isEqualTo("outside");
    assertThat(verdict("~/tools/current", Act.REPLACE)).isEqualTo("outside");
    assertThat(verdict("~/tools/x", Act.MOVE_AWAY)).isEqualTo("outside");
    assertThat(creating("~/.npm/c/cli.js")).isEqualTo("outside");
    assertThat(creating("~/tools/x/data")).isEqualTo("allowed");
    assertThat(creating("cli.js")).isEqualTo("allowed");
  }

  @Test
  void aGrantOfTheFolderItselfOpensAllButShells() throws IOException {
    environment.put("PATH", path("~/.bun/bin").toString());
    profile("filesystem.write = ['~/.bun', '~/.bun/bin']");
    assertThat(creating("~/.bun/bin/tool")).isEqualTo("allowed");
    assertThat(creating("~/.bun/bin/zsh")).isEqualTo("floor.startup");
  }

  @Test
  void anActiveVenvCanBeRemadeButGetsNoShell() throws IOException {
    environment.put("PATH", path(".venv/bin") + ":tools");
    write("clean/bin/python", "");
    write("planted/bin/bash", "");
    assertThat(creating(".venv/bin/bash")).isEqualTo("floor.startup");
    assertThat(creating("tools/sh")).isEqualTo("floor.startup");
    assertThat(creating(".venv/bin/python")).isEqualTo("allowed");
    assertThat(verdict(".venv", Act.MOVE_AWAY)).isEqualTo("allowed");
    assertThat(arriving("clean", false)).isEqualTo("allowed");
    assertThat(arriving("planted", false)).isEqualTo("floor.startup");
    assertThat(arriving("clean", true)).isEqualTo("floor.startup");
  }

  private String arriving(String source, boolean link) {
    return rule(scope().judgeArrival(path(source).toString(), path(".venv").toString(), link));
  }
}
