package dev.plinth.profiles.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.PlinthException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostPatternTest {
  @ParameterizedTest
  @CsvSource({
    "Example.COM., example.com",
    "bücher.example, xn--bcher-kva.example",
    "example。com, example.com",
    "_dmarc.example.com, _dmarc.example.com",
    "0x7f.1, 127.0.0.1",
    "2130706433, 127.0.0.1",
    "0177.0.0.01, 127.0.0.1",
    "127.1., 127.0.0.1",
    "１２７.０.０.１, 127.0.0.1",
    "[::ffff:7f00:1], 127.0.0.1",
    "[0:0:0:0:0:0:0:1], ::1",
    "2001:DB8:0:0:1:0:0:0, 2001:db8:0:0:1::",
    "[::], ::"
  })
  void eachHostHasOneSpelling(String written, String canonical) {
    assertThat(Endpoint.canonicalHost(written)).isEqualTo(canonical);
  }

  @ParameterizedTest
  @CsvSource({
    "example.com, EXAMPLE.com.:8443, true",
    "example.com, www.example.com:443, false",
    "example.com, example.com.evil.test:443, false",
    "example.com:443, example.com:80, false",
    "*.example.com, a.b.example.com:443, true",
    "*.example.com, example.com:443, false",
    "*.example.com, badexample.com:443, false",
    "*.bücher.example:443, a.xn--bcher-kva.example:443, true",
    "*, anything.test:1, true",
    "*:443, anything.test:80, false",
    "localhost:5432, 127.0.0.1:5432, true",
    "127.0.0.1:5432, localhost:5432, true",
    "127.0.0.1:5432, [::1]:5432, true",
    "127.0.0.1:5432, 127.0.0.2:5432, false",
    "127.0.0.1:5432, 127.0.0.1:5433, false",
    "10.0.0.0/8:22, 10.9.8.7:22, true",
    "10.0.0.0/8, 11.0.0.0:22, false",
    "[2001:db8::1]:443, [2001:db8:0::1]:443, true",
    "2001:db8::/32, [2001:db8::5]:443, true",
    "[2001:db8::]/32:443, [2001:db8::5]:443, true"
  })
  void matches(String pattern, String target, boolean expected) {
    assertThat(HostPattern.parse(pattern).matches(Endpoint.parse(target, 0))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "https://example.com",
        "example.com/path",
        "ex*.com",
        "*.10.0.0.1",
        "a..b",
        "a b",
        "a\0b",
        "-oProxyCommand",
        "user@example.com",
        "example.com:",
        "example.com:0",
        "example.com:65536",
        "256.0.0.1",
        "1.2.3.4.5",
        "09.0.0.1",
        "[fe80::1%eth0]",
        "10.0.0.0/33"
      })
  void refusesWhatIsNoPattern(String text) {
    assertThatThrownBy(() -> HostPattern.parse(text)).isInstanceOf(PlinthException.class);
  }

  @Test
  void theHostOfAUrlComesAfterItsLogin() {
    assertThat(Endpoint.ofUrl("https://example.com:1@other.test/x@y"))
        .hasToString("other.test:443");
    assertThatThrownBy(() -> Endpoint.ofUrl("http://other.test\\@example.com/"))
        .isInstanceOf(PlinthException.class);
  }
}
