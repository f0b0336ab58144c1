package dev.plinth.platform.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What agents' own file tools write. The test makes each write, as the agent would. */
class HookWritesTest {
  @RegisterExtension static final Home HOME = new Home();

  private final Folder project = HOME.newProject();
  private final FakeAgent claude = new FakeAgent("claude", project).inMode("bypassPermissions");

  @BeforeAll
  static void install() {
    FakeAgent.SETTINGS.keySet().forEach(agent -> HOME.folder().plinth("install", agent));
    HOME.folder().plinth("mode", "full-auto");
  }

  @Test
  @NeedsBroker
  void whatAToolWroteIsPlinthsOwnWork() {
    write("new/scratch.js", "1");
    assertThat(claude.run("rm -r new").status()).isZero();
    claude.run("sed -i s/one/two/ tracked.txt");
    assertThat(edit("two", "three")).isEmpty();
    project.write("tracked.txt", "three\n");
    assertThat(claude.shell("git restore tracked.txt").decision()).isEqualTo("allow");
    assertThat(project.plinth("diff").out()).contains("-two", "+three");

    // The agent never makes this one.
    assertThat(edit("three", "four")).isEmpty();
    String session = Records.logged(project).get(0).path("session").asText();
    Result undone = project.plinth("undo", "--session", session);
    assertThat(undone.status()).as("%s", undone).isZero();
    assertThat(project.read("tracked.txt")).isEqualTo("one\n");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void whatThePersonWroteInsteadStaysTheirs() {
    assertThat(decisionOnWriting(project.path() + "/notes.txt", "the agent's")).isEmpty();
    assertThat(edit("one", "two")).isEmpty();
    project.write("notes.txt", "the person's");
    project.write("tracked.txt", "one, two and the person's\n");
    for (int round = 0; round < 2; round++) {
      assertThat(claude.shell("rm notes.txt").reason()).contains("always.delete");
      assertThat(claude.shell("git restore tracked.txt").decision()).isEqualTo("deny");
      project.plinth("undo");
      assertThat(project.read("notes.txt") + project.read("tracked.txt"))
          .contains("person'sone, two");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aPatchIsUndoneWithItsMovesAndDeletions() {
    project.bare("echo old > old.txt; git add .; git commit -qm old");
    String patch =
        "*** Update File: tracked.txt\n*** Move to: moved.txt\n@@\n-one\n+two\n*** Delete File: old.txt\n";
    assertThat(
            new FakeAgent("codex", project)
                .call("apply_patch", Map.of("command", patch))
                .decision())
        .isEmpty();
    project.bare("echo two > moved.txt; rm tracked.txt old.txt");
    String session = Records.logged(project).get(0).path("session").asText();
    assertThat(project.plinth("undo", "--session", session).status()).isZero();
    assertThat(project.bare("git status --porcelain")).isEmpty();
  }

  @Test
  @NeedsBroker
  void toolsAndCommandsShareTempAndLeaveOthersFilesThere() {
    String name = "/tmp/plinth-test-" + UUID.randomUUID();
    project.write(name + "-theirs", "theirs");
    try {
      write(name + "/deep/a", "tool");
      assertThat(claude.run("echo command >> %s/deep/a; echo b > %<s-b".formatted(name)).status())
          .isZero();
      assertThat(project.read(name + "/deep/a")).isEqualTo("toolcommand\n");
      write(name + "-b", "again");

      assertThat(decisionOnWriting(name + "-theirs", "x")).isEqualTo("deny");
      project.write(
          "try.sh",
          "echo x > %s-theirs; rm -f %<s-theirs; ln -s ~/.bashrc %<s-link".formatted(name));
      claude.run("sh try.sh");
      assertThat(project.read(name + "-theirs")).isEqualTo("theirs");
      assertThat(decisionOnWriting(name + "-link", "x")).isEqualTo("deny");
      project.plinth("session", "end", Records.logged(project).get(0).path("session").asText());
      assertThat(project.bare("echo " + name + "*")).isEqualTo(name + "-theirs\n");
    } finally {
      project.bare("rm -rf " + name + "*");
    }
  }

  @Test
  void plansAndMemoryAreWritableAndNothingThatRuns() {
    String own = HOME.path() + "/.claude/";
    String memory =
        "projects/" + project.path().toString().replaceAll("[^a-zA-Z0-9]", "-") + "/memory/";
    project.bare(
        "mkdir -p ~/.claude/plans; cd ~/.claude; echo x > CLAUDE.md; ln -s ../CLAUDE.md plans/link.md; ln CLAUDE.md plans/hard.md");
    for (String name : List.of("plans/a.md", memory + "MEMORY.md")) {
      assertThat(decisionOnWriting(own + name, "x")).as(name).isEmpty();
      assertThat(claude.shell("echo x > " + own + name).decision()).isEqualTo("deny");
    }
    for (String name :
        List.of(
            "settings.json",
            "CLAUDE.md",
            "plans/../agents/a.md",
            "plans/a.sh",
            "plans/link.md",
            "plans/hard.md",
            "plans/.claude/commands/a.md",
            memory + "skills/a/SKILL.md",
            "projects/-other/memory/MEMORY.md")) {
      assertThat(decisionOnWriting(own + name, "x")).as(name).isEqualTo("deny");
    }
  }

  @Test
  void aSignalFromTheAgentEndsTheWholeTreeAndKeepsItsOutput() {
    String seconds = HostProcesses.uniqueSeconds();
    project.write(
        "slow.sh",
        "trap '' TERM; echo began; setsid sleep %s & touch up; sleep %<s".formatted(seconds));
    String script = "%s > out & until [ -e up ]; do sleep .05; done; kill $!; wait $! || echo $?";
    assertThat(project.bare(script.formatted(claude.shell("sh slow.sh; true").command())))
        .isEqualTo("143\n");
    assertThat(HostProcesses.withText(seconds)).isEmpty();
    assertThat(project.read("out")).isEqualTo("began\n");
  }

  @Test
  @Tag("once")
  void aPayloadIsBoundedByItsPartsAndMayHoldALongText() {
    String payload =
        claude.payload("Write", Map.of("file_path", "big", "content", "TEXT")).toString();
    assertThat(claude.send(payload.replace("TEXT", "x".repeat(21_000_000))).status()).isZero();
    Result many = claude.send(payload.replace("\"TEXT\"", "[" + "{},".repeat(5_000_000) + "{}]"));
    assertThat(many.status()).isEqualTo(2);
    assertThat(many.err()).contains("200000 parts");
  }

  private void write(String name, String text) {
    assertThat(decisionOnWriting(project.path().resolve(name).toString(), text)).isEmpty();
    project.write(name, text);
  }

  private String decisionOnWriting(String path, String text) {
    return claude.call("Write", Map.of("file_path", path, "content", text)).decision();
  }

  private String edit(String from, String to) {
    return claude
        .call("Edit", Map.of("file_path", "tracked.txt", "old_string", from, "new_string", to))
        .decision();
  }
}
