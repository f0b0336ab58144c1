package dev.plinth.platform.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NotInMountsTier;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code plinth init} and {@code plinth profile learn}. */
class TuningTest {
  @RegisterExtension static final Home home = new Home();

  @Test
  void initAllowsThePersonsRegistryAndNotTheProjects() throws IOException {
    HttpServer registry = serve();
    try {
      String host = "127.0.0.1:" + registry.getAddress().getPort();
      home.folder().write(".npmrc", "registry=http://me:hunter2@" + host + "/\r\n");
      Folder project = home.newProject();
      project.write("web/package.json", "{}");
      project.write(".npmrc", "registry=https://project.example.com/\n");
      String fetch = "curl -sf -m 20 http://" + host + "/";

      assertThat(project.plinth("init").out())
          .contains(host)
          .doesNotContain("hunter2", "example.com");
      assertThat(project.has(".plinth")).isFalse();
      assertThat(project.contained(fetch).status()).isNotZero();

      assertThat(project.plinth("init", "--write").status()).isZero();
      assertThat(project.contained(fetch).status()).isZero();

      project.write(".plinth/config.toml", "# mine\n");
      assertThat(project.plinth("init", "--write").status()).isEqualTo(125);
      assertThat(project.read(".plinth/config.toml")).isEqualTo("# mine\n");
    } finally {
      registry.stop(0);
    }
  }

  @Test
  @NotInMountsTier
  void learnProposesWhatClearsTheDenialsButNeverTheFloorOrSecrets() throws IOException {
    HttpServer service = serve();
    try {
      String host = "127.0.0.1:" + service.getAddress().getPort();
      Folder project = home.newProject();
      home.folder().bare("mkdir -p state .ssh");
      project.write(
          "job.sh", "touch ~/.bashrc ~/.ssh/x ~/state/a ~/state/b; curl -sf -m 20 " + host);
      Result learnt = project.plinth("profile", "learn", "--", "bash", "job.sh");
      assertThat(learnt.out())
          .as("%s", learnt)
          .contains("\"~/state\"", host)
          .doesNotContain("bashrc", ".ssh");
      assertThat(List.of(".plinth", "../state/a")).noneMatch(project::has);

      assertThat(project.contained("bash job.sh", "--profile", home.profile(learnt.out())).status())
          .isZero();
      assertThat(home.folder().has("state/b")).isTrue();
    } finally {
      service.stop(0);
    }
  }

  @Test
  @NotInMountsTier
  void learnProposesForWritesThatAreRefusedBeforeTheCommandStarts() {
    Folder project = home.newProject();
    String command = "/usr/bin/touch ~/one && echo > ~/two";
    Result learnt = project.plinth("profile", "learn", "-c", command + "; touch ~/.bashrc");
    assertThat(learnt.out())
        .as("%s", learnt)
        .contains("\"~/one\"", "\"~/two\"")
        .doesNotContain("bashrc", "touch");
    assertThat(project.contained(command, "--profile", home.profile(learnt.out())).status())
        .isZero();
    assertThat(List.of("one", "two")).allMatch(home.folder()::has);
  }

  @Test
  @NotInMountsTier
  void learnGoesRoundAgainAsThePersonAccepts() {
    Folder project = home.newProject();
    project.write("job.sh", "set -e; touch ~/first; touch ~/second; touch ~/third");
    try (Terminal terminal = Terminal.plinth(project, "profile", "learn", "--", "bash", "job.sh")) {
      for (String name : List.of("first", "second", "third")) {
        terminal.await("Add \"~/" + name + "\" to filesystem.write and run again? [y/N]");
        terminal.enter(name.equals("third") ? "n" : "y");
      }
      terminal.await("Nothing was saved");
      assertThat(terminal.exitStatus()).isEqualTo(1);
      assertThat(terminal.output())
          .contains("\"~/first\",", "\"~/second\",")
          .doesNotContain("\"~/third\",");
    }
    assertThat(home.folder().has("second")).isTrue();
    assertThat(home.folder().has("third")).isFalse();
  }

  private static HttpServer serve() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    server.start();
    return server;
  }
}
