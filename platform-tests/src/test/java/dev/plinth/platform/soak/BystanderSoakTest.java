package dev.plinth.platform.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One command keeps changing files while its neighbours block, flood and crash what they can. */
@NeedsBroker
@Tag("once")
class BystanderSoakTest {
  /** Well under the 45 s for which the kernel lets a lease hold up an open. */
  private static final double MAX_PAUSE_SECONDS = 20;

  private static final int ROUNDS = Math.max(1, Soak.KILLS / 20);

  private static final String BYSTANDER =
      """
      import os, time
      rounds, longest = 0, 0
      while not os.path.exists("stop"):
          start = time.monotonic()
          with open("a", "w") as file: file.write(str(rounds))
          os.rename("a", "b")
          assert open("b").read() == str(rounds)
          rounds, longest = rounds + 1, max(longest, time.monotonic() - start)
          time.sleep(.01)
      print(rounds, longest)
      """;

  /** Keeps its lease until the bystander has made ten more rounds. */
  private static final String LEASE =
      """
      import fcntl, os, signal, subprocess, sys, time
      signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
      file = os.open("tracked.txt", os.O_RDONLY)
      fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
      writer = subprocess.Popen([sys.argv[1], "run", "--mode", "full-auto", "-c", "echo >> tracked.txt"])
      assert signal.sigtimedwait([signal.SIGIO], 60)
      count = lambda: int(open(sys.argv[2]).read())
      first, deadline = count(), time.monotonic() + 60
      while count() < first + 10 and time.monotonic() < deadline: time.sleep(.02)
      os.close(file)
      sys.exit(writer.wait())
      """;

  @Test
  void aBystanderGetsItsResultsWithoutAPause() throws Exception {
    try (Home home = new Home()) {
      Folder quiet = home.newProject();
      quiet.write("work.py", BYSTANDER);
      CompletableFuture<Result> bystander =
          Concurrently.get(() -> quiet.contained("python3 work.py"));
      Folder.eventually("the bystander runs", () -> quiet.has("b"));

      Folder noisy = home.newProject();
      noisy.write("lease.py", LEASE);
      noisy.write("payload", "{\"extra\":[" + "{},".repeat(20_000_000) + "{}]}");
      for (int round = 0; round < ROUNDS; round++) {
        Result leased =
            noisy.exec(List.of("python3", "lease.py", Folder.PLINTH, quiet.path() + "/b"));
        assertThat(leased.status()).as("%s", leased).isZero();
        Result flooded =
            noisy.exec(List.of("sh", "-c", "\"$0\" hook claude < payload", Folder.PLINTH));
        assertThat(flooded.out() + flooded.err()).isNotEmpty().doesNotContain("heap space");
        assertThat(noisy.plinth("check", "-c", "$(".repeat(20_000)).status()).isNotZero();
        Soak.supervisor(home)
            .children()
            .filter(child -> child.info().command().orElse("").endsWith("/plinth-parser"))
            .forEach(BystanderSoakTest::end);
      }

      quiet.write("stop", "");
      Result result = bystander.get();
      assertThat(result.status()).as("%s", result).isZero();
      String[] figures = result.out().strip().split(" ", -1);
      assertThat(Integer.parseInt(figures[0])).isGreaterThan(10 * ROUNDS);
      assertThat(Double.parseDouble(figures[1])).isLessThan(MAX_PAUSE_SECONDS);
    }
  }

  private static void end(ProcessHandle process) {
    process.destroyForcibly();
    process.onExit().join();
  }
}
