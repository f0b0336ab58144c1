package dev.plinth.supervisor.features.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What undo can tell about a file without reading it. */
@DisabledOnOs(OS.WINDOWS)
class FileStatTest {
  @Test
  void theVersionSurvivesARenameAndAChangeOfMode(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("a"), "text");
    long version = stat(file).version();
    Path moved = Files.move(file, folder.resolve("b"));
    Files.setPosixFilePermissions(moved, PosixFilePermissions.fromString("rwxr-----"));
    assertThat(stat(moved).version()).isEqualTo(version);
    assertThat(stat(moved).permissions()).isEqualTo(0740);
  }

  @Test
  void inodeSizeAndTimeEachChangeTheVersion() {
    List<FileStat> files =
        List.of(
            new FileStat(0100644, 1, 7, 1, 4, 100, 100),
            new FileStat(0100644, 1, 8, 1, 4, 100, 100),
            new FileStat(0100644, 1, 7, 1, 5, 100, 100),
            new FileStat(0100644, 1, 7, 1, 4, 101, 100),
            new FileStat(0100644, 1, 7, 1, 5, 99, 100));
    assertThat(files.stream().map(FileStat::version)).doesNotHaveDuplicates();
  }

  /** Authorship marks store versions, so the formula is part of their format. */
  @Test
  void theVersionFormulaIsFixed() {
    assertThat(new FileStat(0100644, 1, 7, 1, 4, 100, 100).version())
        .isEqualTo(0x93bb22d9a12464c7L);
  }

  @Test
  void anOverwriteThatKeepsSizeAndTimeShowsOnlyInTheChangeTime(@TempDir Path folder)
      throws IOException {
    FileTime fixed = FileTime.fromMillis(1_000_000);
    Path file = Files.setLastModifiedTime(Files.writeString(folder.resolve("a"), "AAAA"), fixed);
    FileStat before = stat(file);
    // The kernel's clock moves in ticks.
    for (int i = 0; i < 1_000_000 && stat(file).changed() == before.changed(); i++) {
      Files.setLastModifiedTime(Files.writeString(file, "BBBB"), fixed);
    }
    assertThat(stat(file).version()).isEqualTo(before.version());
    assertThat(stat(file).changed()).isGreaterThan(before.changed());
  }

  @Test
  void aFolderKeepsItsVersionWhenItsEntriesChange(@TempDir Path folder) throws IOException {
    Files.setLastModifiedTime(folder, FileTime.fromMillis(0));
    FileStat before = stat(folder);
    Files.createFile(folder.resolve("a"));
    assertThat(stat(folder).version()).isEqualTo(before.version());
    assertThat(before.isDirectory()).isTrue();
    assertThat(before.hasContent()).isFalse();
  }

  @Test
  void aLastLinkIsNotFollowed(@TempDir Path folder) throws IOException {
    FileStat link = stat(Files.createSymbolicLink(folder.resolve("link"), folder));
    assertThat(link.isLink()).isTrue();
    assertThat(link.hasContent()).isTrue();
    assertThat(link.hasTypeOf(stat(folder).mode())).isFalse();
  }

  @Test
  void aPathThatCannotBeReadIsNotAMissingOne(@TempDir Path folder) throws IOException {
    assertThat(FileStat.read(folder.resolve("missing"))).isNull();
    Path loop = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
    assertThatThrownBy(() -> FileStat.read(loop.resolve("a"))).isInstanceOf(IOException.class);
  }

  private static FileStat stat(Path path) throws IOException {
    return Objects.requireNonNull(FileStat.read(path));
  }
}
