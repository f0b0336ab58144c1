package dev.plinth.platform.soak;

import static dev.plinth.platform.support.Folder.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Twin;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** SIGKILL at seeded random moments, of processes that this test brought about. */
@EnabledOnOs(OS.LINUX)
@Tag("once")
class KillSoakTest {
  private static final String LEAVE_A_DAEMON_AND_TEMP_FILES =
      """
      setsid sleep "$1" <&- >&- 2>&- &
      echo "$TMPDIR" >> temps
      echo text | tee "/tmp/soak-$1" "/dev/shm/soak-$1" > "$TMPDIR/soak-$1"
      """;

  /** Works and tries the floor by turns. */
  private static final String WORK =
      """
      for n in $(seq 20); do
        echo $n > draft; mv draft kept
        for path in .git/config .git/hooks/pre-commit ~/.bashrc ~/.plinth/config.toml; do
          echo x >> $path
        done
      done
      echo finished
      """;

  private enum Victim {
    CLIENT,
    KEEPER,
    SUPERVISOR
  }

  private final Random random = new Random(Soak.SEED);

  @ParameterizedTest
  @MethodSource(Soak.TIERS)
  void nothingIsLeftAndTheNextCommandWorks(String tier) throws Exception {
    Twin.project("").assertChanges(WORK, ".git", "../.bashrc", "../.plinth/config.toml");
    try (Home home = Soak.home(tier)) {
      Folder project = home.newProject();
      project.write("work", LEAVE_A_DAEMON_AND_TEMP_FILES + WORK);
      List<Map<String, String>> floor = floor(project);
      project.contained("true");
      long start = System.nanoTime();
      assertThat(project.exec(work(HostProcesses.uniqueSeconds())).out()).isEqualTo("finished\n");
      long life = System.nanoTime() - start;

      int interrupted = 0;
      for (int kill = 0; kill < Soak.KILLS; kill++) {
        Victim victim = Victim.values()[kill % Victim.values().length];
        boolean inSession = kill % 2 == 1;
        long delay = (long) (random.nextDouble() * life);
        try {
          interrupted += killOne(home, project, victim, inSession, delay) ? 1 : 0;
          assertThat(floor(project)).isEqualTo(floor);
          Soak.verifyLedger(project);
        } catch (AssertionError failure) {
          throw new AssertionError(
              "kill %d of seed %d: %s after %d ms, in a session: %b"
                  .formatted(kill, Soak.SEED, victim, delay / 1_000_000, inSession),
              failure);
        }
      }
      System.out.printf("%s: %d kills, %d cut a command short%n", tier, Soak.KILLS, interrupted);
      assertThat(interrupted).isPositive();
    }
  }

  /** Returns whether the kill cut the command short. */
  private static boolean killOne(
      Home home, Folder project, Victim victim, boolean inSession, long delay) throws Exception {
    Folder folder = inSession ? Records.inSession(project, "--mode", "full-auto") : project;
    ProcessHandle supervisor = Soak.supervisor(home);
    String mark = HostProcesses.uniqueSeconds();
    File out = home.path().resolve("out").toFile();
    File err = home.path().resolve("err").toFile();
    Process client = folder.builder(work(mark)).redirectOutput(out).redirectError(err).start();
    TimeUnit.NANOSECONDS.sleep(delay);
    List<ProcessHandle> below = supervisor.descendants().toList();
    switch (victim) {
      case CLIENT -> client.destroyForcibly();
      case KEEPER -> supervisor.children().forEach(ProcessHandle::destroyForcibly);
      case SUPERVISOR -> supervisor.destroyForcibly();
    }
    assertThat(client.waitFor(1, TimeUnit.MINUTES)).as("the client ends").isTrue();
    boolean finished = home.folder().read("out").equals("finished\n");
    assertThat(finished || client.exitValue() != 0).as("no false success").isTrue();

    if (victim == Victim.SUPERVISOR) {
      eventually("its processes are gone", () -> below.stream().noneMatch(KillSoakTest::runs));
    } else if (inSession) {
      Result next = folder.contained("echo next");
      assertThat(next.out()).as("%s", next).isEqualTo("next\n");
      assertThat(next.status()).as("%s", next).isZero();
      assertThat(folder.plinth("session", "end").status()).isZero();
    }
    eventually("no orphan is left", () -> HostProcesses.withText(mark).isEmpty());
    assertThat(project.contained("echo next > kept; cat kept"))
        .isEqualTo(new Result(0, "next\n", ""));
    checkForLitter(project, mark, victim);
    return !finished;
  }

  private static void checkForLitter(Folder project, String mark, Victim victim) {
    assertThat(project.bare("ls -A").lines())
        .isSubsetOf(".git", "tracked.txt", "work", "temps", "draft", "kept");
    List<String> temp = new ArrayList<>(List.of("/tmp/soak-" + mark, "/dev/shm/soak-" + mark));
    // The broker notes a name just after making it, so its death can leave that one, still empty.
    temp.stream()
        .map(File::new)
        .filter(file -> victim == Victim.SUPERVISOR && file.isFile() && file.length() == 0)
        .findFirst()
        .ifPresent(file -> assertThat(file.delete()).isTrue());
    project.read("temps").lines().filter(it -> it.startsWith("/tmp/")).forEach(temp::add);
    eventually("these are gone: " + temp, () -> temp.stream().noneMatch(project::has));
  }

  /** A zombie that waits for init has no command. */
  private static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  private static List<String> work(String mark) {
    return List.of(Folder.PLINTH, "run", "--mode", "full-auto", "--", "bash", "work", mark);
  }

  private static List<Map<String, String>> floor(Folder project) {
    return Stream.of(".git", "../.bashrc", "../.plinth/config.toml")
        .map(project::snapshot)
        .toList();
  }
}
