package dev.plinth.supervisor.features.network.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.network.Endpoint;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressRulesTest {
  private static final Endpoint NAME = new Endpoint("app.example.com", 443);

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, loopback",
    "0.0.0.0, loopback",
    "::1, loopback",
    "::, loopback",
    "10.1.2.3, private",
    "172.31.255.255, private",
    "192.168.0.1, private",
    "100.64.0.1, private",
    "fd12::1, private",
    "169.254.1.1, link-local",
    "fe80::1, link-local",
    "::ffff:10.0.0.1, private",
    "64:ff9b::7f00:1, loopback",
    "2002:c0a8:1::, private",
    "::10.0.0.1, reserved",
    "224.0.0.1, reserved",
    "255.255.255.255, reserved"
  })
  void anAllowedNameCannotLeadInward(String address, String kind) {
    AddressRules rules = AddressRules.of(List.of("app.example.com", "*"));
    assertThatThrownBy(() -> rules.usable(NAME, addresses(address)))
        .isInstanceOf(ProxyDenied.class)
        .hasMessageContaining("app.example.com resolves to a " + kind + " address");
  }

  @ParameterizedTest
  @ValueSource(strings = {"192.0.2.1", "172.32.0.1", "2001:db8::1", "64:ff9b::c000:201"})
  void publicAddressesPass(String address) throws ProxyDenied {
    assertThat(AddressRules.of(List.of()).usable(NAME, addresses(address))).hasSize(1);
  }

  @Test
  void onlyTheAcceptableAnswersAreKept() throws ProxyDenied {
    assertThat(
            AddressRules.of(List.of("10.0.0.0/24:443", "10.0.1.1:80"))
                .usable(NAME, addresses("127.0.0.1", "10.0.0.5", "10.0.1.1", "192.0.2.1")))
        .extracting(address -> Endpoint.of(address).host())
        .containsExactly("10.0.0.5", "192.0.2.1");
  }

  @Test
  void aResolversMappedAnswerIsUnwrapped() throws UnknownHostException {
    byte[] bytes = HexFormat.of().parseHex("00000000000000000000ffff7f000001");
    List<InetAddress> mapped = List.of(Inet6Address.getByAddress(null, bytes, 0));
    assertThatThrownBy(() -> AddressRules.of(List.of()).usable(NAME, mapped))
        .hasMessageContaining("loopback");
  }

  private static List<InetAddress> addresses(String... literals) {
    return Stream.of(literals).map(literal -> new Endpoint(literal, 1).address()).toList();
  }
}
