package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.profiles.network.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** The JDK's sockets, in the host's network. They work on every system, and can carry TLS. */
public final class JavaTransport implements Transport {
  private static final int BACKLOG = 1024;

  /** Starts TLS on a link of this transport, and verifies that the peer is that host. */
  public static Connection secure(Connection link, Endpoint peer) throws IOException {
    SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
    SSLSocket socket =
        (SSLSocket)
            factory.createSocket(((SocketLink) link).socket(), peer.host(), peer.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return new SocketLink(socket);
  }

  @Override
  public Connection connect(InetSocketAddress address, Duration timeout) throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.connect(address, (int) timeout.toMillis());
      return tuned(socket);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  @Override
  public Listener listen(InetSocketAddress address) throws IOException {
    return new SocketListener(new ServerSocket(address.getPort(), BACKLOG, address.getAddress()));
  }

  private static Connection tuned(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
    return new SocketLink(socket);
  }

  private static void finish(Closeable ending) {
    try {
      ending.close();
    } catch (IOException gone) {
      // The peer went first, which leaves the same state.
    }
  }

  private record SocketListener(ServerSocket socket) implements Listener {
    @Override
    public int port() {
      return socket.getLocalPort();
    }

    @Override
    public Connection accept() throws IOException {
      return tuned(socket.accept());
    }

    @Override
    public void close() {
      finish(socket);
    }
  }

  private record SocketLink(Socket socket) implements Connection {
    @Override
    public int read(byte[] buffer) throws IOException {
      return Math.max(0, socket.getInputStream().read(buffer));
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      socket.getOutputStream().write(bytes);
    }

    @Override
    public void transferTo(Connection other) throws IOException {
      if (!(other instanceof SocketLink sink)) {
        Connection.super.transferTo(other);
        return;
      }
      byte[] buffer = new byte[BUFFER_BYTES];
      for (int count; (count = read(buffer)) > 0; ) {
        sink.socket().getOutputStream().write(buffer, 0, count);
      }
    }

    @Override
    public void endOutput() {
      finish(socket::shutdownOutput);
    }

    @Override
    public void close() {
      finish(socket);
    }
  }
}
