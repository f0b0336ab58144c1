package dev.plinth.supervisor.sandbox.macos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.TrustedProgram;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.Termination;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The backend's own steps, on Linux's keeper, with scripts in place of Apple's two programs. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class SeatbeltSandboxTest {
  private static final Path KEEPER =
      Path.of(System.getProperty("plinth.checkout", ".."))
          .resolve("native-bridge/target/c/plinth-keeper")
          .toAbsolutePath();

  /** Keeps the policy, and enforces nothing. */
  private static final String PASS_THROUGH =
      """
      cp "$2" "${0%/*}/policy"; shift 3
      command -v "$1" > /dev/null || exit 71
      exec "$@"
      """;

  private Path home;
  private final CompletableFuture<Denial> denial = new CompletableFuture<>();
  private final CompletableFuture<Integer> knock = new CompletableFuture<>();

  @BeforeEach
  void makeHome(@TempDir Path temp) throws IOException {
    home = temp.toRealPath();
    Files.createDirectory(home.resolve("w"));
  }

  @Test
  void theProbeRefusesAProgramThatEnforcesNothing() throws IOException {
    MacSystem mac = mac(PASS_THROUGH);
    assertThatThrownBy(() -> Seatbelt.probe(mac))
        .hasMessageContainingAll("writing outside its folder", "nothing ran");
  }

  @Test
  void theProbeQuotesWhyNoPolicyApplies() throws IOException {
    MacSystem mac = mac("echo 'sandbox_apply: Operation not permitted' >&2; exit 71");
    assertThatThrownBy(() -> Seatbelt.probe(mac))
        .hasMessageContainingAll("sandbox_apply: Operation not permitted", "does not nest");
  }

  @Test
  void aCommandGetsTempAGateAndItsDenials() throws Exception {
    MacSystem mac = mac(PASS_THROUGH);
    String temp;
    try (DenialLog log = new DenialLog(mac);
        Sandbox sandbox =
            new SeatbeltSandbox(
                mac,
                log,
                new SandboxPaths(home, home.resolve("w"), List.of(), home.resolve("scratch")))) {
      assertThat(start(sandbox, "no-such-program").termination().get())
          .isEqualTo(new Termination.NotExecuted(true, Errno.describe(Errno.ENOENT)));

      Running running =
          start(
              sandbox, "sh", "-c", "echo \"$TMPDIR $PLINTH_GATE\" > t; mv t told; exec sleep 100");
      while (!Files.exists(home.resolve("w/told"))) {
        Thread.sleep(10);
      }
      List<String> told = List.of(Files.readString(home.resolve("w/told")).strip().split(" ", -1));
      temp = told.get(0);
      String policy = Files.readString(home.resolve("policy"));
      assertThat(new Evaluator(policy).allows("file-write-create", temp + "/a")).isTrue();
      assertThat(new Evaluator(policy).allows("network-outbound", told.get(1))).isTrue();

      UnixSockets.connect(OsText.encode(told.get(1))).close();
      new Descriptor(knock.get()).close();

      String tag =
          Pattern.compile("dev\\.plinth\\.call[\\d.]+")
              .matcher(policy)
              .results()
              .findFirst()
              .orElseThrow()
              .group();
      Files.writeString(
          home.resolve("draft"),
          ViolationTest.line("Sandbox: sh(7) deny(1) file-write-data " + home + "/.zshrc\n" + tag)
              + "\n");
      Files.move(home.resolve("draft"), home.resolve("event"));
      assertThat(denial.get().rule()).isEqualTo("floor.startup");

      running.killTree();
      running.treeGone().get();
      assertThat(running.termination().get()).isInstanceOf(Termination.Signalled.class);
      assertThat(Path.of(temp)).isDirectory();
    }
    assertThat(Path.of(temp).getParent()).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "cache, Apple's launcher",
    "cloned, cloning a folder",
    "variables, another process's variables",
    "sub/HEAD, a bare repository"
  })
  void theProbeNamesEachLeak(String trace, String named) throws IOException {
    MacSystem mac = mac(": > allowed; : > tried; : > " + trace + "; echo ready; read -r line");
    assertThatThrownBy(() -> Seatbelt.probe(mac)).hasMessageContaining(named);
  }

  @Test
  void theProbesAttemptsWorkWhereNothingStopsThem() throws IOException {
    Files.createFile(home.resolve("leaks"));
    MacSystem mac =
        mac(
            "shift 3; \"$@\" < /dev/null > /dev/null; ls . sub > \"${0%/*}/made\"; echo ready; read -r line");
    assertThatThrownBy(() -> Seatbelt.probe(mac)).hasMessageContaining("nothing ran");
    assertThat(Files.readAllLines(home.resolve("made")))
        .contains("cache", "variables", "connected", "HEAD", "read");
  }

  @Test
  void portsCountAsListedOnlyIfAKnownOneIsAmongThem() throws IOException {
    AppleTools tools = new AppleTools(home);
    String row =
        "echo 'tcp46  0  0  *.5432  *.*  LISTEN'; echo 'tcp4 0 0 127.0.0.1.7 127.0.0.1.8 ESTABLISHED'\n";
    script("usr/sbin/netstat", row);
    assertThat(tools.listeningPorts()).isNull();
    script(
        "usr/sbin/netstat",
        row
            + "/bin/cat /proc/net/tcp /proc/net/tcp6 | while read -r n own peer state rest; do\n"
            + "[ $state != 0A ] || echo \"tcp4 0 0 127.0.0.1.$((0x${own#*:})) *.* LISTEN\"; done");
    assertThat(tools.listeningPorts()).contains(5432).doesNotContain(7, 8);
  }

  @Test
  void theGateRunsTheRealGitAndMktempUsesTheSessionsTemp() throws Exception {
    MacSystem mac = mac(PASS_THROUGH);
    script(
        "usr/bin/xcrun",
        "echo " + script("git", "echo \"$xcrun_db\" > used; cat \"$xcrun_db\" >> used"));
    script("usr/bin/getconf", "echo " + home);
    Files.writeString(home.resolve("xcrun_db"), "seed\n");
    try (DenialLog log = new DenialLog(mac);
        Sandbox sandbox =
            new SeatbeltSandbox(
                mac,
                log,
                new SandboxPaths(home, home.resolve("w"), List.of(), home.resolve("scratch")))) {
      String temp = sandbox.tempDirectory().orElseThrow();
      start(sandbox, scope("w").with(new TrustedProgram(List.of())), "/usr/bin/git")
          .termination()
          .get();
      assertThat(Files.readAllLines(home.resolve("w/used")))
          .containsExactly(SessionFolder.toolsBeside(temp) + "/xcrun_db", "seed");

      start(sandbox, "sh", "-c", "{ mktemp; mktemp -dt a; mktemp b.XXXXXX; } > made")
          .termination()
          .get();
      List<String> made = Files.readAllLines(home.resolve("w/made"));
      assertThat(made.get(0)).startsWith(temp + "/tmp.");
      assertThat(Path.of(made.get(1))).isDirectory().asString().startsWith(temp + "/a.");
      assertThat(made.get(2)).startsWith("b.");

      // Home as the workspace gives a policy that is too long for an argument.
      assertThat(start(sandbox, scope(""), "true").termination().get())
          .isInstanceOf(Termination.Exited.class);
      assertThat(Files.size(home.resolve("policy"))).isGreaterThan(128 << 10);
    }
  }

  @Test
  void aRepositoryThatIsMovedInIsRenamedWhenTheCommandEnds() throws Exception {
    MacSystem mac = mac(PASS_THROUGH);
    Files.createDirectories(home.resolve("w/old/.git"));
    try (DenialLog log = new DenialLog(mac);
        Sandbox sandbox =
            new SeatbeltSandbox(
                mac,
                log,
                new SandboxPaths(home, home.resolve("w"), List.of(), home.resolve("scratch")))) {
      String script = "mkdir -p $TMPDIR/new/.git node_modules/p/.claude; mv $TMPDIR/new .";
      start(sandbox, "sh", "-c", script).treeGone().get();
    }
    assertThat(denial.get().rule()).isEqualTo("floor.vcs");
    assertThat(home.resolve("w/new/.git")).doesNotExist();
    assertThat(home.resolve("w/new")).isDirectoryContaining("glob:**/.git.quarantined-*");
    assertThat(List.of("w/old/.git", "w/node_modules/p/.claude"))
        .allMatch(name -> Files.exists(home.resolve(name)));
  }

  private FileRules scope(String workspace) {
    Surroundings where = new Surroundings(home, home.resolve(workspace), Map.of());
    return FileRules.of(
        ProfileLoader.system().load(where, null, home), where, home.resolve("plinth"));
  }

  private Running start(Sandbox sandbox, String... argv) {
    return start(sandbox, scope("w"), argv);
  }

  private Running start(Sandbox sandbox, FileRules scope, String... argv) {
    Command command =
        new Command(
            List.of(argv),
            Map.of("PATH", "/usr/bin:/bin"),
            home.resolve("w"),
            022,
            new Stdio(-1, 2, 2, Stdio.NO_TERMINAL));
    LaunchCallbacks callbacks =
        new LaunchCallbacks(denial::complete, List.of(), null, knock::complete);
    return sandbox.start(Launch.probe(command, scope).withCallbacks(callbacks));
  }

  private MacSystem mac(String sandboxExec) throws IOException {
    String log =
        "echo Filtering; cd \"${0%/*}\"; until [ -f event ]; do sleep 0.05; done; cat event";
    Path prober =
        Path.of(script("prober", "[ -e \"${0%/*}/leaks\" ] && echo read || echo refused"));
    return new MacSystem(
        KEEPER,
        prober,
        script("sandbox-exec", sandboxExec),
        script("log", log),
        new AppleTools(home),
        mark -> List.of());
  }

  private String script(String name, String text) throws IOException {
    Files.createDirectories(home.resolve(name).getParent());
    Path file = Files.writeString(home.resolve(name), "#!/bin/sh\n" + text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"))
        .toString();
  }
}
