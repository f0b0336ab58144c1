package dev.plinth.supervisor.features.network.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResponseMaskTest {
  private static final String SECRET = "se/cret+0123456789";

  private final ResponseMask mask = new ResponseMask(List.of(SECRET, "short"));

  @Test
  void everySpellingIsMaskedAtEveryOffset() {
    for (int offset = 0; offset < 40; offset++) {
      String before = ".".repeat(offset);
      for (String spelling : List.of(SECRET, "se\\/cret+0123456789", "se%2Fcret%2B0123456789")) {
        assertThat(mask.text(before + spelling)).isEqualTo(before + "*".repeat(spelling.length()));
      }
      String encoded = Base64.getEncoder().encodeToString((before + SECRET + ".").getBytes(UTF_8));
      assertThat(mask.text(encoded)).contains("*".repeat(23));
    }
  }

  @Test
  void onlyWhatCouldBeginASecretIsHeldBack() {
    assertThat(next("data: short\n\n", false)).isEqualTo("data: short\n\n");
    assertThat(next("a se/cr", false)).isEqualTo("a ");
    assertThat(next("et+0123456789 se/", false)).isEqualTo("*".repeat(SECRET.length()) + " ");
    assertThat(next("", true)).isEqualTo("se/");
  }

  private String next(String part, boolean last) {
    return new String(mask.next(part.getBytes(UTF_8), last), UTF_8);
  }
}
