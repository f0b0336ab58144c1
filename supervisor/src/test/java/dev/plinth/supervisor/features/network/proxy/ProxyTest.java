package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.bridge.linux.Listener;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.JavaTransport;
import dev.plinth.supervisor.features.network.tcp.Loopback;
import dev.plinth.supervisor.features.network.tcp.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Speaks to the proxy in raw bytes, over the native transport and over the JDK's. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ProxyTest {
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final List<Denial> denials = new CopyOnWriteArrayList<>();
  private Origin first;
  private Origin second;
  private Origin closed;

  static Stream<Transport> transports() {
    return Stream.of(Transport.host(), new JavaTransport());
  }

  @BeforeEach
  void startServers() throws IOException {
    first = keep(new Origin());
    second = keep(new Origin());
    closed = keep(new Origin());
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @ParameterizedTest
  @MethodSource("transports")
  void judgesEachRequestOnAKeptAliveConnection(Transport transport) throws IOException {
    Socket client = connect(start(transport, Map.of()));
    for (Origin origin : List.of(first, first, second)) {
      send(client, get("http://" + origin.authority() + "/a?b"));
      assertThat(readUntil(client, "\r\n0\r\n\r\n"))
          .contains("GET /a?b host=" + origin.authority() + " login=null");
    }
    send(client, get("http://" + closed.authority() + "/"));
    assertThat(readAll(client))
        .startsWith("HTTP/1.1 403")
        .contains(closed.authority(), "network.address", "network.allow");
    assertThat(closed.seen).isEmpty();
    assertThat(denials).extracting(Denial::resource).containsExactly(closed.authority());
  }

  @ParameterizedTest
  @MethodSource("transports")
  void carriesUploadsInBothFramings(Transport transport) throws IOException {
    String post = "POST http://" + first.authority() + "/ HTTP/1.1\r\n";
    String body = "x".repeat(0x100000);
    Socket client = connect(start(transport, Map.of()));
    send(client, post + "Expect: 100-continue\r\nContent-Length: " + body.length() + "\r\n\r\n");
    assertThat(readUntil(client, "\r\n\r\n")).startsWith("HTTP/1.1 100");
    send(client, body);
    send(client, post + "Transfer-Encoding: chunked\r\n\r\n100000\r\n" + body + "\r\n0\r\n\r\n");
    client.shutdownOutput();
    readAll(client);
    assertThat(first.seen).hasSize(2).allMatch(request -> request.endsWith("body=1048576"));
  }

  @ParameterizedTest
  @MethodSource("transports")
  void aTunnelKeepsEarlyBytesAndHalfCloses(Transport transport) throws IOException {
    String reply =
        exchange(
            start(transport, Map.of()),
            "CONNECT " + first.authority() + " HTTP/1.1\r\n\r\n" + get("/early"));
    assertThat(reply).startsWith("HTTP/1.1 200 OK\r\n\r\nHTTP/1.1 200").contains("GET /early");
  }

  @Test
  void speaksSocks5() throws IOException {
    int port = start(Transport.host(), Map.of());
    assertThat(exchange(port, socks("LOCALHOST.", first) + get("/socks")))
        .startsWith("\5\0\5\0")
        .contains("GET /socks");
    assertThat(exchange(port, socks("0x7f.1", closed) + get("/"))).startsWith("\5\0\5\2");
    assertThat(closed.seen).isEmpty();
  }

  @Test
  void refusesMalformedRequests() throws IOException {
    int port = start(Transport.host(), Map.of());
    String url = "http://" + first.authority() + "/";
    for (String request :
        List.of(
            "nonsense\r\n\r\n",
            get("/relative"),
            get("ftp://" + first.authority() + "/"),
            get(url + "x".repeat(CodecChannel.MAX_HEAD_BYTES)),
            "CONNECT a..b:443 HTTP/1.1\r\n\r\n",
            "TRACE " + url + " HTTP/1.1\r\n\r\n",
            "POST " + url + " HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab")) {
      assertThat(exchange(port, request)).startsWith("HTTP/1.1 400");
    }
    assertThat(first.seen).isEmpty();
    assertThat(exchange(port, get(url))).startsWith("HTTP/1.1 200");
  }

  @Test
  void aServerThatIsDownIsNoDenial() throws IOException {
    int port = start(Transport.host(), Map.of());
    first.close();
    assertThat(exchange(port, get("http://" + first.authority()))).startsWith("HTTP/1.1 502");
    assertThat(denials).isEmpty();
  }

  @Test
  void addsTheLoginOfAnUpstreamProxy() throws IOException {
    int port = start(Transport.host(), Map.of("http_proxy", "http://me:pw@" + closed.authority()));
    assertThat(exchange(port, get("http://Repo.test./x")))
        .contains("GET http://repo.test/x host=repo.test login=Basic bWU6cHc=");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "socks5"})
  void tunnelsThroughAnUpstreamProxy(String scheme) throws IOException {
    // A second proxy plays the upstream one. Only its network leads to the first server.
    int far = start(everythingLeadsTo(Endpoint.parse(first.authority(), 0).port()), Map.of());
    int port = start(everythingLeadsTo(far), Map.of("ALL_PROXY", scheme + "://127.0.0.1:" + far));
    assertThat(exchange(port, "CONNECT 192.0.2.1:443 HTTP/1.1\r\n\r\n" + get("/far")))
        .contains("GET /far");
  }

  @Test
  void fetchJudgesRedirectsAndIsBounded() throws IOException {
    Fetcher fetcher = new Fetcher(dialer(Map.of()), 1000, Duration.ofMinutes(1));
    String redirect = "http://" + first.authority() + "/redirect?";
    Fetcher.Page page = fetcher.get(redirect + "http://" + second.authority() + "/page");
    assertThat(page.text()).startsWith("GET /page host=" + second.authority());
    assertThat(page.truncated()).isFalse();

    assertThatThrownBy(() -> fetcher.get(redirect + "http://" + closed.authority() + "/"))
        .isInstanceOf(ProxyDenied.class);
    assertThat(closed.seen).isEmpty();
    assertThatThrownBy(() -> fetcher.get(redirect + "file:///x")).hasMessageContaining("redirect");

    Fetcher.Page endless = fetcher.get(redirect + "/endless");
    assertThat(endless.truncated()).isTrue();
    assertThat(endless.text()).hasSize(1000);
    assertThatThrownBy(
            () -> new Fetcher(dialer(Map.of()), 1, Duration.ofMillis(50)).get(redirect + "/stall"))
        .hasMessageContaining("no whole response");
  }

  private static Transport everythingLeadsTo(int port) {
    return new Transport() {
      @Override
      public Connection connect(InetSocketAddress address, Duration timeout) throws IOException {
        return Transport.host().connect(new InetSocketAddress(Loopback.V4, port), timeout);
      }

      @Override
      public Listener listen(InetSocketAddress address) throws IOException {
        return Transport.host().listen(address);
      }
    };
  }

  private Dialer dialer(Map<String, String> environment) {
    return new Dialer(
        AddressRules.of(List.of(first.authority(), second.authority())),
        (target, url) -> null,
        environment,
        denials::add);
  }

  private int start(Transport transport, Map<String, String> environment) throws IOException {
    Acceptor proxy =
        keep(
            new Acceptor(
                transport.listen(new InetSocketAddress(Loopback.V4, 0)),
                new Proxy(dialer(environment), transport, null),
                () -> {}));
    proxy.start();
    return proxy.port();
  }

  private <T extends AutoCloseable> T keep(T resource) {
    opened.add(resource);
    return resource;
  }

  private Socket connect(int port) throws IOException {
    return keep(new Socket(Loopback.V4, port));
  }

  private String exchange(int port, String request) throws IOException {
    Socket client = connect(port);
    send(client, request);
    client.shutdownOutput();
    return readAll(client);
  }

  private static String get(String uri) {
    return "GET " + uri + " HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: own\r\n\r\n";
  }

  private static String socks(String host, Origin origin) {
    int port = Endpoint.parse(origin.authority(), 0).port();
    return "\5\1\0\5\1\0\3"
        + (char) host.length()
        + host
        + (char) (port >> 8)
        + (char) (port & 0xFF);
  }

  private static void send(Socket client, String text) throws IOException {
    client.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  private static String readAll(Socket client) throws IOException {
    return new String(client.getInputStream().readAllBytes(), ISO_8859_1);
  }

  private static String readUntil(Socket client, String end) throws IOException {
    StringBuilder text = new StringBuilder();
    for (int next; text.indexOf(end) < 0 && (next = client.getInputStream().read()) >= 0; ) {
      text.append((char) next);
    }
    return text.toString();
  }
}
