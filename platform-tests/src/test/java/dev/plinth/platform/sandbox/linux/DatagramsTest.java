package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** UDP works between a session's own sockets, and reaches none of the host's. */
@EnabledOnOs(OS.LINUX)
class DatagramsTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void aServerAnswersItsClientsWhicheverWayTheySend() {
    Folder project = HOME.newProject();
    project.write(
        "echo.py",
        """
        import os, socket
        def new():
            s = socket.socket(socket.AF_INET, socket.SOCK_DGRAM); s.settimeout(30); return s
        for host in "127.0.0.1", "0.0.0.0":
            server = new(); server.bind((host, 0))
            to = ("127.0.0.1", server.getsockname()[1])
            for connects, send in [
                (False, lambda s: s.sendto(b"sendto", to)),
                (False, lambda s: s.sendmsg([b"send", b"msg"], [], 0, to)),
                (False, lambda s: s.sendto(b"", to)),
                (False, lambda s: s.sendto(b"x" * 65000, to)),
                (True, lambda s: s.send(b"send")),
                (True, lambda s: os.write(s.fileno(), b"write")),
            ]:
                client = new()
                if connects: client.connect(to)
                sent = send(client)
                data, sender = server.recvfrom(70000)
                server.sendto(data.upper(), sender)
                data, sender = client.recvfrom(70000)
                print(sent, len(data), data[:8], sender == to)
        """);

    Result result = project.contained("python3 echo.py");

    assertThat(result.out()).as("%s", result).isEqualTo(project.bare("python3 echo.py"));
    assertThat(result.out().lines()).hasSize(12).contains("7 7 b'SENDMSG' True");
  }

  @Test
  void aServerOfTheHostGetsNothing() throws Exception {
    Folder project = HOME.newProject();
    project.write(
        "send.py",
        """
        import socket, sys
        to, text = ("127.0.0.1", int(sys.argv[1])), sys.argv[2].encode()
        for send in [
            lambda s: s.sendto(text, to),
            lambda s: s.sendmsg([text], [], socket.MSG_FASTOPEN, to),
            lambda s: (s.connect(to), s.send(text)),
            lambda s: (s.bind(("127.0.0.2", to[1])), s.sendto(text, to)),
        ]:
            try: send(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
            except OSError: pass
        print("tried")
        """);
    try (DatagramSocket server = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      String send = "python3 send.py " + server.getLocalPort();

      assertThat(project.contained(send + " contained").out().lines()).containsExactly("tried");
      project.bare(send + " bare");

      DatagramPacket first = new DatagramPacket(new byte[16], 16);
      server.setSoTimeout(30_000);
      server.receive(first);
      assertThat(new String(first.getData(), 0, first.getLength(), StandardCharsets.UTF_8))
          .isEqualTo("bare");
    }
  }

  @Test
  void aServerOfTheHostGetsNothingWhileSocketsComeAndGo() throws Exception {
    Folder project = HOME.newProject();
    project.write(
        "busy.py",
        """
        import os, socket, sys, time
        port, end = int(sys.argv[1]), time.time() + 4
        def bound(host, port):
            s = socket.socket(socket.AF_INET, socket.SOCK_DGRAM); s.bind((host, port)); return s
        if os.fork() == 0:
            while time.time() < end:
                for s in [bound("127.0.0.1", 0) for _ in range(300)]: s.close(); time.sleep(.0002)
            os._exit(0)
        own = bound("127.0.0.2", port)
        while time.time() < end:
            try: own.sendto(b"x", ("127.0.0.1", port))
            except OSError: pass
        os.wait(); print("tried")
        """);
    try (DatagramSocket server = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      assertThat(project.contained("python3 busy.py " + server.getLocalPort()).out())
          .contains("tried");

      server.setSoTimeout(100);
      assertThatThrownBy(() -> server.receive(new DatagramPacket(new byte[1], 1)))
          .isInstanceOf(SocketTimeoutException.class);
    }
  }
}
