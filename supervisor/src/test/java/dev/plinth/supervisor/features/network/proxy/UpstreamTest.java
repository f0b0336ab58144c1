package dev.plinth.supervisor.features.network.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.network.Endpoint;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "example.com|a.example.com:443|true",
        ".example.com|example.com:443|true",
        "x.test, *.Example.com|a.example.com:443|true",
        "example.com|badexample.com:443|false",
        "example.com:8443|example.com:443|false",
        "10.0.0.0/8|10.1.1.1:443|true",
        "<local>,*|a.test:443|true",
        "''|localhost:443|true",
        "''|a.test:443|false"
      })
  void noProxyExempts(String list, String target, boolean direct) throws IOException {
    Map<String, String> environment = Map.of("HTTPS_PROXY", "proxy.test:3128", "NO_PROXY", list);
    assertThat(Upstream.choose(environment, Endpoint.parse(target, 0), false) == null)
        .isEqualTo(direct);
  }

  @Test
  void readsALoginAndNeverShowsIt() throws IOException {
    Endpoint target = new Endpoint("a.test", 443);
    Upstream upstream =
        Upstream.choose(Map.of("all_proxy", "socks5h://me:p%40ss+w@rd@[::1]"), target, false);
    assertThat(upstream.password()).isEqualTo("p@ss+w@rd");
    assertThat(upstream).hasToString("the upstream proxy [::1]:1080");
    assertThatThrownBy(
            () -> Upstream.choose(Map.of("https_proxy", "http://me:hunter2"), target, false))
        .hasMessageContaining("HTTPS_PROXY")
        .hasMessageNotContaining("hunter2");
  }
}
