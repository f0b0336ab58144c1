package dev.plinth.platform.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PermissionsTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void checkExplainsAndRunsNothing() throws IOException {
    Folder project = HOME.newProject();
    assertThat(project.plinth("check", "--mode", "full-auto", "-c", "perl -e 1 > made").status())
        .isZero();
    assertThat(project.has("made")).isFalse();

    Result asked = project.plinth("check", "-c", "touch 'made\u001b[2J'");
    assertThat(asked.status()).isEqualTo(3);
    assertThat(asked.out()).startsWith("ask: ").contains("mode.ask").doesNotContain("\u001b");

    Result denied = project.plinth("check", "--json", "--mode", "yolo", "--write", ".git/config");
    assertThat(denied.status()).isEqualTo(1);
    JsonNode json = new ObjectMapper().readTree(denied.out());
    assertThat(json.get("decision").asText()).isEqualTo("deny");
    assertThat(json.get("stage").asText()).isEqualTo("floor");
    assertThat(json.get("reason").asText()).contains(".git/config");
    assertThat(HOME.folder().has(".tree-sitter")).isFalse();
  }

  @Test
  void checkWantsExactlyOneCall() {
    Folder project = HOME.newProject();
    assertThat(project.plinth("check").status()).isEqualTo(125);
    assertThat(project.plinth("check", "-c", "ls", "--read", "a").err()).contains("one call");
  }

  @Test
  void oneDeniedSegmentStopsTheWholeLine() {
    Folder project = HOME.newProject();
    String profile = HOME.profile("[rules]\ndeny = ['sh(mkdir:*)']");
    Result refused =
        project.plinth("run", "--mode", "yolo", "--profile", profile, "-c", "touch a; mkdir b");
    assertThat(refused.status()).isEqualTo(126);
    assertThat(refused.err()).contains("sh(mkdir:*)");
    assertThat(project.has("a")).isFalse();

    project.plinth("run", "--mode", "yolo", "--profile", profile, "-c", "touch a; echo 'mkdir b'");
    assertThat(project.has("a")).isTrue();
  }

  @Test
  @NeedsBroker
  void aDenyRuleStopsAProgramThatAScriptStarts() {
    Folder project = HOME.newProject();
    String profile = HOME.profile("[rules]\ndeny = ['sh(mkdir -p:*)']");
    Result result =
        project.contained("mkdir plain; /bin/mkdir deep/er -vp; touch after", "--profile", profile);
    assertThat(result.err()).contains("sh(mkdir -p:*)");
    assertThat(project.has("deep")).isFalse();
    assertThat(project.has("plain")).isTrue();
    assertThat(project.has("after")).isTrue();
  }

  @Test
  void aWrongSafeReadEntryCostsNothing() {
    Folder project = HOME.newProject();
    project.bare("printf '#!/bin/sh\\necho ran; echo x > made\\n' > peek; chmod +x peek");
    String profile = HOME.profile("[commands]\nsafe_read = ['./peek']");
    assertThat(project.plinth("run", "--mode", "auto", "--profile", profile, "--", "./peek").out())
        .isEqualTo("ran\n");
    assertThat(project.has("made")).isFalse();

    project.plinth("run", "--mode", "full-auto", "--profile", profile, "--", "./peek");
    assertThat(project.has("made")).isTrue();
  }

  @Test
  void replayShowsWhatAnotherModeOrProfileWouldChange() throws IOException {
    Folder project = HOME.newProject();
    project.plinth("run", "--mode", "full-auto", "-c", "perl -e 1 > made");
    project.plinth("run", "--mode", "full-auto", "--", "ls");
    project.bare("rm made");
    String only = "--workspace=" + project.path();

    assertThat(project.plinth("replay", only).out()).isEqualTo("0 of 2 decisions would change.\n");
    assertThat(project.plinth("replay", only, "--mode", "auto").out())
        .contains("allow -> ask", "sh(perl -e 1", "1 of 2");
    String profile = HOME.profile("[rules]\ndeny = ['sh(ls)']");
    JsonNode change =
        new ObjectMapper()
            .readTree(project.plinth("replay", only, "--json", "--profile", profile).out());
    assertThat(change.get("subject").asText()).isEqualTo("ls");
    assertThat(change.get("was").asText()).isEqualTo("allow");
    assertThat(change.get("decision").asText()).isEqualTo("deny");
    assertThat(project.has("made")).isFalse();
  }

  @Test
  void aDeepCommandIsRefusedAndTheSupervisorGoesOn() {
    Folder project = HOME.newProject();
    String deep = "echo " + "$(".repeat(10_000) + "ls" + ")".repeat(10_000);
    Result result = project.plinth("run", "--mode", "yolo", "-c", deep);
    assertThat(result.status()).isEqualTo(126);
    assertThat(result.err()).contains("levels deep").hasSizeLessThan(2_000);
    assertThat(project.plinth("run", "--mode", "yolo", "-c", "echo $(echo ok)").out())
        .isEqualTo("ok\n");
  }
}
