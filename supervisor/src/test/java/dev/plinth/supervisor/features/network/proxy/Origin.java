package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.plinth.supervisor.features.network.tcp.Loopback;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A loopback server that describes each request, with a few paths that misbehave. */
final class Origin implements AutoCloseable {
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  final List<String> seen = new CopyOnWriteArrayList<>();

  Origin() throws IOException {
    server = HttpServer.create(new InetSocketAddress(Loopback.V4, 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  String authority() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String description =
        "%s %s host=%s login=%s body=%d"
            .formatted(
                exchange.getRequestMethod(),
                exchange.getRequestURI(),
                exchange.getRequestHeaders().getFirst("Host"),
                exchange.getRequestHeaders().getFirst("Proxy-Authorization"),
                exchange.getRequestBody().readAllBytes().length);
    seen.add(description);
    String path = exchange.getRequestURI().getPath();
    if (path.equals("/stall")) {
      return;
    }
    try (exchange) {
      if (path.equals("/redirect")) {
        exchange.getResponseHeaders().set("Location", exchange.getRequestURI().getQuery());
        exchange.sendResponseHeaders(302, -1);
        return;
      }
      exchange.sendResponseHeaders(200, 0);
      do {
        exchange.getResponseBody().write((description + "\n").getBytes(UTF_8));
      } while (path.equals("/endless"));
    }
  }
}
