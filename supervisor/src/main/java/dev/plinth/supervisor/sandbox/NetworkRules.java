package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.Denial;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a command may reach beyond its own session. The session's own listeners and sockets are open
 * to it whatever these rules say.
 */
public interface NetworkRules {
  /** The rule for a port where Plinth itself listens for another call. It always holds. */
  String OTHER_CALL = "network.other-call";

  /**
   * Why a direct TCP connection is refused, or null to let it go ahead in the commands' network. It
   * may block briefly, to open a listener there.
   */
  @Nullable Denial judgeConnect(InetSocketAddress address);

  /**
   * The port of 127.0.0.1 where Plinth itself serves this call's TCP connections to the address, or
   * zero if it does not. Asked before {@link #judgeConnect}. It may block briefly.
   */
  default int divert(InetSocketAddress address) throws IOException {
    return 0;
  }

  /** Why a Unix socket of the host, given by its resolved path, is closed; null if granted. */
  @Nullable Denial judgeSocket(String path);

  /** Whether the host may reach a server of the command on this port. */
  boolean exposes(int port);

  /** The command began to listen on a TCP port that it chose itself. */
  void listening(InetSocketAddress address);

  /**
   * Opens every granted way now and lists it. For backends that see no single connection and must
   * know beforehand.
   */
  Openings openAll();

  /** Loopback ports to connect to (the proxy's too), ports to listen on, and Unix sockets. */
  record Openings(Set<Integer> connect, Set<Integer> listen, List<String> sockets) {}
}
