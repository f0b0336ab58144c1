package dev.plinth.platform.features.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.UpstreamProxy;
import dev.plinth.platform.support.WebServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients that know no proxy reach allowed hosts, and no others. */
@EnabledOnOs(OS.LINUX)
@NeedsBroker
class PlainTcpTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String CLIENT =
      """
      import socket, sys
      for target in sys.argv[1:]:
          try:
              link = socket.create_connection(tuple(target.split(":")))
              link.sendall(b"GET /hello.txt HTTP/1.0\\r\\n\\r\\n")
              print(link.makefile().read().split("\\n\\n")[-1].strip() or "closed")
          except socket.gaierror: print("no name")
          except OSError: print("closed")
      """;

  @Test
  void anAllowedNameResolvesAndConnectsUnderTheUsualRules() throws IOException {
    Folder site = HOME.folder().in("site");
    site.write("hello.txt", "hello\n");
    try (WebServer server = WebServer.plain(site.path());
        UpstreamProxy upstream = new UpstreamProxy(server.port(), server.port())) {
      Folder project = upstream.behind(HOME.newProject());
      project.write("client.py", CLIENT);
      String profile =
          HOME.profile(
              "[network]\nallow = ['db.test:5432', '*.any.test']\n[rules]\ndeny = ['fetch(no.any.test)']");
      Result result =
          project.contained(
              "python3 client.py db.test:5432 A.any.test:22 db.test:6000 no.any.test:22 secret.test:5432",
              "--profile",
              profile);
      assertThat(result.out())
          .as("%s", result)
          .isEqualTo("hello\nhello\nclosed\nclosed\nno name\n");
      assertThat(result.err())
          .contains("db.test:6000", "fetch(no.any.test)", "secret.test", "network.dns");
      assertThat(upstream.requests())
          .containsExactly("CONNECT db.test:5432 HTTP/1.1", "CONNECT a.any.test:22 HTTP/1.1");

      Result planned =
          project.contained(
              "python3 client.py db.test:5432", "--profile", profile, "--mode", "plan");
      assertThat(planned.out()).isEqualTo("no name\n");
      assertThat(upstream.requests()).hasSize(2);
    }
  }
}
