package dev.plinth.platform.features.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.WebServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@DisabledOnOs(OS.WINDOWS)
class PortsTest {
  @RegisterExtension static final Home HOME = new Home();

  /** Greets on the given port until the file {@code stop} appears. */
  private static final String SERVER =
      """
      import os, socket, sys
      server = socket.create_server(('127.0.0.1', int(sys.argv[1])))
      server.settimeout(0.05)
      open('ready', 'w').close()
      while not os.path.exists('stop'):
          try:
              with server.accept()[0] as client:
                  client.sendall(b'inside\\n')
          except socket.timeout:
              pass
      """;

  private final Folder project = HOME.newProject();

  @Test
  void aGrantedHostPortIsOpenAndAnotherIsClosed() throws IOException {
    try (WebServer granted = WebServer.plain(project.path());
        WebServer other = WebServer.plain(project.path())) {
      Result result =
          project.contained(
              """
              for host in 127.0.0.1:%1$d localhost:%1$d 127.0.0.1:%2$d; do
                curl -sf $host/tracked.txt || echo closed
                curl -sf --noproxy '' $host/tracked.txt || echo closed
              done
              """
                  .formatted(granted.port(), other.port()),
              "--profile",
              allowing(granted.authority()),
              "--report",
              HOME.path() + "/report.json");

      assertThat(result.out()).isEqualTo("one\n".repeat(4) + "closed\n".repeat(2));
      assertThat(other.requests()).isEmpty();
      assertThat(result.err()).contains(other.authority()).doesNotContain(granted.authority());
      JsonNode denials =
          new ObjectMapper().readTree(HOME.folder().read("report.json")).get("denials");
      assertThat(denials)
          .isNotEmpty()
          .allSatisfy(
              denial -> {
                assertThat(denial.get("resource").asText()).isEqualTo(other.authority());
                assertThat(denial.get("rule").asText()).startsWith("network.");
                assertThat(denial.get("remedy").asText()).contains("network.allow");
              });
    }
  }

  @Test
  void aWildcardDoesNotOpenLoopback() throws IOException {
    try (WebServer server = WebServer.plain(project.path())) {
      String script =
          "curl -s --noproxy '' http://app.localhost:%d/tracked.txt".formatted(server.port());
      assertThat(project.contained(script, "--profile", allowing("*")).out())
          .contains("app.localhost resolves to a loopback address");
      assertThat(server.requests()).isEmpty();
      assertThat(project.contained(script, "--profile", allowing("app.localhost")).out())
          .isEqualTo("one\n");
    }
  }

  @Test
  void planModeClosesAGrantedPort() throws IOException {
    try (WebServer server = WebServer.plain(project.path())) {
      String profile = allowing(server.authority());
      String script = "curl -sf " + server.authority() + "/tracked.txt";
      assertThat(project.contained(script, "--profile", profile, "--mode", "plan").out()).isEmpty();
      assertThat(server.requests()).isEmpty();
      assertThat(project.contained(script, "--profile", profile).out()).isEqualTo("one\n");
    }
  }

  @Test
  void aGrantedPortWithNoServerRefusesAsUsualAndStaysFree() throws IOException {
    int port = freePort();
    project.write("server.py", SERVER);
    Result result =
        project.contained(
            """
            (: </dev/tcp/127.0.0.1/%1$d) 2>/dev/null || echo refused
            python3 server.py %1$d &
            until [ -e ready ]; do sleep 0.05; done
            cat </dev/tcp/127.0.0.1/%1$d
            """
                .formatted(port),
            "--profile",
            allowing("localhost:" + port));
    assertThat(result.out()).isEqualTo("refused\ninside\n");
    assertThat(result.err()).doesNotContain("network.allow");
  }

  @Test
  void whatACommandSendsLastStillArrives() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      server.setSoTimeout(60_000);
      int port = server.getLocalPort();
      project.contained(
          "echo last >/dev/tcp/127.0.0.1/" + port, "--profile", allowing("localhost:" + port));
      try (var client = server.accept()) {
        assertThat(new String(client.getInputStream().readAllBytes(), UTF_8)).isEqualTo("last\n");
      }
    }
  }

  @Test
  void aGrantedServerIsReachedFromTheHostUntilItsCommandEnds() throws IOException {
    int port = freePort();
    CompletableFuture<Result> run = serve(port, HOME.profile("[network]\nlisten = [" + port + "]"));
    Folder.eventually("the server greets", () -> greeting(port).equals("inside\n"));
    project.write("stop", "");
    assertThat(run.join()).isEqualTo(new Result(0, "", ""));
    assertThat(greeting(port)).isEmpty();
  }

  @Test
  void aServerThatIsNotGrantedStaysInsideWithAHint() throws IOException {
    assumeSeparateNetwork();
    int port = freePort();
    CompletableFuture<Result> run = serve(port, HOME.profile(""));
    assertThat(greeting(port)).isEmpty();
    project.write("stop", "");
    String err = run.join().err();
    if (!Home.isMountsTier()) {
      assertThat(err).containsOnlyOnce("add " + port + " to network.listen");
    }
  }

  @Test
  void aTestSuitesOwnServersNeedNoGrantAndGetNoHint() {
    Result result =
        project.contained(
            """
            python3 - <<'END'
            import socket
            with socket.create_server(('127.0.0.1', 0)) as probe:
                address = probe.getsockname()
            with socket.create_server(address), socket.create_connection(address):
                print('connected')
            END
            """);
    assertThat(result).isEqualTo(new Result(0, "connected\n", ""));
  }

  private CompletableFuture<Result> serve(int port, String profile) {
    project.write("server.py", SERVER);
    CompletableFuture<Result> run =
        Concurrently.get(
            () -> project.contained("python3 server.py " + port, "--profile", profile));
    Folder.eventually("the server listens", () -> project.has("ready") || run.isDone());
    return run;
  }

  private void assumeSeparateNetwork() {
    String identify = "readlink /proc/self/ns/net || true";
    assumeTrue(
        !project.contained(identify).out().equals(project.bare(identify)),
        "commands share the host's network here");
  }

  private String greeting(int port) {
    return project.exec(List.of("bash", "-c", "cat </dev/tcp/127.0.0.1/" + port)).out();
  }

  private static String allowing(String host) {
    return HOME.profile("[network]\nallow = ['" + host + "']");
  }

  /** A port as people choose them: below the range that the system hands out. */
  private static int freePort() throws IOException {
    for (int port = 20_000 + new Random().nextInt(10_000); ; port++) {
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (BindException taken) {
        // Try the next.
      }
    }
  }
}
