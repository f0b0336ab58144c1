package dev.plinth.supervisor.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerReadingTest {
  @TempDir Path home;

  @Test
  void theNewestRecordsAreReadWithoutTheRest() throws IOException {
    Nest nest = new Nest(home);
    for (int i = 0; i < 200; i++) {
      new Ledger(nest)
          .append("note", null, null, new Json().put("text", "x".repeat(15_000)), text -> text);
    }
    LedgerReader reader = new LedgerReader(nest);
    List<Long> read = new ArrayList<>();
    long position = reader.positionFor(() -> record -> record.number("seq") == 180);
    assertThat(reader.read(position, record -> read.add(record.number("seq"))).intact()).isTrue();
    assertThat(read).contains(180L).endsWith(200L).hasSizeLessThan(40).doesNotHaveDuplicates();
    assertThat(reader.positionFor(() -> record -> record.number("seq") == 1)).isZero();

    Files.writeString(reader.file(), "rubbish\n", StandardOpenOption.APPEND);
    assertThat(reader.read(position, record -> {}).problems())
        .singleElement()
        .asString()
        .startsWith("line 201:");
  }

  @Test
  void aBusyNightFitsOneScreenWithEveryKindOfNews() {
    Summary summary = new Summary();
    for (int i = 0; i < 100; i++) {
      summary.add(
          record("outcome")
              .put("outcome", "exited")
              .put("status", 2L)
              .put("subject", "make " + "x".repeat(i))
              .put("modified", List.of("/w/file" + i)));
      summary.add(
          record("git")
              .put("ref", "refs/heads/b" + i)
              .put("new", "1")
              .put("commits", List.of("abc fix " + i)));
      summary.add(
          record("push").put("ref", "refs/heads/b" + i).put("new", "1").put("remote", "origin"));
      summary.add(record("request").put("host", "h" + i + ".test:443"));
      summary.add(
          record("denial")
              .put("resource", "/d" + i)
              .put("rule", "outside")
              .put("allow", "plinth allow --write /d" + i));
    }
    assertThat(summary.lines()).hasSizeLessThan(24).allMatch(line -> line.length() <= 80);
    assertThat(String.join("\n", summary.lines()))
        .contains(
            "Files (100)", "modified file0", "abc fix 99", "b0 made", "b0 to origin", "h0.test")
        .contains("status 2", "/d0 (outside)", "plinth allow --write /d0");
  }

  private static Json record(String event) {
    return new Json()
        .put("time", "2031-05-04T22:00:00Z")
        .put("event", event)
        .put("workspace", "/w");
  }
}
