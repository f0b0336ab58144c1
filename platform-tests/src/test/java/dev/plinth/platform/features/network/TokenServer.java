package dev.plinth.platform.features.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.plinth.platform.support.Folder;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * A service on loopback, with and without TLS, that serves a folder only to those with its token.
 */
public final class TokenServer implements AutoCloseable {
  /** Of no shape that Plinth would know as a token. */
  public static final String TOKEN = "fixture/value+0f9e8d7c6b5a";

  private final Folder site;
  private final HttpsServer secure = HttpsServer.create();
  private final HttpServer plain = HttpServer.create();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> requests = new CopyOnWriteArrayList<>();

  public TokenServer(Folder site) throws IOException, GeneralSecurityException {
    this.site = site;
    site.write("hello.txt", "hello\n");
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(newIdentity(site), null, null);
    secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    for (HttpServer server : List.of(secure, plain)) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext("/", this::answer);
      server.setExecutor(threads);
      server.start();
    }
  }

  /** Makes a key, and its certificate as {@code site.crt} in the folder. */
  public static KeyManager[] newIdentity(Folder site) throws IOException, GeneralSecurityException {
    site.bare(
        """
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out site.crt \
          -subj /CN=site -addext subjectAltName=DNS:api.test,DNS:other.test,DNS:localhost 2>/dev/null
        openssl pkcs12 -export -inkey key -in site.crt -out store -passout pass:changeit
        """);
    char[] password = "changeit".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(site.path().resolve("store").toFile(), password), password);
    return keys.getKeyManagers();
  }

  public int securePort() {
    return secure.getAddress().getPort();
  }

  int plainPort() {
    return plain.getAddress().getPort();
  }

  public String certificate() {
    return site.path().resolve("site.crt").toString();
  }

  /**
   * Each request as {@code METHOD host/path}, followed by {@code token} if it held that anywhere.
   */
  List<String> requests() {
    return requests;
  }

  @Override
  public void close() {
    secure.stop(0);
    plain.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      byte[] body = exchange.getRequestBody().readAllBytes();
      String login = Objects.toString(exchange.getRequestHeaders().getFirst("Authorization"), "");
      String decoded =
          login.startsWith("Basic ")
              ? new String(Base64.getDecoder().decode(login.substring(6)), UTF_8)
              : "";
      String all =
          exchange.getRequestURI()
              + decoded
              + exchange.getRequestHeaders().values()
              + new String(body, UTF_8);
      boolean known = all.contains(TOKEN);
      requests.add(
          "%s %s%s%s"
              .formatted(
                  exchange.getRequestMethod(),
                  exchange.getRequestHeaders().getFirst("Host"),
                  path,
                  known ? " token" : ""));
      if (!known) {
        exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"site\"");
        send(exchange, 401, "who?\n");
      } else if (path.startsWith("/echo")) {
        echo(exchange, login);
      } else if (path.equals("/away")) {
        exchange.getResponseHeaders().set("Location", "https://other.test/hello.txt");
        exchange.sendResponseHeaders(302, -1);
      } else if (path.endsWith("/graphql")) {
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        send(
            exchange,
            200,
            "{\"data\": {\"repository\": {\"pullRequest\": {\"number\": 7, \"title\": \"Mend it\"}}}}");
      } else if (exchange.getRequestMethod().startsWith("P")) {
        send(exchange, 200, "took " + body.length + "\n");
      } else {
        sendFile(
            exchange,
            site.path().resolve(path.substring(1) + (path.endsWith("/") ? "index.html" : "")));
      }
    }
  }

  private static void echo(HttpExchange exchange, String login) throws IOException {
    String coding = exchange.getRequestURI().getQuery();
    exchange.getResponseHeaders().set("X-Seen", login);
    if (coding != null) {
      exchange.getResponseHeaders().set("Content-Encoding", coding);
    }
    exchange.sendResponseHeaders(200, 0);
    try (OutputStream out =
        coding == null
            ? exchange.getResponseBody()
            : new GZIPOutputStream(exchange.getResponseBody())) {
      for (byte each : ("<" + login + ">\n").getBytes(UTF_8)) {
        out.write(each);
        out.flush();
      }
    }
  }

  private static void sendFile(HttpExchange exchange, Path file) throws IOException {
    boolean found = Files.isRegularFile(file);
    boolean body = found && !exchange.getRequestMethod().equals("HEAD");
    exchange
        .getResponseHeaders()
        .set("Content-Type", file.endsWith("index.html") ? "text/html" : "text/plain");
    exchange.sendResponseHeaders(found ? 200 : 404, body ? Files.size(file) : -1);
    if (body) {
      Files.copy(file, exchange.getResponseBody());
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    boolean head = exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(status, head ? -1 : text.length());
    if (!head) {
      exchange.getResponseBody().write(text.getBytes(UTF_8));
    }
  }
}
