package dev.plinth.platform;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Prints how a 1 GiB loopback download under Plinth compares with a bare one. */
class ProxyBenchmark {
  @RegisterExtension static final Home HOME = new Home();

  private static final int MIB = 1 << 20;
  private static final int MIBS = 1024;
  private static final int ROUNDS = 7;

  @Test
  void download() throws IOException {
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      new Thread(() -> serve(server)).start();
      String authority = "127.0.0.1:" + server.socket().getLocalPort();
      String profile = HOME.profile("[network]\nallow = ['" + authority + "']");
      String curl = "curl -sf -o /dev/null -w '%{speed_download}' " + authority;
      Folder project = HOME.newProject();

      Map<String, String> ways = new LinkedHashMap<>();
      ways.put("HTTP", " --noproxy ''");
      ways.put("CONNECT", " --noproxy '' --proxytunnel");
      ways.put("SOCKS5", " --noproxy '' --socks5-hostname ${ALL_PROXY#http://}");
      ways.put("granted port", "");
      ways.forEach(
          (way, options) -> {
            double[] bare = new double[ROUNDS];
            double[] contained = new double[ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
              bare[round] = Double.parseDouble(project.bare(curl));
              Result result = project.contained(curl + options, "--profile", profile);
              assertThat(result.status()).as("%s", result).isZero();
              contained[round] = Double.parseDouble(result.out());
            }
            System.out.printf(
                "%-12s %5.0f MiB/s, %.2f of bare; supervisor's peak %s%n",
                way, median(contained) / MIB, median(contained) / median(bare), supervisorPeak());
          });
    }
  }

  private static String supervisorPeak() {
    return Processes.supervisors(HOME.path()).stream()
        .map(
            process ->
                "awk '/VmHWM/ {printf \"%d MiB\", $2 / 1024}' /proc/" + process.pid() + "/status")
        .map(script -> HOME.folder().exec(List.of("sh", "-c", script)).out())
        .findFirst()
        .orElse("unknown");
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().skip(values.length / 2).findFirst().orElseThrow();
  }

  private static void serve(ServerSocketChannel server) {
    ByteBuffer zeros = ByteBuffer.allocateDirect(MIB);
    String head = "HTTP/1.1 200 OK\r\nContent-Length: " + (long) MIBS * MIB + "\r\n\r\n";
    while (server.isOpen()) {
      try (SocketChannel client = server.accept()) {
        client.read(ByteBuffer.allocate(MIB));
        client.write(ByteBuffer.wrap(head.getBytes(ISO_8859_1)));
        for (int sent = 0; sent < MIBS; sent++) {
          client.write(zeros.clear());
        }
      } catch (IOException closed) {
        // The benchmark is over, or curl will report it.
      }
    }
  }
}
