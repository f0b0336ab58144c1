package dev.plinth.supervisor.base;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.OsText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DiffTest {
  private static final Diff PLAIN = new Diff(Palette.PLAIN, 20, 40);

  private static List<String> lines(Diff diff, String name, String before, String after) {
    return diff.lines(name, OsText.encode(before), OsText.encode(after));
  }

  @Test
  void showsHunksWithContext() {
    assertThat(lines(PLAIN, "f", "a\nb\nc\n", "a\nB\nc\n"))
        .containsExactly("@@ -1,3 +1,3 @@", " a", "-b", "+B", " c");
  }

  @Test
  void changesToLineEndsAloneAreVisible() {
    assertThat(lines(PLAIN, "f", "a\n", "a\r\n")).contains("-a", "+a\\r");
    assertThat(lines(PLAIN, "f", "a\n", "a")).endsWith("+a", "\\ No newline at end of file");
  }

  @Test
  void contentCannotDriveTheTerminal() {
    assertThat(lines(PLAIN, "f", "", "\033[2J\u202e\udce9\n")).contains("+\\x1b[2J\\u{202e}\\xe9");
  }

  @Test
  void whatIsLeftOutIsCounted() {
    assertThat(lines(PLAIN, "f", "", "x\n".repeat(100))).hasSize(21).endsWith("... 81 more lines");
    assertThat(lines(PLAIN, "f", "", "x".repeat(50) + "\n").get(1)).endsWith("10 more characters");
    assertThat(lines(PLAIN, "f", "a", "\0b")).containsExactly("binary content: 1 -> 2 bytes");
  }

  @Test
  void aShuffledLargeFileIsReplacedWhole() {
    List<String> rows =
        new ArrayList<>(IntStream.range(0, 100_000).mapToObj(n -> n + "\n").toList());
    String before = String.join("", rows);
    Collections.shuffle(rows, new Random(1));
    assertThat(lines(PLAIN, "f", before, String.join("", rows))).endsWith("... 199981 more lines");
  }

  @Test
  void highlightsByLanguage() {
    Diff coloured = new Diff(Palette.ANSI, 20, 80);
    assertThat(lines(coloured, "a.py", "", "return 'x' # why\n").get(1))
        .contains("\033[32m+", "\033[35mreturn", "\033[33m'x'", "\033[34m# why");
    assertThat(lines(coloured, "a.txt", "return\n", "").get(1)).contains("\033[31mreturn");
  }
}
