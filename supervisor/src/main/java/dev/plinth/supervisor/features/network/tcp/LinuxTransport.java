package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.LinuxTcp;
import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;

/** Native sockets: the JDK can neither adopt one from another namespace nor splice. */
record LinuxTransport(Sockets sockets) implements Transport {
  /** Makes an unbound socket. */
  interface Sockets {
    Descriptor create(boolean ipv6) throws IOException;
  }

  @Override
  public Connection connect(InetSocketAddress address, Duration timeout) throws IOException {
    try (Descriptor socket = socketFor(address)) {
      LinuxTcp.connect(socket, address, timeout);
      return new SplicingLink(new SharedSocket(new Descriptor(socket.release())));
    }
  }

  @Override
  public Listener listen(InetSocketAddress address) throws IOException {
    try (Descriptor socket = socketFor(address)) {
      LinuxTcp.bind(socket, address);
      LinuxTcp.listen(socket);
      int port = LinuxTcp.localPort(socket);
      return new NativeListener(new SharedSocket(new Descriptor(socket.release())), port);
    }
  }

  @Override
  public boolean mayBeServed(InetSocketAddress address) {
    try (Descriptor socket = socketFor(address)) {
      LinuxTcp.bind(socket, address);
      return false;
    } catch (IOException e) {
      // Only root can try a low port.
      return e instanceof ErrnoException failure
          && (failure.errno() == Errno.EADDRINUSE || failure.errno() == Errno.EACCES);
    }
  }

  private Descriptor socketFor(InetSocketAddress address) throws IOException {
    try {
      return sockets.create(address.getAddress() instanceof Inet6Address);
    } catch (PlinthException sessionOver) {
      throw new IOException(sessionOver.getMessage(), sessionOver);
    }
  }

  private record NativeListener(SharedSocket socket, int port) implements Listener {
    @Override
    public Connection accept() throws IOException {
      return new SplicingLink(new SharedSocket(socket.use(LinuxTcp::accept)));
    }

    @Override
    public boolean isFromOwnUser(Connection accepted) throws IOException {
      return ((SplicingLink) accepted).socket().use(LinuxTcp::isFromOwnUser);
    }

    @Override
    public void close() {
      socket.close();
    }
  }

  private record SplicingLink(SharedSocket socket) implements Connection {
    @Override
    public int read(byte[] buffer) throws IOException {
      return socket.use(from -> from.read(buffer));
    }

    @Override
    public int read(ByteBuffer buffer) throws IOException {
      return socket.use(from -> from.read(buffer));
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      socket.use(
          to -> {
            to.write(bytes);
            return true;
          });
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
      socket.use(
          to -> {
            to.write(bytes);
            return true;
          });
    }

    /** Pipes count against a quota for the whole user, so only a bulk transfer gets one. */
    @Override
    public void transferTo(Connection other) throws IOException {
      byte[] buffer = new byte[8192];
      for (int count; (count = read(buffer)) > 0; ) {
        other.write(Arrays.copyOf(buffer, count));
        if (count == buffer.length && other instanceof SplicingLink sink) {
          socket.use(sink::spliceFrom);
          return;
        }
      }
    }

    @Override
    public void endOutput() {
      socket.endOutput();
    }

    @Override
    public void close() {
      socket.close();
    }

    private boolean spliceFrom(Descriptor from) throws IOException {
      return socket.use(
          to -> {
            LinuxTcp.spliceAll(from, to);
            return true;
          });
    }
  }
}
