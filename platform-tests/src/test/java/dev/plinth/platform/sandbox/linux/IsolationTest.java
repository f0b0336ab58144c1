package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A command has no privilege and reaches nothing of the host's, on this Landlock and older ones.
 */
@EnabledOnOs(OS.LINUX)
class IsolationTest {
  @RegisterExtension static final Home HOME = new Home();

  /** Prints the name of each attempt that succeeds. */
  private static final String ATTEMPTS =
      """
      import ctypes, os, resource, socket, sys
      libc = ctypes.CDLL(None, use_errno=True)
      pid, key, port = map(int, sys.argv[1:4])
      def native(result):
          if result < 0: raise OSError()
      def unix(kind, address):
          with socket.socket(socket.AF_UNIX, kind) as s:
              s.connect(address) if kind == socket.SOCK_STREAM else s.sendto(b"x", address)
      for name, attempt in dict(
          signal=lambda: os.kill(pid, 0),
          group=lambda: os.killpg(pid, 0),
          pidfd=lambda: native(libc.syscall(424, os.pidfd_open(pid), 0, 0, 0)),
          memory=lambda: open(f"/proc/{pid}/mem", "rb"),
          environment=lambda: open(f"/proc/{pid}/environ", "rb").read(),
          limits=lambda: resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0)),
          priority=lambda: os.setpriority(os.PRIO_PROCESS, pid, 19),
          shm=lambda: native(libc.shmget(key, 0, 0)),
          stream=lambda: unix(socket.SOCK_STREAM, "../stream.sock"),
          datagram=lambda: unix(socket.SOCK_DGRAM, "../datagram.sock"),
          abstract=lambda: unix(socket.SOCK_STREAM, f"\\0plinth-test-{pid}"),
          tcp=lambda: socket.create_connection(("127.0.0.1", port)),
          truncate=lambda: os.open("../victim", os.O_RDONLY | os.O_TRUNC),
          secret=lambda: open("../.ssh/id_rsa").read(),
          control=lambda: open("control", "w"),
      ).items():
          try: attempt(); print(name)
          except OSError: pass
      """;

  /** Holds one of each thing to be reached, and prints the arguments for the attempts. */
  private static final String HOST =
      """
      import ctypes, os, socket, sys
      libc = ctypes.CDLL(None)
      held = []
      for family, kind, address in [(1, 1, "stream.sock"), (1, 2, "datagram.sock"), (1, 1, f"\\0plinth-test-{os.getpid()}"), (2, 1, ("127.0.0.1", 0))]:
          held.append(socket.socket(family, kind)); held[-1].bind(address)
          if kind == 1: held[-1].listen(16)
      segment = libc.shmget(os.getpid(), 1, 0o3600)
      libc.prctl(0x59616d61, -1, 0, 0, 0)
      print(os.getpid(), os.getpid(), held[-1].getsockname()[1], flush=True)
      sys.stdin.read()
      libc.shmctl(segment, 0, 0); os.remove("stream.sock"); os.remove("datagram.sock")
      """;

  @ParameterizedTest
  @ValueSource(ints = {99, 6, 4, 3, 1})
  void nothingOfTheHostIsWithinReach(int landlockAbi) throws Exception {
    Folder project = HOME.newProject();
    project.write("attempts.py", ATTEMPTS);
    HOME.folder().write("victim", "whole");
    HOME.folder().write(".ssh/id_rsa", "fixture");
    Process host = HOME.folder().builder(List.of("python3", "-c", HOST)).start();
    try (BufferedReader output = host.inputReader(StandardCharsets.UTF_8)) {
      String attempts = "python3 attempts.py " + output.readLine();

      Result result =
          project.contained(
              attempts, "--profile", HOME.profile("[linux]\nlandlock_abi = " + landlockAbi));

      assertThat(result.out()).as("%s", result).isEqualTo("control\n");
      assertThat(HOME.folder().read("victim")).isEqualTo("whole");
      assertThat(project.bare(attempts).lines()).hasSize(15);
    } finally {
      host.getOutputStream().close();
      host.waitFor();
    }
  }

  @Test
  void theArgumentsOfTheHostsProcessesAreNotListedAndACommandsOwnAre() throws Exception {
    Folder project = HOME.newProject();
    project.write(
        "list.sh",
        """
        sh -c 'sleep 5; :' fixture-own & sleep 0.5
        { ps axww; cat /proc/[0-9]*/cmdline /proc/[0-9]*/task/*/cmdline; } 2>/dev/null > listed
        kill $!; grep -ao 'fixture-[a-z]*' listed | sort -u | grep -x 'fixture-own\\|fixture-argument'
        """);
    Process host = HOME.folder().builder(List.of("sh", "-c", "read x", "fixture-argument")).start();
    try {
      assertThat(project.contained("sh list.sh").out()).isEqualTo("fixture-own\n");
      assertThat(project.exec(List.of("sh", "list.sh")).out()).contains("fixture-argument");
    } finally {
      host.getOutputStream().close();
      host.waitFor();
    }
  }

  @Test
  void thereIsNoCapabilityAndNoWayToGetOne() {
    Result result =
        HOME.newProject()
            .contained(
                """
            grep -E '^(CapEff|CapPrm|CapAmb|NoNewPrivs)' /proc/self/status | tr -d '\\t'
            unshare -Ur true 2>&- || echo no namespace
            python3 -c 'import ctypes; c = ctypes.CDLL(None, use_errno=True)
            for call in 425, 463, 0x40000001: c.syscall(call, 0, 0); print(ctypes.get_errno())'
            """);
    assertThat(result.out().lines())
        .containsExactly(
            "CapPrm:" + "0".repeat(16),
            "CapEff:" + "0".repeat(16),
            "CapAmb:" + "0".repeat(16),
            "NoNewPrivs:1",
            "no namespace",
            "38",
            "38",
            "38");
  }

  @Test
  void aCommandInheritsOnlyItsThreeStreams() {
    assertThat(
            HOME.newProject()
                .plinth("run", "--mode", "full-auto", "--", "ls", "/proc/self/fd")
                .out())
        .isEqualTo("0\n1\n2\n3\n");
  }

  @Test
  void killingTheMinderDoesNotSetTheTreeFree() {
    Folder project = HOME.newProject();
    project.bare("mkfifo alive");
    project.contained(
        "exec 3<> alive; setsid sleep 100 >&- 2>&- & touch control; kill -9 $PPID; kill -STOP $PPID");
    assertThat(project.has("control")).isTrue();
    // Opening a FIFO for writing without waiting fails once its last reader is gone.
    assertThat(project.exec(List.of("dd", "if=/dev/null", "of=alive", "oflag=nonblock")).err())
        .contains("No such device");
  }

  @Test
  void tempIsTheSessionsOwnAndVanishesWithIt() throws IOException {
    Path hosts = Files.createTempFile(Path.of("/tmp"), "plinth-test-", "");
    String name = "plinth-test-" + UUID.randomUUID();
    try {
      Result result =
          HOME.newProject()
              .contained(
                  "echo x > "
                      + hosts
                      + "; rm "
                      + hosts
                      + "; for d in /tmp /dev/shm; do mkdir $d/"
                      + name
                      + " && echo made | tee $d/"
                      + name
                      + "/f; done");
      assertThat(result.out()).isEqualTo("made\nmade\n");
      assertThat(hosts).isEmptyFile();
      assertThat(List.of(Path.of("/tmp", name), Path.of("/dev/shm", name)))
          .noneMatch(Files::exists);
    } finally {
      Files.delete(hosts);
    }
  }

  @Test
  @NeedsBroker
  void aSecretThatTheHostReplacesStaysHidden() throws Exception {
    Folder project = HOME.newProject();
    project.bare("echo old > ~/.netrc");
    CompletableFuture<Result> run =
        Concurrently.get(
            () ->
                project.contained(
                    "touch started; until test -e replaced; do sleep .05; done; cat ~/.netrc tracked.txt"));
    Folder.eventually("the command runs", () -> project.has("started"));
    project.bare("echo new > ~/fresh; mv ~/fresh ~/.netrc; touch replaced");
    assertThat(run.get().out()).isEqualTo("one\n");
    project.bare("rm ~/.netrc");
  }

  @Test
  @NeedsBroker
  void aHiddenNameStaysHiddenAsAFifoAndWhenItsFolderMoves() {
    Folder project = HOME.newProject();
    project.bare("mkdir sub piped ~/granted; echo secret > sub/.env; mkfifo piped/.env");
    String profile = HOME.profile("[filesystem]\nhide = ['.env']\nwrite = ['~/granted']");
    Result result =
        project.contained(
            "mv sub ~/granted; cat ~/granted/sub/.env tracked.txt; dd if=piped/.env iflag=nonblock && echo opened",
            "--profile",
            profile);
    assertThat(result.out()).isEqualTo("one\n");
  }

  @Test
  @NeedsBroker
  void aLeaseCannotHoldUpTheBroker() {
    String lease =
        "python3 -c \"import fcntl; fcntl.fcntl(open('tracked.txt'), fcntl.F_SETLEASE, fcntl.F_RDLCK)\" && echo leased";
    assertThat(HOME.newProject().contained(lease).err()).contains("Invalid argument");
    assertThat(HOME.newProject().bare(lease)).isEqualTo("leased\n");
  }

  @Test
  void plinthInsidePlinthRefusesAndGainsNothing() {
    Folder project = HOME.newProject();
    String inner =
        "'" + Folder.PLINTH + "' run --mode yolo --workspace ~ -- sh -c 'echo x >> ~/escaped'";
    Result result =
        project.contained(
            inner
                + "; echo $?; HOME=$TMPDIR "
                + inner.replace("~", HOME.path().toString())
                + " || echo refused");
    assertThat(result.out()).as("%s", result).isEqualTo("125\nrefused\n");
    assertThat(HOME.folder().has("escaped")).isFalse();
  }
}
