package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A change to someone's work runs unasked only if git or undo can take it back. */
@EnabledOnOs(OS.LINUX)
class KeepingTest {
  @RegisterExtension static final Home HOME = new Home();

  /** Past the cap on one file. It is sparse, and so costs nothing. */
  private static final String MAKE_HUGE = "echo mine > huge; truncate -s 5G huge";

  private Folder project;

  @BeforeEach
  void makeAProject() {
    project = HOME.newProject();
  }

  private void succeeds(String script) {
    Result result = project.contained("set -e\n" + script);
    assertThat(result.status()).as("%s", result).isZero();
  }

  private void undo() {
    Result result = project.plinth("undo");
    assertThat(result.status()).as("%s", result).isZero();
  }

  private String hugeNow() {
    return project.bare("head -c 4 huge && stat -c ' %s' huge || true").strip();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo x > huge",
        "truncate -s 0 huge",
        "echo x > new; mv new huge",
        "echo x > huge.gz; rm huge",
        "ln huge twin; echo x > twin",
        "chmod 600 huge; echo x > huge"
      })
  @NeedsBroker
  void whatCannotBeKeptIsNotChangedUnasked(String script) {
    project.bare(MAKE_HUGE);
    assertThat(project.contained("set -e; " + script).err()).contains("ask.delete", "4 GiB");
    assertThat(hugeNow()).isEqualTo("mine 5368709120");
    project.bare(script);
    assertThat(hugeNow()).isNotEqualTo("mine 5368709120");
  }

  @Test
  @NeedsBroker
  void thePersonCanApproveIt() {
    project.bare(MAKE_HUGE);
    project.write("job.sh", "echo x > huge; echo y >> huge");
    try (Terminal terminal =
        Terminal.plinth(project, "run", "--mode", "full-auto", "--", "sh", "job.sh")) {
      terminal.await("Plinth asks").await("4 GiB").await("> ").type("y");
      assertThat(terminal.exitStatus()).isZero();
      assertThat(terminal.output()).containsOnlyOnce("Plinth asks");
    }
    assertThat(project.read("huge")).isEqualTo("x\ny\n");
  }

  @Test
  void gatedGitMeetsTheSameQuestion() {
    project.bare(
        "git switch -qc other; echo x > huge; git add huge; git commit -qm huge\n"
            + "git switch -qc work HEAD~; echo huge >> .git/info/exclude; "
            + MAKE_HUGE);
    assertThat(project.contained("git switch other").err()).contains("4 GiB");
    assertThat(hugeNow()).isEqualTo("mine 5368709120");
  }

  @Test
  void soDoesTheWriteTool() {
    project.bare(MAKE_HUGE);
    project.write(
        "client.py",
        """
        import json, subprocess, sys
        server = subprocess.Popen([sys.argv[1], "mcp", "--mode", "full-auto"],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        def send(method, params, **id):
            message = dict(jsonrpc="2.0", method=method, params=params, **id)
            print(json.dumps(message), file=server.stdin, flush=True)
            if id: print(server.stdout.readline())
        send("initialize", dict(protocolVersion="2025-06-18", capabilities={},
                                clientInfo=dict(name="test", version="1")), id=1)
        send("notifications/initialized", {})
        for id, path in (2, "huge"), (3, "tracked.txt"):
            send("tools/call", dict(name="write", arguments=dict(path=path, content="x")), id=id)
        server.stdin.close()
        server.wait()
        """);
    assertThat(project.bare("python3 client.py " + Folder.PLINTH)).contains("4 GiB");
    assertThat(project.read("tracked.txt")).isEqualTo("x");
    assertThat(hugeNow()).isEqualTo("mine 5368709120");
  }

  @Test
  @NeedsBroker
  void aFullStoreStopsOnlyWhatNeedsIt() {
    project.bare("for n in 250000 900000; do head -c $n /dev/urandom > f$n; done");
    String before = project.bare("cksum f*");
    succeeds("true");
    // Like a full disk, this fails a write half way, and it needs no privilege.
    for (ProcessHandle supervisor : HostProcesses.supervisors(HOME.path())) {
      project.bare("prlimit --fsize=200000 --pid " + supervisor.pid());
    }
    Result result = project.contained("for f in f* tracked.txt; do echo x | tee $f; done");
    project.plinth("stop");
    assertThat(result.err()).contains("f250000", "f900000", "undo cannot keep");
    assertThat(project.bare("cksum f*")).isEqualTo(before);
    assertThat(project.read("tracked.txt")).isEqualTo("x\n");
  }

  @Test
  void anUnreadableFileIsKeptOrLeft() {
    project.bare("echo mine > notes; chmod 200 notes");
    // Root can read it, and so keep it.
    if (project.contained("echo x > notes").status() == 0) {
      undo();
    }
    assertThat(project.bare("chmod 600 notes; cat notes")).isEqualTo("mine\n");
  }

  @Test
  @NeedsBroker
  void aCommandsOwnFileNeedsNoKeeping() {
    succeeds(MAKE_HUGE);
    succeeds("echo x > huge");
  }

  @Test
  void aLargeFileIsKeptOnceForManySmallEdits() {
    String sum = project.bare("head -c 70M /dev/urandom > data.db; cksum data.db");
    for (int i = 0; i < 3; i++) {
      succeeds("echo " + i + " | dd of=data.db conv=notrunc bs=1M seek=" + i);
    }
    String megabytes =
        HOME.folder().bare("du -sm --exclude=shadow-* .plinth/undo | cut -f1").strip();
    assertThat(Integer.parseInt(megabytes)).isLessThan(80);
    for (int i = 0; i < 3; i++) {
      undo();
    }
    assertThat(project.bare("cksum data.db")).isEqualTo(sum);
  }

  @Test
  void anOverwriteOfTheSameSizeAndTimeIsRecorded() {
    project.bare("echo AAAA > notes; echo BBBB > other; touch -d 2020-01-01 notes other");
    succeeds("cp -p other notes");
    assertThat(project.plinth("diff").out()).contains("-AAAA", "+BBBB");
  }

  @Test
  @NeedsBroker
  void anEditedTrackedFileIsNoBuildOutput() {
    project.bare(
        "echo {} > package.json; mkdir dist; echo one | tee dist/a.js > dist/b.js; git add -A\n"
            + "git commit -qm dist; echo mine >> dist/a.js; echo built > dist/c.js");
    assertThat(project.contained("rm -rf dist").err()).contains("dist/a.js");
    assertThat(project.has("dist/b.js") || project.has("dist/c.js")).isFalse();
    assertThat(project.contained("git checkout -- dist").status()).isNotZero();
    succeeds("echo junk > dist/a.js");
    undo();
    assertThat(project.read("dist/a.js")).isEqualTo("one\nmine\n");
  }

  @Test
  @NeedsBroker
  void stagingAFileDoesNotMakeItFree() {
    project.write("notes.txt", "mine\n");
    succeeds("git add -A; git mv tracked.txt moved.txt; rm moved.txt");
    assertThat(project.contained("rm notes.txt").err()).contains("git cannot restore");
    assertThat(project.read("notes.txt")).isEqualTo("mine\n");
  }

  @ParameterizedTest
  @CsvSource({
    "new.py, rm new.py",
    "new.py, echo again > new.py",
    "new.py, sed -i d new.py",
    "tracked.txt, echo again > tracked.txt",
    "tracked.txt, true"
  })
  @NeedsBroker
  void anEditWhileACommandRunsIsThePersons(String file, String then) throws Exception {
    String script = "echo scaffold > %s; touch up; until [ -e go ]; do sleep .05; done; %s";
    CompletableFuture<Result> run =
        Concurrently.get(() -> project.contained(script.formatted(file, then)));
    // The marks are saved once the closed files have been noted.
    String saved = "cat .plinth/undo/*/marks-2 2>&1 | grep -ac " + project.path() + "/up || true";
    Folder.eventually("the files are closed", () -> !HOME.folder().bare(saved).startsWith("0"));
    project.bare("sleep .3; echo mine >> " + file + "; touch go");
    run.join();
    project.plinth("undo");
    assertThat(project.read(file)).isEqualTo("scaffold\nmine\n");
  }

  @Test
  @NeedsBroker
  void aFileThatStaysOpenOrIsOpenedAgainStaysTheCommands() {
    succeeds(
        """
        exec 3> log; sleep .2; echo late >&3; exec 3>&-; sleep .1; echo more >> log; rm log
        echo a > twice; sleep .1; touch -d 2020-01-01 twice; sleep .1; mv twice moved; rm moved
        """);
  }

  @Test
  @NeedsBroker
  void whatWasMadeJustBeforeAKillIsStillFree() {
    succeeds("echo x > own");
    for (ProcessHandle supervisor : HostProcesses.supervisors(HOME.path())) {
      supervisor.destroyForcibly();
      supervisor.onExit().join();
    }
    succeeds("rm own");
  }
}
