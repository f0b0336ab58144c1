package dev.plinth.platform.support;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;

/** Serves a directory on the host's loopback, and remembers what was asked for. */
public final class WebServer implements AutoCloseable {
  private final HttpServer server;
  private final Path root;
  private final List<String> requests = new CopyOnWriteArrayList<>();

  private WebServer(HttpServer server, Path root) throws IOException {
    this.server = server;
    this.root = root;
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  public static WebServer plain(Path root) throws IOException {
    return new WebServer(HttpServer.create(), root);
  }

  public static WebServer secure(Path root, SSLContext tls) throws IOException {
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    return new WebServer(server, root);
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String authority() {
    return "127.0.0.1:" + port();
  }

  public List<String> requests() {
    return requests;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      requests.add(path);
      Path file = root.resolve(path.substring(1));
      boolean found = Files.isRegularFile(file);
      boolean body = found && !exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(found ? 200 : 404, body ? Files.size(file) : -1);
      if (body) {
        Files.copy(file, exchange.getResponseBody());
      }
    }
  }
}
