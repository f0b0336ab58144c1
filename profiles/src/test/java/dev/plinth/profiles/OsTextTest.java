package dev.plinth.profiles;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OsTextTest {
  @Test
  void anyBytesSurviveTheRoundTrip() {
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      byte[] bytes = new byte[random.nextInt(12)];
      random.nextBytes(bytes);
      assertThat(OsText.encode(OsText.decode(bytes))).isEqualTo(bytes);
    }
  }

  @ParameterizedTest
  @DisabledOnOs(OS.WINDOWS)
  @ValueSource(strings = {"/a/caf\uDCE9 %41\n", "é/../b", "/", "\uDCFF", "/😀/\uFFFD"})
  void pathsKeepTheirBytes(String text) {
    assertThat(OsText.of(OsText.path(text))).isEqualTo(text);
  }
}
