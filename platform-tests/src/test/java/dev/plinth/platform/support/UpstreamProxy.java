package dev.plinth.platform.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A company's proxy, on loopback. It wants a login, and takes every name to the test's own servers,
 * so that no name is ever looked up.
 */
public final class UpstreamProxy implements AutoCloseable {
  public static final String PASSWORD = "fixture-password";

  private static final String LOGIN =
      Base64.getEncoder().encodeToString(("tester:" + PASSWORD).getBytes(ISO_8859_1));

  private final ServerSocket listener = new ServerSocket();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final int plainPort;
  private final int tunnelPort;

  public UpstreamProxy(int plainPort, int tunnelPort) throws IOException {
    this.plainPort = plainPort;
    this.tunnelPort = tunnelPort;
    listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(() -> serve(client));
          }
        });
  }

  /** The folder with this proxy in its environment. */
  public Folder behind(Folder folder) {
    String url = "http://tester:" + PASSWORD + "@127.0.0.1:" + listener.getLocalPort();
    return folder.with("http_proxy", url).with("HTTPS_PROXY", url);
  }

  /** The first line of each connection. */
  public List<String> requests() {
    return requests;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void serve(Socket client) throws IOException {
    try (client) {
      StringBuilder head = new StringBuilder();
      for (int next;
          head.indexOf("\r\n\r\n") < 0 && (next = client.getInputStream().read()) >= 0; ) {
        head.append((char) next);
      }
      requests.add(head.toString().lines().findFirst().orElse(""));
      if (head.indexOf(LOGIN) < 0) {
        send(client, "HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n");
        return;
      }
      boolean tunnel = head.indexOf("CONNECT ") == 0;
      boolean tls = tunnel && head.indexOf(":443 ") > 0;
      try (Socket server =
          new Socket(InetAddress.getLoopbackAddress(), tls ? tunnelPort : plainPort)) {
        send(tunnel ? client : server, tunnel ? "HTTP/1.1 200 OK\r\n\r\n" : head.toString());
        inBackground(
            () -> {
              client.getInputStream().transferTo(server.getOutputStream());
              server.shutdownOutput();
            });
        server.getInputStream().transferTo(client.getOutputStream());
      }
    }
  }

  private static void send(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  private void inBackground(Work work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (IOException closed) {
            // The other side is done.
          }
        });
  }

  private interface Work {
    void run() throws IOException;
  }
}
