package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.LinuxTcp;
import dev.plinth.profiles.HostSystem;
import dev.plinth.supervisor.sandbox.Sandbox;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Makes connections and listeners in one network. */
public interface Transport {
  Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

  static Transport host() {
    return HostSystem.LINUX.isCurrent()
        ? new LinuxTransport(LinuxTcp::socket)
        : new JavaTransport();
  }

  /** The network that a session's commands are in. */
  static Transport inside(Sandbox sandbox) {
    return sandbox.sharesHostNetwork()
        ? host()
        : new LinuxTransport(ipv6 -> new Descriptor(sandbox.newTcpSocket(ipv6)));
  }

  Connection connect(InetSocketAddress address, Duration timeout) throws IOException;

  /** Tries each address in turn, and fails as the first did. */
  default Connection connectToAny(List<InetSocketAddress> candidates) throws IOException {
    IOException first = null;
    for (InetSocketAddress address : candidates) {
      try {
        return connect(address, CONNECT_TIMEOUT);
      } catch (IOException e) {
        first = first == null ? e : first;
      }
    }
    throw Objects.requireNonNull(first);
  }

  Listener listen(InetSocketAddress address) throws IOException;

  /** False only if it is certain that no server listens there. Nothing is sent to find out. */
  default boolean mayBeServed(InetSocketAddress address) {
    return true;
  }

  /** A listening socket. */
  interface Listener extends AutoCloseable {
    int port();

    /** Waits for a connection, and fails once the listener is closed. */
    Connection accept() throws IOException;

    /** False if an accepted connection is known to come from another user of this machine. */
    default boolean isFromOwnUser(Connection accepted) throws IOException {
      return true;
    }

    @Override
    void close();
  }
}
