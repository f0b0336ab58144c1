package dev.plinth.supervisor.features.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The calls that undo makes on macOS, which Linux has too. */
@DisabledOnOs(OS.WINDOWS)
class PosixEntryTest {
  private Path top;

  @BeforeEach
  void resolve(@TempDir Path temp) throws IOException {
    top = temp.toRealPath();
  }

  private PinnedEntry at(String name) throws IOException {
    return new PosixEntry(top + "/" + name);
  }

  private static PinnedEntry.Content text(String text) {
    return file -> file.write(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  @Test
  void itMakesChangesMovesAndRemoves() throws IOException {
    try (PinnedEntry folder = at("d");
        PinnedEntry file = at("a")) {
      folder.makeDirectory();
      file.discard("draft");
      file.draftFile("draft", text("longer"), 0640, 1_500_000_000L);
      file.adopt("draft");
      FileStat made = file.stat();
      assertThat(made.permissions()).isEqualTo(0640);
      assertThat(made.modified()).isEqualTo(1_500_000_000L);
      file.rewrite(made, text("short"));
      file.setMode(made, 0500);
      try (PinnedEntry inner = at("d/b")) {
        file.moveTo(inner);
        assertThat(top.resolve("d/b")).hasContent("short");
        assertThat(inner.stat().permissions()).isEqualTo(0500);
        assertThatThrownBy(folder::delete).isInstanceOf(DirectoryNotEmptyException.class);
        inner.delete();
      }
      folder.delete();
      assertThat(top).isEmptyDirectory();
    }
  }

  @Test
  void itFollowsNoLink() throws IOException {
    Path theirs = Files.writeString(Files.createDirectory(top.resolve("d")).resolve("f"), "theirs");
    FileStat seen = FileStat.read(theirs);
    Files.createSymbolicLink(top.resolve("way"), top.resolve("d"));
    assertThatThrownBy(() -> at("way/f")).isInstanceOf(IOException.class);
    try (PinnedEntry link = at("link")) {
      link.draftLink("draft", "d/f".getBytes(UTF_8));
      link.adopt("draft");
      assertThat(top.resolve("link")).hasContent("theirs");
      assertThatThrownBy(() -> link.rewrite(seen, text("mine"))).isInstanceOf(IOException.class);
      link.delete();
    }
    assertThat(FileStat.read(theirs)).isEqualTo(seen);
  }
}
