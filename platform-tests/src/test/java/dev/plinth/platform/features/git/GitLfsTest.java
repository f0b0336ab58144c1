package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real git-lfs, with a server that wants the person's password. */
@NeedsBroker
class GitLfsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String LOGIN = "person:correct-horse-battery";
  private static final Pattern OBJECT = Pattern.compile("\"oid\":\"(\\w+)\",\"size\":(\\d+)");

  private final Map<String, byte[]> stored = new ConcurrentHashMap<>();

  @Test
  void filesAreCommittedPushedAndFetchedAndTheStoreStaysClosed() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String address = "127.0.0.1:" + server.getAddress().getPort();
    server.createContext("/", exchange -> serve(exchange, address));
    server.start();
    try {
      Folder project = HOME.newProject();
      project.bare(
          """
          git-lfs install --local; git lfs track '*.bin'; git add .; git commit -qm lfs
          git init -q --bare $PWD.git; git remote add origin $PWD.git; git config lfs.url http://%s/
          git config credential.helper store; echo http://%s@%s > ~/.git-credentials
          """
              .formatted(address, LOGIN, address));
      String profile = HOME.profile("[network]\nallow = ['" + address + "']\n");

      Result result =
          project.contained(
              """
              set -e
              git switch -qc mine; echo large > a.bin; git add a.bin; git commit -qm large
              touch a.bin; git status --short; git push -q origin mine >&2; git switch -q main
              rm -rf .git/lfs/objects 2>/dev/null || find .git/lfs/objects -type f | wc -l
              """,
              "--profile",
              profile);
      assertThat(result.out().strip()).as("%s", result).isEqualTo("1");
      assertThat(stored.values()).containsExactly("large\n".getBytes(StandardCharsets.UTF_8));

      project.bare("rm -rf .git/lfs");
      result = project.contained("git switch -q mine", "--profile", profile);
      assertThat(result.err()).doesNotContain("plinth:");
      assertThat(project.read("a.bin")).as("%s", result).isEqualTo("large\n");
    } finally {
      server.stop(0);
    }
  }

  @Test
  @Tag("once")
  void filesArePushedToThePersonsLocalRemoteAndToNoOther() {
    Folder project = HOME.newProject();
    project.bare(
        """
        git-lfs install --local; git lfs track '*.bin'; git add .; git commit -qm lfs
        git init -q --bare $PWD.git; git init -q --bare $PWD-other.git; git remote add origin $PWD.git
        """);

    Result result =
        project.contained(
            """
        git switch -qc mine; echo large > a.bin; git add a.bin; git commit -qm large
        git lfs push file://$PWD-other.git mine; git push -q origin mine
        """);

    assertThat(
            project.bare("cat $PWD.git/lfs/objects/*/*/* || true; find $PWD-other.git -name lfs"))
        .as("%s", result)
        .isEqualTo("large\n");
    assertThat(result.status()).isZero();
  }

  private void serve(HttpExchange exchange, String address) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      String path = exchange.getRequestURI().getPath();
      String login =
          "Basic " + Base64.getEncoder().encodeToString(LOGIN.getBytes(StandardCharsets.UTF_8));
      if (!login.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
        exchange.getResponseHeaders().add("LFS-Authenticate", "Basic realm=\"lfs\"");
        exchange.sendResponseHeaders(401, -1);
        return;
      }
      byte[] reply = stored.getOrDefault(path, new byte[0]);
      if (path.endsWith("/batch")) {
        reply =
            batch(new String(body, StandardCharsets.UTF_8), address)
                .getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/vnd.git-lfs+json");
      } else if (exchange.getRequestMethod().equals("PUT")) {
        stored.put(path, body);
      }
      exchange.sendResponseHeaders(path.contains("locks") ? 404 : 200, 0);
      exchange.getResponseBody().write(reply);
    }
  }

  private static String batch(String request, String address) {
    String action = request.contains("\"upload\"") ? "upload" : "download";
    return OBJECT
        .matcher(request)
        .results()
        .map(
            it ->
                "{%s,\"actions\":{\"%s\":{\"href\":\"http://%s/%s\"}}}"
                    .formatted(it.group(), action, address, it.group(1)))
        .collect(Collectors.joining(",", "{\"objects\":[", "]}"));
  }
}
