package dev.plinth.supervisor.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The ledger under writers that are other processes. */
@DisabledOnOs(OS.WINDOWS)
class LedgerProcessesTest {
  private static final int REFUSED = 3;
  private final Nest nest;

  LedgerProcessesTest(@TempDir Path home) {
    nest = new Nest(home);
  }

  /** Appends until it is killed or refused. */
  static final class Writer {
    private Writer() {}

    public static void main(String[] arguments) {
      Nest nest = new Nest(Path.of(arguments[0]));
      append(nest);
      System.out.println();
      try {
        for (int i = 0; i < 100_000; i++) {
          append(nest);
        }
      } catch (PlinthException e) {
        System.exit(REFUSED);
      }
    }
  }

  @Test
  void theChainSurvivesOtherWritersAndTheirDeaths() throws Exception {
    List<Process> others = List.of(writer("unlimited"), writer("unlimited"));
    for (Process other : others) {
      assertThat(other.getInputStream().read()).isEqualTo('\n');
    }
    for (Process other : others) {
      IntStream.range(0, 20).forEach(i -> append(nest));
      other.destroyForcibly().waitFor();
    }
    append(nest);
    LedgerReader.Verification found = new LedgerReader(nest).verify();
    assertThat(found.problems()).isEmpty();
    assertThat(found.records()).isGreaterThan(42);
  }

  @Test
  void aWriteThatRunsOutOfRoomLeavesNoPartOfItself() throws Exception {
    assertThat(writer("64").waitFor()).isEqualTo(REFUSED);
    LedgerReader.Verification found = new LedgerReader(nest).verify();
    assertThat(found.problems()).isEmpty();
    assertThat(found.unfinished()).isFalse();
    assertThat(found.records()).isPositive();
  }

  private static void append(Nest nest) {
    new Ledger(nest)
        .append("note", null, null, new Json().put("text", "x".repeat(900)), text -> text);
  }

  private Process writer(String fileSizeLimit) throws IOException {
    return new ProcessBuilder(
            "sh",
            "-c",
            "ulimit -f \"$0\" && exec \"$@\"",
            fileSizeLimit,
            System.getProperty("java.home") + "/bin/java",
            "-XX:-UsePerfData",
            "-cp",
            System.getProperty("java.class.path"),
            Writer.class.getName(),
            nest.home().toString())
        .start();
  }
}
