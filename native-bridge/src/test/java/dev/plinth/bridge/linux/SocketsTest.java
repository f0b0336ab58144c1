package dev.plinth.bridge.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class SocketsTest {
  @Test
  void aListenerIsFoundWithoutTcpDiag() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, server.getLocalPort())) {
      assertThat(Sockets.tabledListeners(server.getLocalPort()))
          .hasSize(1)
          .isEqualTo(Sockets.listenersOn(server.getLocalPort()));
      assertThat(Sockets.tabledListeners(client.getLocalPort())).isEmpty();
    }
  }
}
