package dev.plinth.supervisor.features.undo.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.WorkspaceData;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "no backend there sees changes")
class ChunksTest {
  @TempDir Path home;

  private final byte[] content = new byte[4 * Chunks.BYTES + 7];
  private Path directory;
  private Chunks chunks;

  @BeforeEach
  void fill() {
    new Random(1).nextBytes(content);
    directory = WorkspaceData.directory(new Nest(home), home);
    chunks = new Chunks(directory);
  }

  /** Keeps the content in a journal of its own, and reads the step back from there. */
  private JournalStep.Kept keep() throws IOException {
    String file = OsText.of(Files.write(home.resolve("file"), content));
    JournalHeader header =
        new JournalHeader("a", "s", Instant.now(), "edit", OsText.of(home), List.of(), List.of());
    JournalWriter writer = new JournalWriter(new Nest(home), header);
    Path journal = writer.keep(file, FileStat.of(file)).journal();
    writer.close(true);
    List<JournalStep> steps = new ArrayList<>();
    assertThat(Journal.open(journal).read(steps::add)).isTrue();
    return (JournalStep.Kept) steps.get(0);
  }

  @Test
  void aSmallEditStoresOnePiece() throws IOException {
    byte[] original = content.clone();
    JournalStep.Kept first = keep();
    content[Chunks.BYTES + 1]++;
    JournalStep.Kept second = keep();
    assertThat(chunks.bytes()).isEqualTo(content.length + Chunks.BYTES);
    assertThat(Journal.contentOf(first)).isEqualTo(original);
    assertThat(Journal.contentOf(second)).isEqualTo(content);
    assertThat(Journal.matches(first, second)).isFalse();
    assertThat(Journal.matches(second, keep())).isTrue();
  }

  @Test
  void zerosTakeNoRoom() throws IOException {
    Arrays.fill(content, 0, 4 * Chunks.BYTES, (byte) 0);
    assertThat(Journal.contentOf(keep())).isEqualTo(content);
    assertThat(chunks.bytes()).isEqualTo(7);
  }

  @Test
  void aSweepTakesOnlyIdlePiecesThatNoJournalNames() throws IOException {
    Files.delete(keep().journal());
    content[0]++;
    JournalStep.Kept kept = keep();
    chunks.sweep();
    assertThat(chunks.bytes()).isEqualTo(content.length + Chunks.BYTES);
    Path unreadable = Files.writeString(directory.resolve("b.journal"), "\0\1x");
    chunks.sweep(Instant.MAX);
    assertThat(chunks.bytes()).isEqualTo(content.length + Chunks.BYTES);
    Files.delete(unreadable);
    chunks.sweep(Instant.MAX);
    assertThat(chunks.bytes()).isEqualTo(content.length);
    assertThat(Journal.contentOf(kept)).isEqualTo(content);
  }

  @Test
  void aDamagedPieceIsNeitherRestoredNorReused() throws IOException {
    JournalStep.Kept kept = keep();
    for (String name : Chunks.usedBy(kept.journal()).keySet()) {
      Files.write(directory.resolve("chunks").resolve(name), new byte[Chunks.BYTES]);
    }
    assertThatThrownBy(() -> Journal.contentOf(kept)).hasMessageContaining("damaged");
    assertThat(Journal.contentOf(keep())).isEqualTo(content);
  }

  @Test
  void whatDoesNotFitLeavesNothingBehind() {
    AtomicInteger pieces = new AtomicInteger();
    assertThatThrownBy(
            () ->
                chunks.store(
                    new ByteArrayInputStream(content),
                    content.length,
                    bytes -> pieces.incrementAndGet() < 3))
        .hasMessageContaining("no room");
    assertThat(chunks.bytes()).isZero();
  }
}
