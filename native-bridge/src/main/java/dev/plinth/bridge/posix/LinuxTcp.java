package dev.plinth.bridge.posix;

import static dev.plinth.bridge.posix.ErrnoException.check;
import static dev.plinth.bridge.posix.ErrnoException.retrying;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Blocking TCP sockets as descriptors, which can belong to another network namespace. */
public final class LinuxTcp {
  private static final short AF_INET = 2;
  private static final short AF_INET6 = 10;
  private static final int SOCK_STREAM = 1;
  private static final int CLOEXEC = 0x80000;
  private static final int SO_REUSEADDR = 2;
  private static final int SO_KEEPALIVE = 9;
  private static final int SO_SNDTIMEO = 21;
  private static final int IPPROTO_TCP = 6;
  private static final int TCP_NODELAY = 1;
  private static final int SHUT_WR = 1;
  private static final int ETIMEDOUT = 110;
  private static final int BACKLOG = 1024;
  private static final int SOCKADDR_IN_BYTES = 16;
  private static final int SOCKADDR_IN6_BYTES = 28;
  private static final int SPLICE_BYTES = 1 << 20;

  static {
    Native.register(LinuxTcp.class, Platform.C_LIBRARY_NAME);
  }

  private LinuxTcp() {}

  /** A new socket in this process's own network. */
  public static Descriptor socket(boolean ipv6) throws ErrnoException {
    return new Descriptor(
        (int) check("socket", Libc.socket(ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | CLOEXEC, 0)));
  }

  /** Binds with SO_REUSEADDR, so that only a listener on the port is in the way. */
  public static void bind(Descriptor socket, InetSocketAddress address) throws ErrnoException {
    setOption(socket, UnixSockets.SOL_SOCKET, SO_REUSEADDR, 1);
    byte[] encoded = encode(address);
    check("bind", Libc.bind(socket.number(), encoded, encoded.length));
  }

  public static void listen(Descriptor socket) throws ErrnoException {
    check("listen", Libc.listen(socket.number(), BACKLOG));
  }

  /** Waits for a connection. Shutting the listener down ends the wait with an error. */
  public static Descriptor accept(Descriptor listener) throws ErrnoException {
    try (Descriptor socket =
        new Descriptor((int) retrying("accept", () -> accept4(listener.number(), 0, 0, CLOEXEC)))) {
      tune(socket);
      return new Descriptor(socket.release());
    }
  }

  public static void connect(Descriptor socket, InetSocketAddress address, Duration timeout)
      throws ErrnoException {
    byte[] encoded = encode(address);
    // A struct timeval is two little-endian longs. The send timeout also bounds connect.
    setOption(socket, UnixSockets.SOL_SOCKET, SO_SNDTIMEO, (int) timeout.toSeconds(), 0, 0, 0);
    try {
      retrying("connect", () -> Libc.connect(socket.number(), encoded, encoded.length));
    } catch (ErrnoException e) {
      throw e.errno() == Errno.EINPROGRESS ? new ErrnoException("connect", ETIMEDOUT) : e;
    }
    setOption(socket, UnixSockets.SOL_SOCKET, SO_SNDTIMEO, 0, 0, 0, 0);
    tune(socket);
  }

  public static int localPort(Descriptor socket) throws ErrnoException {
    byte[] address = new byte[SOCKADDR_IN6_BYTES];
    check("getsockname", getsockname(socket.number(), address, new int[] {address.length}));
    return Short.toUnsignedInt(ByteBuffer.wrap(address).getShort(2));
  }

  /**
   * Whether the other end of an accepted IPv4 loopback connection belongs to this process's user.
   * TCP carries no credentials, so this looks the peer up in the kernel's tables.
   */
  public static boolean isFromOwnUser(Descriptor socket) throws IOException {
    byte[] peer = new byte[SOCKADDR_IN_BYTES];
    check("getpeername", getpeername(socket.number(), peer, new int[] {peer.length}));
    ByteBuffer fields = ByteBuffer.wrap(peer);
    String from = "%08X:%04X".formatted(Integer.reverseBytes(fields.getInt(4)), fields.getShort(2));
    String to = ":%04X".formatted(localPort(socket));
    String uid = Integer.toUnsignedString(Libc.geteuid());
    // A table can skip a row while other sockets come and go, so each is read twice.
    for (String table : List.of("tcp", "tcp6", "tcp", "tcp6")) {
      Path file = Path.of("/proc/net", table);
      try (Stream<String> rows = Files.exists(file) ? Files.lines(file) : Stream.empty()) {
        if (rows.filter(row -> row.contains(from))
            .map(row -> row.trim().split(" +", -1))
            // A closed socket has no inode, and is shown as root's.
            .anyMatch(
                row ->
                    row[1].endsWith(from)
                        && row[2].endsWith(to)
                        && row[7].equals(uid)
                        && !row[9].equals("0"))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Tells the peer that no more will be sent. The connection may already be gone. */
  public static void endOutput(Descriptor socket) {
    Libc.shutdown(socket.number(), SHUT_WR);
  }

  /** Moves everything up to the end of {@code from} inside the kernel, with no copy. */
  public static void spliceAll(Descriptor from, Descriptor to) throws ErrnoException {
    List<Descriptor> pipe = Descriptor.pipe();
    try (Descriptor outlet = pipe.get(0);
        Descriptor inlet = pipe.get(1)) {
      for (long held; (held = move(from, inlet, SPLICE_BYTES)) > 0; ) {
        while (held > 0) {
          held -= move(outlet, to, held);
        }
      }
    }
  }

  private static long move(Descriptor from, Descriptor to, long bytes) throws ErrnoException {
    return retrying("splice", () -> splice(from.number(), 0, to.number(), 0, bytes, 0));
  }

  /** A relay must add no delay of its own, and must notice a peer that vanished. */
  private static void tune(Descriptor socket) throws ErrnoException {
    setOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    setOption(socket, UnixSockets.SOL_SOCKET, SO_KEEPALIVE, 1);
  }

  private static void setOption(Descriptor socket, int level, int name, int... value)
      throws ErrnoException {
    check(
        "setsockopt",
        Libc.setsockopt(socket.number(), level, name, value, value.length * Integer.BYTES));
  }

  private static byte[] encode(InetSocketAddress address) {
    boolean ipv6 = address.getAddress() instanceof Inet6Address;
    ByteBuffer bytes = ByteBuffer.allocate(ipv6 ? SOCKADDR_IN6_BYTES : SOCKADDR_IN_BYTES);
    bytes.putShort(Short.reverseBytes(ipv6 ? AF_INET6 : AF_INET));
    bytes.putShort((short) address.getPort());
    return bytes.put(ipv6 ? 8 : 4, address.getAddress().getAddress()).array();
  }

  private static native int accept4(int fd, long address, long size, int flags);

  private static native int getsockname(int fd, byte[] address, int[] size);

  private static native int getpeername(int fd, byte[] address, int[] size);

  private static native long splice(
      int from, long fromOffset, int to, long toOffset, long size, int flags);
}
