package dev.plinth.platform.features.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NotInMountsTier;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Landlock covers named sockets only from ABI 9, so older kernels are stood in for by a cap. */
@EnabledOnOs(OS.LINUX)
@Tag("once")
class UnixSocketsTest {
  private static final String CONNECT =
      """
      import socket, sys
      for path in sys.argv[1:]:
          print('closed' if socket.socket(socket.AF_UNIX).connect_ex(path) else 'open')
      """;
  private static final String OWN =
      """
      import os, socket
      for address in ['own.sock', os.environ.get('TMPDIR', '/tmp') + '/own.sock', '\\0own-%d' % os.getppid()]:
          server = socket.socket(socket.AF_UNIX)
          server.bind(address)
          server.listen()
          socket.socket(socket.AF_UNIX).connect(address)
      print('own sockets work')
      """;

  @ParameterizedTest
  @CsvSource({"auto, 99", "auto, 3", "landlock, 99", "landlock, 3"})
  @NotInMountsTier
  void onlyGrantedAndOwnSocketsAreOpen(String tier, int abi) throws IOException {
    try (Home home = new Home();
        ServerSocketChannel daemon = listen(home.path().resolve("daemon.sock"));
        ServerSocketChannel agent = listen(home.path().resolve("agent.sock"))) {
      home.folder()
          .write(
              ".plinth/config.toml",
              "[linux]\ntier = '%s'\nlandlock_abi = %d\n".formatted(tier, abi));
      Folder project = home.newProject();
      project.write("connect.py", CONNECT);
      project.write("own.py", OWN);
      project.bare("ln -s agent.sock ~/agent-link; ln -s ~/daemon.sock daemon-link");

      Result result =
          project.contained(
              "python3 connect.py ~/agent.sock ~/daemon.sock daemon-link; python3 own.py",
              "--profile",
              home.profile("[network]\nsockets = ['~/agent-link']"));

      assertThat(result.out())
          .as("%s", result)
          .isEqualTo("open\nclosed\nclosed\nown sockets work\n");
      assertThat(agent.accept()).isNotNull();
      assertThat(daemon.accept()).isNull();
      assertThat(result.err())
          .contains(home.path() + "/daemon.sock", "network.socket", "network.sockets")
          .doesNotContain("agent");
    }
  }

  @Test
  void theSupervisorsSocketCannotBeGrantedAndAMissingOneIsNoDenial() {
    try (Home home = new Home()) {
      Folder project = home.newProject();
      project.write("connect.py", CONNECT);
      assertThat(project.contained("python3 connect.py ~/absent.sock"))
          .isEqualTo(new Result(0, "closed\n", ""));

      String socket = project.bare("find ~/.plinth -type s | head -1").strip();
      String script = "python3 connect.py " + socket;
      assertThat(project.bare(script)).isEqualTo("open\n");
      String profile = home.profile("[network]\nsockets = ['" + socket + "']");
      assertThat(project.contained(script, "--profile", profile).out()).isEqualTo("closed\n");
    }
  }

  private static ServerSocketChannel listen(Path path) throws IOException {
    ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    server.bind(UnixDomainSocketAddress.of(path)).configureBlocking(false);
    return server;
  }
}
