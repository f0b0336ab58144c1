package dev.plinth.profiles.paths;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubtreesTest {
  @ParameterizedTest
  @CsvSource({
    "/a/b, /a/b, true, false",
    "/a/b, /a/b/c/d, true, false",
    "/a/b, /a/bc, false, false",
    "/a/b, /a, false, true",
    "/a/b, /, false, true",
    "/a/b, pipe:[7], false, false",
    "/, /, true, false",
    "/, /a/b, true, false"
  })
  void aPathIsInATreeOrAboveItByWholeNames(String root, String path, boolean in, boolean above) {
    Subtrees trees = Subtrees.of(List.of(root));
    assertThat(trees.covers(path)).isEqualTo(in);
    assertThat(Subtrees.contains(root, path)).isEqualTo(in);
    assertThat(trees.hasRootBelow(path)).isEqualTo(above);
  }
}
