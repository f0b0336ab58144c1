package dev.plinth.bridge.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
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

  @Test
  void aDatagramSocketIsNeverMissedWithoutUdpDiag() throws IOException {
    List<DatagramSocket> sockets = new ArrayList<>();
    try {
      for (int count = 0; count < 40; count++) {
        sockets.add(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
        int port = sockets.get(count).getLocalPort();
        Sockets.tabledDatagramSockets(port).ifPresent(found -> assertThat(found).isNotEmpty());
      }
      assertThat(Sockets.tabledDatagramSockets(sockets.get(0).getLocalPort())).isEmpty();
    } finally {
      sockets.forEach(DatagramSocket::close);
    }
  }
}
