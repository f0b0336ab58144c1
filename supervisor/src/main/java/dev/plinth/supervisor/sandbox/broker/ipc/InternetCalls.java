package dev.plinth.supervisor.sandbox.broker.ipc;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.SyscallDenied;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Set;

/** Which internet addresses a command reaches, and who reaches its listeners. */
final class InternetCalls {
  private static final int LOOPBACK_INTERFACE = 1;

  private final BrokerSettings settings;
  private final OwnEndpoints endpoints;

  InternetCalls(BrokerSettings settings, OwnEndpoints endpoints) {
    this.settings = settings;
    this.endpoints = endpoints;
  }

  /** The sockaddr to connect to: the command's own, or that of Plinth's listener for it. */
  byte[] destination(TrappedCall caller, Descriptor socket, byte[] address) throws IOException {
    InetSocketAddress to = Sockets.internetAddress(address);
    int port =
        Sockets.option(socket, Sockets.SO_TYPE) == Sockets.SOCK_DGRAM
            ? 0
            : caller.commandState.launch().network().divert(to);
    if (port == 0) {
      requireReachable(caller, socket, to);
      return address;
    }
    boolean six = Sockets.family(address) == Sockets.AF_INET6;
    ByteBuffer own = ByteBuffer.allocate(six ? 28 : 16).put(address, 0, 2).putChar((char) port);
    // 127.0.0.1, mapped if the socket is of the other family.
    return (six ? own.putLong(16, 0xffff7f000001L) : own.putInt(0x7f000001)).array();
  }

  private void requireReachable(TrappedCall caller, Descriptor socket, InetSocketAddress to)
      throws IOException {
    boolean local = to.getAddress().isLoopbackAddress() || to.getAddress().isAnyLocalAddress();
    if (Sockets.option(socket, Sockets.SO_TYPE) == Sockets.SOCK_DGRAM) {
      // No datagram can leave the session, so this only decides what to tell.
      DatagramCalls.requireLocal(to);
    } else {
      Denial denial = caller.commandState.launch().network().judgeConnect(to);
      if (denial == null
          || (local
              && !denial.rule().equals(NetworkRules.OTHER_CALL)
              && isOwnListener(to.getPort()))) {
        return;
      }
      // A test that polls for its own server, before that is up, has not been denied anything.
      if (local && Sockets.listenersOn(to.getPort()).isEmpty()) {
        throw new ErrnoException("connect", Errno.ECONNREFUSED);
      }
      throw new SyscallDenied(denial, local ? Errno.ECONNREFUSED : Errno.ENETUNREACH);
    }
  }

  void listen(TrappedCall caller, Descriptor socket, int backlog) throws ErrnoException {
    NetworkRules rules = caller.commandState.launch().network();
    if (!rules.exposes(Sockets.internetAddress(Sockets.localAddress(socket)).getPort())) {
      keepOnLoopback(socket);
    }
    Kernel.call(Syscall.LISTEN, socket, backlog);
    InetSocketAddress address = Sockets.internetAddress(Sockets.localAddress(socket));
    endpoints.addListener(address.getPort(), Stat.of(socket.number()).inode());
    rules.listening(address);
  }

  /** Without a capability, a socket's interface can be set once and never changed. */
  void keepOnLoopback(Descriptor socket) throws ErrnoException {
    if (settings.sharesHost()
        && Sockets.option(socket, Sockets.SO_BINDTOIFINDEX) != LOOPBACK_INTERFACE) {
      Sockets.setOption(socket, Sockets.SO_BINDTOIFINDEX, LOOPBACK_INTERFACE);
    }
  }

  private boolean isOwnListener(int port) throws IOException {
    if (!endpoints.listenedOn(port) || !settings.sharesHost()) {
      return endpoints.listenedOn(port);
    }
    // The host may have taken the port since, or listen on it at another address.
    Set<Long> listeners = Sockets.listenersOn(port);
    return !listeners.isEmpty() && listeners.stream().allMatch(endpoints::isListener);
  }
}
