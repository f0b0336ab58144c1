package dev.plinth.platform.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.platform.bench.Table.Figure;
import dev.plinth.platform.features.network.TokenServer;
import dev.plinth.platform.support.Folder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.conscrypt.Conscrypt;

/** A 1 GB download from a loopback server by each route, beside a direct one. */
final class ProxyRows {
  private static final int CHUNK = 1_000_000;
  private static final int CHUNKS = 1000;
  private static final String HEAD =
      "HTTP/1.1 200 OK\r\nContent-Length: " + (long) CHUNKS * CHUNK + "\r\n\r\n";

  private ProxyRows() {}

  static void measure(Bench bench) {
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      new Thread(() -> serve(server)).start();
      String authority = "127.0.0.1:" + server.socket().getLocalPort();
      String profile = bench.home().profile("[network]\nallow = ['" + authority + "']");
      String curl = "curl -sSf -o /dev/null -w '%{size_download}' " + authority;
      Folder project = bench.warmProject();
      Runner session = Runner.inSession(project, "--profile", profile);
      double[] times =
          Entrant.medians(
              bench.scaled(5),
              1,
              Runner.bare(project).script(curl),
              session.script(curl + " --noproxy ''"),
              session.script(curl + " --noproxy '' --proxytunnel"),
              session.script(curl + " --noproxy '' --socks5-hostname ${ALL_PROXY#http://}"),
              session.script(curl));
      List<String> routes = List.of("HTTP proxy", "CONNECT", "SOCKS5", "a granted port");
      for (int route = 0; route < routes.size(); route++) {
        String work = "A 1 GB download by " + routes.get(route);
        Table.ratio(work, times[route + 1], new Figure("direct", times[0]), 2);
      }
      withCredential(bench, project);
      Table.memory("The supervisor's peak memory so far", bench.supervisorMemory("VmHWM"), 150);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void withCredential(Bench bench, Folder project) throws IOException {
    Folder site = bench.home().folder().in("site");
    site.write("key", "");
    try (ServerSocket server = listenWithTls(site)) {
      new Thread(() -> serveWithToken(server)).start();
      String authority = "localhost:" + server.getLocalPort();
      String profile =
          bench
              .home()
              .profile(
                  "[[credentials]]\nvariable = 'TOKEN'\nhosts = ['%1$s']\n[network]\nallow = ['%1$s']"
                      .formatted(authority));
      String curl =
          "curl -sSf -o /dev/null -w '%{size_download}' --noproxy '' -u \"me:$TOKEN\" https://"
              + authority;
      Folder caller =
          project
              .with("TOKEN", TokenServer.TOKEN)
              .with("CURL_CA_BUNDLE", site.path().resolve("site.crt").toString());
      double[] times =
          Entrant.medians(
              bench.scaled(3),
              1,
              Runner.bare(caller).script(curl),
              Runner.inSession(caller, "--profile", profile).script(curl));
      Table.ratio(
          "A 1 GB download with a credential", times[1], new Figure("direct TLS", times[0]), 2.5);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Without the optimising compiler, the JDK's own ciphers would take minutes. */
  private static ServerSocket listenWithTls(Folder site)
      throws IOException, GeneralSecurityException {
    SSLContext tls = SSLContext.getInstance("TLS", Conscrypt.newProvider());
    tls.init(TokenServer.newIdentity(site), null, null);
    return tls.getServerSocketFactory().createServerSocket(0, 0, InetAddress.getLoopbackAddress());
  }

  private static void serveWithToken(ServerSocket server) {
    String login =
        Base64.getEncoder().encodeToString(("me:" + TokenServer.TOKEN).getBytes(ISO_8859_1));
    byte[] zeros = new byte[CHUNK];
    while (!server.isClosed()) {
      try (Socket client = server.accept()) {
        BufferedReader request =
            new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
        if (request
            .lines()
            .takeWhile(line -> !line.isEmpty())
            .anyMatch(line -> line.endsWith(login))) {
          client.getOutputStream().write(HEAD.getBytes(ISO_8859_1));
          for (int sent = 0; sent < CHUNKS; sent++) {
            client.getOutputStream().write(zeros);
          }
        }
      } catch (IOException | UncheckedIOException closed) {
        // The benchmark is over, or curl will report it.
      }
    }
  }

  private static void serve(ServerSocketChannel server) {
    ByteBuffer zeros = ByteBuffer.allocateDirect(CHUNK);
    while (server.isOpen()) {
      try (SocketChannel client = server.accept()) {
        client.read(ByteBuffer.allocate(CHUNK));
        client.write(ByteBuffer.wrap(HEAD.getBytes(ISO_8859_1)));
        for (int sent = 0; sent < CHUNKS; sent++) {
          client.write(zeros.clear());
        }
      } catch (IOException closed) {
        // The benchmark is over, or curl will report it.
      }
    }
  }
}
