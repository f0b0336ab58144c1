package dev.plinth.supervisor.sandbox.broker.ipc;

import static dev.plinth.bridge.linux.Sockets.*;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.SyscallDenied;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * UDP between a session's own sockets, where commands share the host's network. No socket that a
 * command holds can send, so the broker sends from a socket of its own that has the same address.
 * See datagrams.c.
 */
final class DatagramCalls {
  private static final int DNS_PORT = 53;
  private static final int MAX_BYTES = 65_535;
  private static final int MAX_PARTS = 1024;
  private static final int MESSAGE_BYTES = 56;
  private static final int PART_BYTES = 16;

  private final OwnEndpoints endpoints;

  DatagramCalls(OwnEndpoints endpoints) {
    this.endpoints = endpoints;
  }

  /** Lets the session send to this socket. */
  void adopt(Descriptor socket) throws ErrnoException {
    endpoints.addListener(Stat.of(socket.number()).inode());
  }

  /** One at a time, so that no sender of the broker's is taken for the host's socket on a port. */
  synchronized Reply send(TrappedCall caller, Descriptor socket) throws IOException {
    ByteBuffer message = caller.struct(caller.word(1), MESSAGE_BYTES);
    byte[] address = destination(caller, socket, message);
    byte[] payload = payload(caller, message);
    caller.requirePending();
    InetSocketAddress to = internetAddress(address);
    requireLocal(to);
    adopt(socket);
    Set<Long> receivers = datagramSocketsOn(to.getPort()).orElseThrow(() -> unknownReceiver(to));
    if (!receivers.stream().allMatch(endpoints::isListener)) {
      throw staysInSession(to, Errno.ECONNREFUSED);
    }
    if (!receivers.isEmpty()) {
      try (Descriptor sender = create(option(socket, SO_DOMAIN), SOCK_DGRAM, 0)) {
        shareAddress(socket, sender);
        Kernel.call(
            Syscall.SENDTO,
            sender,
            payload,
            payload.length,
            MSG_DONTWAIT_NOSIGNAL,
            address,
            address.length);
      }
    }
    return new Reply.Value(payload.length);
  }

  static void requireLocal(InetSocketAddress to) throws SyscallDenied {
    if (to.getPort() == DNS_PORT) {
      throw new SyscallDenied(
          new Denial(
              Denial.Kind.NETWORK,
              "DNS lookup",
              "network.dns",
              "a command cannot look up names itself",
              "Only the names of allowed hosts resolve, and only through the C library. Point this tool at the proxy in $HTTPS_PROXY."),
          Errno.ENETUNREACH);
    }
    if (!to.getAddress().isLoopbackAddress() && !to.getAddress().isAnyLocalAddress()) {
      throw staysInSession(to, Errno.ENETUNREACH);
    }
  }

  private static SyscallDenied staysInSession(InetSocketAddress to, int errno) {
    return refusal(
        to, "UDP cannot leave the session", "Use TCP, to a host in network.allow.", errno);
  }

  private static SyscallDenied unknownReceiver(InetSocketAddress to) {
    return refusal(
        to,
        "there are too many UDP sockets to tell whether the receiver is the session's",
        "Use fewer sockets, or TCP. If the kernel lacks its udp_diag module, the person can load it.",
        Errno.ECONNREFUSED);
  }

  private static SyscallDenied refusal(
      InetSocketAddress to, String reason, String remedy, int errno) {
    String resource = "udp " + to.getAddress().getHostAddress() + ":" + to.getPort();
    return new SyscallDenied(
        new Denial(Denial.Kind.NETWORK, resource, "network.udp", reason, remedy), errno);
  }

  private static byte[] destination(TrappedCall caller, Descriptor socket, ByteBuffer message)
      throws ErrnoException {
    int size = message.getInt(8);
    // Control data can split a datagram or reroute it. Programs that try it manage without.
    if (size < 0 || size > MAX_ADDRESS_BYTES || message.getLong(40) != 0) {
      throw new ErrnoException("sendmsg", Errno.EINVAL);
    }
    return message.getLong(0) == 0 || size == 0
        ? peerAddress(socket)
        : caller.memory(message.getLong(0), size);
  }

  private static byte[] payload(TrappedCall caller, ByteBuffer message) throws ErrnoException {
    long count = message.getLong(24);
    if (count < 0 || count > MAX_PARTS) {
      throw new ErrnoException("sendmsg", Errno.EMSGSIZE);
    }
    ByteBuffer parts = caller.struct(message.getLong(16), (int) count * PART_BYTES);
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    while (parts.hasRemaining()) {
      long bytes = parts.getLong();
      long length = parts.getLong();
      if (length < 0 || length > MAX_BYTES - payload.size()) {
        throw new ErrnoException("sendmsg", Errno.EMSGSIZE);
      }
      payload.writeBytes(caller.memory(bytes, (int) length));
    }
    return payload.toByteArray();
  }

  /** Answers still reach the command's socket: the kernel prefers one that names an interface. */
  private static void shareAddress(Descriptor socket, Descriptor sender) throws ErrnoException {
    if (option(socket, SO_DOMAIN) == AF_INET6) {
      setOption(sender, IPPROTO_IPV6, IPV6_V6ONLY, option(socket, IPPROTO_IPV6, IPV6_V6ONLY));
    }
    byte[] from = localAddress(socket);
    int reuse = option(socket, SO_REUSEADDR);
    setOption(sender, SO_REUSEADDR, 1);
    setOption(socket, SO_REUSEADDR, 1);
    try {
      Kernel.call(Syscall.BIND, sender, from, from.length);
    } finally {
      setOption(socket, SO_REUSEADDR, reuse);
    }
  }
}
