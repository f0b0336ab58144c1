package dev.plinth.supervisor.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
  private final Nest nest;
  private final Ledger ledger;
  private final LedgerReader reader;

  LedgerTest(@TempDir Path home) {
    nest = new Nest(home);
    ledger = new Ledger(nest);
    reader = new LedgerReader(nest);
  }

  @Test
  void anyTextComesBackAsItWentInOnOneLine() throws IOException {
    String odd = "a\n\"b\"\\ \0 \uD83D\uDE00 " + OsText.decode(new byte[] {(byte) 0xE9});
    add(odd);
    assertThat(subjects()).containsExactly(odd);
    assertThat(Files.readAllLines(reader.file())).hasSize(1);
  }

  @Test
  void concurrentWritersKeepOneChain() {
    IntStream.range(0, 8)
        .mapToObj(
            writer ->
                CompletableFuture.runAsync(
                    () -> {
                      Ledger own = new Ledger(nest);
                      for (int i = 0; i < 50; i++) {
                        own.append("note", null, null, new Json(), text -> text);
                      }
                    },
                    Background::run))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(reader.verify().records()).isEqualTo(400);
    assertThat(reader.verify().problems()).isEmpty();
  }

  @Test
  void anEditedRemovedOrMovedLineIsNamed() throws IOException {
    List.of("one", "two", "three").forEach(this::add);
    List<String> lines = Files.readAllLines(reader.file());
    assertThat(problems(lines.get(0), lines.get(1).replace("two", "2wo"), lines.get(2)))
        .containsExactly("line 2: its content does not match its hash");
    assertThat(subjects()).containsExactly("one", "three");
    assertThat(problems(lines.get(0), lines.get(2)))
        .singleElement()
        .asString()
        .startsWith("line 2");
    assertThat(problems(lines.get(1), lines.get(2)))
        .singleElement()
        .asString()
        .startsWith("line 1");
    assertThat(problems(lines.get(0), lines.get(2), lines.get(1))).hasSize(2);
  }

  @Test
  void aRecordCutAtAnyByteIsSetAsideAndTheChainGoesOn() throws IOException {
    add("one");
    int first = (int) Files.size(reader.file());
    add("two");
    byte[] whole = Files.readAllBytes(reader.file());
    for (int length = first + 1; length < whole.length; length += 7) {
      Files.write(reader.file(), Arrays.copyOf(whole, length));
      assertThat(reader.verify().unfinished()).isTrue();
      add("three");
      List<Json> records = records();
      assertThat(reader.verify().problems()).isEmpty();
      assertThat(records)
          .extracting(r -> r.text("event"))
          .containsExactly("note", "repair", "note");
      assertThat(Path.of(records.get(1).text("kept_in")))
          .hasBinaryContent(Arrays.copyOfRange(whole, first, length));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"rubbish|not a ledger record", "{\"v\":2,\"seq\":2,\"x\":1}|newer Plinth"})
  void anUnusableLastLineStopsWritingAndChangesNothing(String line, String cause)
      throws IOException {
    add("one");
    Files.writeString(reader.file(), line + "\n", StandardOpenOption.APPEND);
    String before = Files.readString(reader.file());
    assertThatThrownBy(() -> add("two"))
        .isInstanceOf(PlinthException.class)
        .hasMessageContainingAll(cause, "move the file aside");
    assertThat(reader.file()).hasContent(before);
  }

  @Test
  void aRecordIsBoundedAndASecretAcrossTheCutStaysMasked() throws IOException {
    String text = "\0".repeat((16 << 10) - 3) + "hunter2" + "\0".repeat(1 << 20);
    Json fields = new Json().put("subject", text).put("argv", Collections.nCopies(100_000, ""));
    for (int i = 0; i < 10; i++) {
      fields.put("more" + i, text);
    }
    ledger.append("note", null, null, fields, raw -> raw.replace("hunter2", "***"));
    assertThat(Files.size(reader.file())).isLessThan(ChainEntry.MAX_LINE_BYTES);
    assertThat(Files.readString(reader.file())).doesNotContain("hun");
    add("next");
    assertThat(records())
        .extracting(record -> record.flag("truncated"))
        .containsExactly(true, false);
  }

  private void add(String subject) {
    ledger.append("note", "s", "c", new Json().put("subject", subject), text -> text);
  }

  private List<Json> records() {
    List<Json> records = new ArrayList<>();
    reader.read(records::add);
    return records;
  }

  private List<String> subjects() {
    return records().stream().map(record -> record.text("subject")).toList();
  }

  private List<String> problems(String... lines) throws IOException {
    Files.writeString(reader.file(), String.join("\n", lines) + "\n");
    return reader.verify().problems();
  }
}
