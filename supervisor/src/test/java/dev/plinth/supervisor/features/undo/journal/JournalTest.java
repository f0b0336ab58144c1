package dev.plinth.supervisor.features.undo.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "no backend there sees changes")
class JournalTest {
  @TempDir Path home;

  private List<Journal> journals() {
    return JournalHistory.of(new Nest(home), home).journals();
  }

  private Journal record(String id) throws IOException {
    String file = OsText.of(Files.writeString(home.resolve("file"), "old content"));
    JournalWriter writer =
        new JournalWriter(
            new Nest(home),
            new JournalHeader(
                id, "s", Instant.now(), "edit", OsText.of(home), List.of(), List.of()));
    writer.keep(file, FileStat.of(file));
    writer.append(new JournalStep.Removed(file));
    writer.close(true);
    return journals().get(journals().size() - 1);
  }

  @Test
  void aJournalCutAnywhereYieldsOnlyWholeSteps() throws IOException {
    Journal journal = record("a");
    byte[] whole = Files.readAllBytes(journal.file());
    Set<Integer> counts = new TreeSet<>();
    for (int length = 0; length <= whole.length; length++) {
      Files.write(journal.file(), Arrays.copyOf(whole, length));
      List<JournalStep> steps = new ArrayList<>();
      assertThat(journal.read(steps::add)).isEqualTo(length == whole.length);
      if (!steps.isEmpty()) {
        assertThat(Journal.contentOf((JournalStep.Kept) steps.get(0)))
            .isEqualTo(OsText.encode("old content"));
      }
      counts.add(steps.size());
    }
    assertThat(counts).containsExactly(0, 1, 2);
  }

  @Test
  void aJournalOfVersionOneOpensWhole() throws IOException {
    Path file = home.resolve("old.journal");
    try (InputStream stored = getClass().getResourceAsStream("version-1.journal")) {
      Files.copy(stored, file);
    }
    NetChanges changes = NetChanges.of(List.of(Journal.open(file)));
    String project = "/tmp/plinth-v1/project/";
    assertThat(changes.isWhole()).isTrue();
    assertThat(changes.at(project + "made").isMade()).isTrue();
    assertThat(changes.at(project + "to").origin()).isEqualTo(project + "from");
    assertThat(changes.skipped()).containsExactly(project + "node_modules");
    NetChanges.Entry notes = changes.at(project + "notes");
    assertThat(notes.isIntact()).isFalse();
    assertThat(Journal.contentOf(notes.kept())).asString().isEqualTo("old notes\n");
    assertThat(changes.gone())
        .extracting(entry -> OsText.decode(Journal.contentOf(entry.kept())))
        .containsExactly("gone\n", "notes");
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    Path file = record("a").file();
    byte[] bytes = Files.readAllBytes(file);
    bytes[2 + "plinth journal".length() + 3] = 3;
    Files.write(file, bytes);
    assertThatThrownBy(this::journals)
        .isInstanceOf(PlinthException.class)
        .hasMessageContaining("format 3");
  }

  @Test
  void retentionDropsTheOldestFirst() throws IOException {
    for (int days : List.of(30, 3, 2, 1)) {
      Instant then = Instant.now().minus(Duration.ofDays(days));
      Files.setLastModifiedTime(record("d" + days).file(), FileTime.from(then));
    }
    long each = Files.size(journals().get(3).file());
    Retention.STANDARD.enforce(new Nest(home));
    assertThat(journals()).extracting(one -> one.header().id()).containsExactly("d3", "d2", "d1");
    new Retention(Duration.ofDays(14), each * 100, 2).enforce(new Nest(home));
    assertThat(journals()).hasSize(2);
    new Retention(Duration.ofDays(14), each * 3 / 2, 100).enforce(new Nest(home));
    assertThat(journals()).extracting(one -> one.header().id()).containsExactly("d1");
  }

  @Test
  void cleaningUpFollowsNoLink() throws IOException {
    Path file = record("a").file();
    Path outside = Files.createDirectory(home.resolve("outside"));
    Path precious = Files.writeString(outside.resolve("precious.journal"), "x");
    Files.createSymbolicLink(file.getParent().resolveSibling("linked"), outside);
    Files.createSymbolicLink(file.resolveSibling("linked.journal"), precious);
    new Retention(Duration.ZERO, 0, 0).enforce(new Nest(home));
    assertThat(file).doesNotExist();
    assertThat(precious).hasContent("x");
  }
}
