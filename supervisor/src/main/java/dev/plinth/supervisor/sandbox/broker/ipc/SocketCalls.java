package dev.plinth.supervisor.sandbox.broker.ipc;

import static dev.plinth.bridge.linux.Sockets.*;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * socket, connect, bind and listen. The broker makes each call on its own copy of the socket, so
 * neither the descriptor nor the address can be swapped once it has been judged.
 */
public final class SocketCalls {
  private static final byte[] GATE_ADDRESS =
      unixAddress(OsText.encode("\0" + LaunchCallbacks.GateEndpoint.BROKERED_NAME));
  private static final byte[] CHANNEL_ADDRESS =
      unixAddress(OsText.encode("\0" + LaunchCallbacks.GateEndpoint.CHANNEL_NAME));

  private final BrokerSettings settings;
  private final OwnEndpoints endpoints = new OwnEndpoints();
  private final HeldSockets heldSockets;
  private final UnixSocketCalls unix;
  private final InternetCalls internet;
  private final DatagramCalls datagrams = new DatagramCalls(endpoints);

  SocketCalls(BrokerSettings settings, SessionIpc.Binder binder, int keeper) {
    this.settings = settings;
    heldSockets = new HeldSockets(keeper);
    unix = new UnixSocketCalls(settings, endpoints, heldSockets, binder);
    internet = new InternetCalls(settings, endpoints);
  }

  /** Trapped only for a socket that must be muted or held. */
  public Reply socket(TrappedCall caller) throws IOException {
    int family = caller.integer(0);
    int type = caller.integer(1);
    try (Descriptor socket = create(family, type, caller.integer(2))) {
      if (isInternet(family) && (type & SOCK_TYPE_MASK) == SOCK_DGRAM) {
        // Runtimes need such a socket just to list interfaces, so it is muted and not refused.
        stopSending(socket);
      }
      if (!settings.takesDescriptors()) {
        heldSockets.hold(caller, socket);
      }
      return new Reply.Opened(new Descriptor(socket.release()), (type & SOCK_CLOEXEC) != 0);
    }
  }

  public Reply connect(TrappedCall caller) throws IOException {
    byte[] address = address(caller);
    LaunchCallbacks.GateEndpoint gate = caller.commandState.callbacks().gate();
    if (Arrays.equals(address, GATE_ADDRESS)) {
      return connectToSupervisor(caller, gate == null ? null : gate::accept);
    }
    if (Arrays.equals(address, CHANNEL_ADDRESS)) {
      return connectToSupervisor(caller, gate == null ? null : gate.channel());
    }
    try (Descriptor socket = take(caller, Errno.EISCONN)) {
      int family = option(socket, SO_DOMAIN);
      if (family == AF_UNIX && family(address) == AF_UNIX && address.length > 2) {
        return unix.connect(caller, socket, address);
      }
      Descriptor own = new Descriptor(socket.release());
      return new Reply.Later(
          () -> {
            if (isInternet(family) && family(address) != AF_UNSPEC) {
              return heldSockets.connect(own, internet.destination(caller, own, address));
            }
            return heldSockets.connect(own, address);
          },
          List.of(own));
    }
  }

  public Reply bind(TrappedCall caller) throws IOException {
    byte[] address = address(caller);
    try (Descriptor socket = take(caller, Errno.EINVAL)) {
      int family = option(socket, SO_DOMAIN);
      if (family != AF_NETLINK) {
        heldSockets.sweep(caller);
      }
      if (family == AF_UNIX && family(address) == AF_UNIX) {
        unix.bind(caller, socket, address);
      } else {
        if (isInternet(family) && option(socket, SO_TYPE) == SOCK_DGRAM) {
          internet.keepOnLoopback(socket);
          datagrams.adopt(socket);
        }
        Kernel.call(Syscall.BIND, socket, address, address.length);
      }
      return Reply.ZERO;
    }
  }

  public Reply listen(TrappedCall caller) throws IOException {
    if (!settings.takesDescriptors() && endpoints.isListener(inode(caller))) {
      return Reply.ZERO;
    }
    try (Descriptor socket = take(caller, Errno.EINVAL)) {
      if (isInternet(option(socket, SO_DOMAIN))) {
        internet.listen(caller, socket, caller.integer(1));
      } else {
        Kernel.call(Syscall.LISTEN, socket, caller.integer(1));
        endpoints.addListener(Stat.of(socket.number()).inode());
      }
      heldSockets.release(socket);
      return Reply.ZERO;
    }
  }

  /** Trapped only with the flag of TCP Fast Open, which a datagram has no other use for. */
  public Reply sendMessage(TrappedCall caller) throws IOException {
    try (Descriptor socket = take(caller, Errno.EOPNOTSUPP)) {
      if (!isUdp(socket)) {
        throw new ErrnoException("sendmsg", Errno.EOPNOTSUPP);
      }
      internet.keepOnLoopback(socket);
      return datagrams.send(caller, socket);
    }
  }

  void close() {
    endpoints.files.close();
    heldSockets.close();
  }

  private static Reply connectToSupervisor(TrappedCall caller, @Nullable IntConsumer server)
      throws ErrnoException {
    if (server == null) {
      throw new ErrnoException("connect", Errno.ECONNREFUSED);
    }
    List<Descriptor> ends = UnixSockets.pair();
    try (Descriptor near = ends.get(0);
        Descriptor far = ends.get(1)) {
      caller.replaceDescriptor(caller.integer(0), far);
      server.accept(near.release());
    }
    return Reply.ZERO;
  }

  private static byte[] address(TrappedCall caller) throws ErrnoException {
    int size = caller.integer(2);
    if (size < 0 || size > MAX_ADDRESS_BYTES) {
      throw new ErrnoException("socket address", Errno.EINVAL);
    }
    return caller.memory(caller.word(1), size);
  }

  private Descriptor take(TrappedCall caller, int errnoIfLetGo) throws ErrnoException {
    if (settings.takesDescriptors()) {
      return caller.duplicate(caller.integer(0));
    }
    Descriptor socket = heldSockets.find(inode(caller));
    if (socket == null) {
      throw new ErrnoException("socket", errnoIfLetGo);
    }
    return socket;
  }

  private static long inode(TrappedCall caller) throws ErrnoException {
    try (Descriptor pin = caller.pin(caller.integer(0), 0)) {
      Stat stat = Stat.of(pin.number());
      caller.requirePending();
      if (stat.type() != Stat.S_IFSOCK) {
        throw new ErrnoException("socket", Errno.ENOTSOCK);
      }
      return stat.inode();
    }
  }

  private static boolean isInternet(int family) {
    return family == AF_INET || family == AF_INET6;
  }
}
